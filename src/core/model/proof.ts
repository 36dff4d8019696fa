/** What the runs of a proof showed, on a person's pull request. */
export type ProofResult =
  | "proven"
  /** On the base the tests could not be loaded, as is natural for new code, and so no assertion failed. */
  | "proven-by-loading"
  | "head-not-set-up"
  | "fails-on-head"
  | "base-not-set-up"
  | "passes-on-base"
  | "not-run-on-base"
  | "flaky"
  | "base-is-red";

/** How a proof stands, apart from a waiver. */
export type ProofStanding =
  | ProofResult
  | "exempt"
  | "untested"
  /** GitHub cannot list the whole change. */
  | "unlisted"
  | "no-command"
  | "no-workflow"
  | "draft"
  | "awaits-command"
  | "running"
  | "abandoned";

export function isProven(standing: ProofStanding): boolean {
  return standing === "proven" || standing === "proven-by-loading";
}
