/** What differs on Enterprise Server. */

import { z } from "zod";
import { fail, type Verdict, warn } from "./verdict.ts";
import type { Job } from "./workflow-file.ts";

/** The newest version that is known to lack what the workflow from `init` uses. */
const LAST_KNOWN = "3.19";

const headersSchema = z.object({ "x-github-enterprise-version": z.string().optional() });

/** Enterprise Server names its version in every reply. This gives null for any other GitHub. */
export function enterpriseVersionIn(headers: unknown): string | null {
  return /\d+\.\d+/.exec(headersSchema.parse(headers)["x-github-enterprise-version"] ?? "")?.[0] ?? null;
}

export function judgeForEnterprise(jobs: readonly Job[], version: string): Verdict[] {
  const isKnown = version.localeCompare(LAST_KNOWN, "en", { numeric: true }) <= 0;
  const lacks = (what: string, fix: string): Verdict =>
    (isKnown ? fail : warn)(`Enterprise Server ${version} ${isKnown ? "lacks" : "may lack"} ${what}.`, fix);
  // `init` pins the action by its SHA, which does not tell its version.
  const hasNewUpload = jobs
    .flatMap(({ steps }) => steps)
    .some(({ uses = "" }) => /^actions\/upload-artifact@(?!v3\b)/.test(uses));
  return [
    jobs.some(({ cacheMode }) => cacheMode !== undefined) &&
      lacks("`cache-mode`, so the workflow cannot start", "Remove that line."),
    hasNewUpload &&
      lacks(
        "what `actions/upload-artifact` needs from v4 on, so a run leaves no result",
        "Use `actions/upload-artifact@v3` in both jobs.",
      ),
  ].filter((verdict) => verdict !== false);
}
