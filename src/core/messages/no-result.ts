/** Why a run left no result, and what to do about it. */

import type { Breakdown } from "../model/facts.ts";

const WORKFLOW = ".github/workflows/slicewise.yml";
const FREE = "No model was called.";
const STORAGE = "Check that the account's artifact storage is not full.";

/** The text is shown verbatim, so a step's name needs no escaping. */
export function noResult(conclusion: string | null, breakdown: Breakdown | undefined): string {
  const { at = "unknown", step: name = null } = breakdown ?? {};
  const ended = `The run ended (${conclusion ?? "no conclusion"})`;
  const step = name === null ? null : `the step "${name.slice(0, 200)}"`;
  switch (at) {
    case "start":
      return `${ended} before any job started. ${FREE} Its page says why: check that ${WORKFLOW} is valid, and that the Actions policy allows it.`;
    case "queue":
      return conclusion === "cancelled"
        ? `${ended} while it waited for a runner. ${FREE}`
        : `${ended} without getting a runner. ${FREE} Its page says why: check the account's Actions minutes and budget, and the job's runs-on.`;
    case "set-up":
      return step
        ? `${ended} at ${step}, before Slicewise's Action ran. ${FREE} That step's log says why.`
        : `${ended}, and skipped Slicewise's Action. ${FREE} Check that step's condition in ${WORKFLOW}.`;
    case "upload":
      return `The work was done, but ${step} failed to upload its result. ${STORAGE}`;
    case "action-and-upload":
      return `Slicewise's Action failed, and ${step} could upload no result that says why. Read the Action's log. ${STORAGE}`;
    case "unknown":
      return `${ended} without leaving a result. ${step ? `It stopped at ${step}.` : "Its log shows which step stopped it."}`;
  }
}
