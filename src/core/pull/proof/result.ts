import type { CommandRun } from "../../../ticket/result.ts";
import type { ProofResult } from "../../model/proof.ts";

/** What a proof's runs show. A failure on the base counts only if the changed tests can be its cause. */

/** The shell's codes for a program that cannot be run or found, and for one that was killed or terminated. */
const NEVER_FINISHED: ReadonlySet<number> = new Set([126, 127, 137, 143]);

const FOUND_NO_TEST =
  /^\W*(?:No tests? (?:files? )?(?:were )?found|Error: No test files found|no tests ran|npm (?:error|ERR!) Missing script)/im;

const FAILED_TO_LOAD =
  /Cannot find (?:module|package)|ERR_MODULE_NOT_FOUND|Failed to (?:resolve import|load url)|does not provide an export named|ModuleNotFoundError|ImportError|LoadError|\[(?:build|setup) failed\]|could not compile|COMPILATION ERROR/;

/** `control` is the command on the base as it is, and is empty if that was not run. */
export function resultOf(runs: readonly CommandRun[], control: readonly CommandRun[]): ProofResult {
  const onHead = runs.find(({ stage }) => stage === "proof-head");
  const onBase = runs.find(({ stage }) => stage === "proof-base");
  if (runs.some(({ stage }) => stage === "service")) return onHead ? "not-run-on-base" : "fails-on-head";
  if (!onHead) return "head-not-set-up";
  if (onHead.exitCode !== 0) return "fails-on-head";
  if (!onBase) return "base-not-set-up";
  if (onBase.exitCode === 0) return "passes-on-base";
  if (onBase.exitCode === null || NEVER_FINISHED.has(onBase.exitCode) || FOUND_NO_TEST.test(onBase.output))
    return "not-run-on-base";
  // The base gets one try, so a test that fails now and then may have failed there by chance.
  if (onHead.flaky) return "flaky";
  if (control.some(({ exitCode }) => exitCode !== 0)) return "base-is-red";
  if (control.some(({ stage, flaky }) => stage === "verify" && flaky)) return "flaky";
  const isUnserved = onBase.without?.some((name) => !onHead.without?.includes(name));
  return isUnserved || FAILED_TO_LOAD.test(onBase.output) ? "proven-by-loading" : "proven";
}
