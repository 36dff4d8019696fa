/** Tells the failing checks that a commit can mend from those that it cannot. */
import type { WhyUnmendable } from "../messages/ci.ts";
import { isOurCheckName } from "../model/checks.ts";
import type { Check } from "../model/snapshot.ts";
import type { Turn } from "../turn/turn.ts";

/** The whole names of checks that want a signed agreement or a label. A workflow's name may come first. */
const PAPERWORK =
  /(?:^|\/ ?)(?:cla(?:[ _-]?(?:assistant|check))?|(?:check|enforce|required?|verify)[ _-](?:pr[ _-])?labels?|labels?[ _-]check(?:er)?)$/i;

/** Whether the check judged the commit. A job that timed out counts, since its log may show code that hangs. */
export function hasVerdict({ cutShort, isJob }: Check): boolean {
  return cutShort === null || (cutShort === "timed-out" && isJob);
}

/** A review bot's red status is often only its quota, and a namesake of our checks is another gate's verdict. */
export function isBeyondCode({ isJob, isRequired, name }: Check): boolean {
  return !isJob && (!isRequired || isOurCheckName(name));
}

/** A job that GitHub never started, as for a spent budget or a rejected deployment, fails with no log. */
export function whyUnmendable({ name, isJob }: Check, output: string | null): WhyUnmendable | null {
  if (PAPERWORK.test(name)) return "paperwork";
  return isJob && output === null ? "no-log" : null;
}

export function logOf(turn: Turn, { isJob, id, title, summary }: Check): string | null {
  const log = isJob && id !== null ? turn.facts.get("log", { job: id }) : null;
  return log ?? (title || summary ? `${title}\n${summary}` : null);
}
