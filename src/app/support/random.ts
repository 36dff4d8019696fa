import { randomBytes } from "node:crypto";

/** Lower-case letters and digits that nobody can guess: 96 bits. */
export function randomToken(): string {
  return randomBytes(12).toString("hex");
}
