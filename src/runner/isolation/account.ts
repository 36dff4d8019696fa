import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Job } from "../support/job.ts";

const PASSWORD_FILE = "/etc/passwd";
const [UID_FIELD, HOME_FIELD] = [2, 5];

/**
 * The JVM and ssh ignore HOME, and take the home from the password file. Returns bubblewrap's flags for a copy
 * that agrees with HOME. `-Duser.home` would do for the JVM, but then each one announces it on standard error.
 */
export function accountFlags(job: Job, scratchDir: string, home: string | undefined): string[] {
  if (!home || !existsSync(PASSWORD_FILE)) return [];
  const copy = join(scratchDir, `passwd-${createHash("sha256").update(home).digest("hex")}`);
  if (!existsSync(copy)) {
    const [uid, gid] = [String(process.getuid?.()), String(process.getgid?.())];
    const accounts = readFileSync(PASSWORD_FILE, "utf8")
      .split("\n")
      .map((line) => line.split(":"));
    const own = accounts.find((fields) => fields[UID_FIELD] === uid);
    // An account that comes from a directory service has no line in the file, so one is made up for it.
    const line = (own ?? [job.env.USER ?? "runner", "x", uid, gid, "", "", "/bin/sh"]).with(HOME_FIELD, home);
    const others = accounts.filter((fields) => fields !== own);
    writeFileSync(copy, [line, ...others].map((fields) => fields.join(":")).join("\n"));
  }
  return ["--ro-bind", copy, PASSWORD_FILE];
}
