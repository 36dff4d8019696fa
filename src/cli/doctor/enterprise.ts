/** What differs on Enterprise Server. */

import { z } from "zod";
import { fail, type Verdict, warn } from "./verdict.ts";
import type { Job } from "./workflow-file.ts";

/** The newest version that is known to lack what the workflow from `init` uses. */
export const LAST_KNOWN = "3.19";

/** The tag `v3` may still need Node 16, which runners no longer have. */
export const OLD_UPLOAD = "actions/upload-artifact@c6a366c94c3e0affe28c06c8df20a878f24da3cf # v3.2.2";

const headersSchema = z.object({ "x-github-enterprise-version": z.string().optional() });

/** Enterprise Server names its version in every reply. This gives null for any other GitHub. */
export function enterpriseVersionIn(headers: unknown): string | null {
  return /\d+\.\d+/.exec(headersSchema.parse(headers)["x-github-enterprise-version"] ?? "")?.[0] ?? null;
}

/** Whether every upload is of version 3. A SHA does not tell its version, so the comment beside it is read. */
export function usesOldUpload(workflow: string): boolean {
  const uploads = workflow.match(/^[^#\n]*actions\/upload-artifact@.*/gm) ?? [];
  return uploads.length > 0 && uploads.every((line) => /(?:@|# *)v3\b/.test(line));
}

export function judgeForEnterprise(workflow: string, jobs: readonly Job[], version: string): Verdict[] {
  const isKnown = version.localeCompare(LAST_KNOWN, "en", { numeric: true }) <= 0;
  const lacks = (what: string, fix: string): Verdict =>
    (isKnown ? fail : warn)(`Enterprise Server ${version} ${isKnown ? "lacks" : "may lack"} ${what}.`, fix);
  const hosted = ["ubuntu-24.04", "ubuntu-latest"].find((label) =>
    jobs.some(({ runsOn }) => runsOn === label),
  );
  return [
    jobs.some(({ cacheMode }) => cacheMode !== undefined) &&
      lacks("`cache-mode`, so the workflow cannot start", "Remove that line."),
    !usesOldUpload(workflow) &&
      lacks(
        "what `actions/upload-artifact` needs from v4 on, so a run leaves no result",
        `Use \`${OLD_UPLOAD}\` in both jobs.`,
      ),
    // A runner of one's own may have this label too.
    hosted !== undefined &&
      warn(
        `Enterprise Server has no GitHub-hosted runners, so a job for \`${hosted}\` may never start.`,
        "Put the labels of your own Linux runners in `runs-on`. They need bubblewrap.",
      ),
  ].filter((verdict) => verdict !== false);
}
