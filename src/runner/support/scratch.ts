import { mkdir, mkdtemp, realpath, rm } from "node:fs/promises";
import { join } from "node:path";
import { type Job, messageOf } from "./job.ts";
import { runProcess } from "./process.ts";

const UNLOCK_TIMEOUT_MS = 5 * 60_000;

export async function createScratch(job: Job): Promise<string> {
  await mkdir(job.tempDir, { recursive: true });
  return realpath(await mkdtemp(join(job.tempDir, "slicewise-")));
}

/** Removes the job's scratch folder, and never rejects. */
export async function removeScratch(job: Job, dir: string): Promise<void> {
  // GitHub discards a hosted machine anyway, and bills the minutes that cleaning it would take.
  if (job.env.RUNNER_ENVIRONMENT === "github-hosted") return;
  // Only root can empty a read-only folder, such as those of Go's modules. chmod follows no link that it meets.
  await runProcess("chmod", ["-R", "u+rwX", dir], {
    cwd: "/",
    env: { PATH: job.env.PATH },
    signal: AbortSignal.timeout(UNLOCK_TIMEOUT_MS),
  });
  await rm(dir, { recursive: true, force: true, maxRetries: 2 }).catch((error: unknown) =>
    job.log(`Could not remove ${dir}: ${messageOf(error)}`),
  );
}
