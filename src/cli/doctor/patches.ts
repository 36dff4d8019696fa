/** The lines of the workflow that must change before a setting of the config can work. */

import type { Config } from "../../core/config/schema.ts";
import { RESULT_ARTIFACT, TRANSCRIPTS_ARTIFACT } from "../../ticket/result.ts";
import { WORKFLOW_PATH } from "../support/installation.ts";
import { unmarkedSecrets } from "./secrets.ts";
import { type Verdict, warn } from "./verdict.ts";
import type { Job } from "./workflow-file.ts";

const SUBMODULE_TOKEN = "SLICEWISE_SUBMODULE_TOKEN";

/** This limit is GitHub's default for a job, and the most that a hosted runner allows. */
const LONGEST_JOB_MINUTES = 360;
/** A job also checks out, installs its toolchain and uploads the result. */
const MINUTES_AROUND_A_RUN = 10;

export function settingPatches(jobs: readonly Job[], config: Config): Verdict[] {
  const { caches, limits } = config;
  const patches = [...unmarkedSecrets(jobs, config), ...(config.transcripts ? transcriptPatch(jobs) : [])];
  if (caches.length > 0 && jobs.some(({ cacheMode }) => cacheMode === "none")) {
    patches.push(
      warn(
        "The config has `caches`, but `cache-mode: none` lets no step restore one.",
        patch("", ["-cache-mode: none", "+cache-mode: read"]),
      ),
    );
  }
  const short = jobs.filter(
    ({ timeout = LONGEST_JOB_MINUTES }) => timeout < limits.runMinutes + MINUTES_AROUND_A_RUN,
  );
  for (const timeout of new Set(short.map((job) => job.timeout))) {
    patches.push(
      warn(
        `\`limits.runMinutes\` is ${limits.runMinutes}, but GitHub ends the whole job after ${timeout} minutes, with no result.`,
        patch(`, in ${named(short.filter((job) => job.timeout === timeout))}`, [
          `-    timeout-minutes: ${timeout}`,
          `+    timeout-minutes: ${LONGEST_JOB_MINUTES}`,
        ]),
      ),
    );
  }
  return patches;
}

function transcriptPatch(jobs: readonly Job[]): Verdict[] {
  const { steps = [] } = jobs.find(({ name }) => name === "agent") ?? {};
  const uploadOf = (artifact: string): string | undefined =>
    steps.find((step) => step.with?.name === artifact)?.uses;
  // The result's upload is known to work on this GitHub. A job without one is reported elsewhere.
  const upload = uploadOf(RESULT_ARTIFACT);
  if (!upload || uploadOf(TRANSCRIPTS_ARTIFACT)) return [];
  const step = [
    "- name: Upload any transcripts",
    "  if: always()",
    `  uses: ${upload}`,
    "  with:",
    `    name: ${TRANSCRIPTS_ARTIFACT}`,
    `    path: \${{ runner.temp }}/${TRANSCRIPTS_ARTIFACT}`,
    "    if-no-files-found: ignore",
    "    retention-days: 3",
  ];
  return [
    warn(
      "The config has `transcripts: true`, but no step uploads them. Once one does, every reader of the repository can download them.",
      patch(
        ", at the end of the job `agent`",
        step.map((line) => `+      ${line}`),
      ),
    ),
  ];
}

/** Says how to let the Action read a private submodule. Returns null if both jobs already pass it the token. */
export function submoduleTokenPatch(jobs: readonly Job[]): string | null {
  const lacking = jobs.filter(({ variables }) => !variables.includes(SUBMODULE_TOKEN));
  if (lacking.length === 0) return null;
  return [
    `Run \`gh secret set ${SUBMODULE_TOKEN}\` with a token that can only read it.`,
    patch(`, in the step that runs the ticket in ${named(lacking)}`, [
      "         env: # add this line too, if the step has none",
      `+          ${SUBMODULE_TOKEN}: \${{ secrets.${SUBMODULE_TOKEN} }}`,
    ]),
  ].join("\n");
}

function patch(place: string, lines: readonly string[]): string {
  return [`Change ${WORKFLOW_PATH}${place}:`, ...lines].join("\n");
}

function named(jobs: readonly Job[]): string {
  return jobs.length > 1 ? "both jobs" : `the job \`${jobs[0]?.name}\``;
}
