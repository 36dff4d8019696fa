import { createHash, timingSafeEqual } from "node:crypto";

/** Compares secrets in constant time, wherever they differ and whatever their lengths. */
export function isSameSecret(given: string, expected: string): boolean {
  const digest = (text: string): Buffer => createHash("sha256").update(text).digest();
  return timingSafeEqual(digest(given), digest(expected));
}
