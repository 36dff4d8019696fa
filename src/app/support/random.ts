import { randomBytes } from "node:crypto";

/** Gives 96 random bits as lower-case hex, which nobody can guess. */
export function randomToken(): string {
  return randomBytes(12).toString("hex");
}
