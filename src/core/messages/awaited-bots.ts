import type { Config } from "../config/schema.ts";
import type { Notice } from "../dialects/reading.ts";
import type { Finding } from "../ledger/state.ts";
import type { Progress } from "../turn/progress.ts";
import { blockerAdvice } from "./findings.ts";
import { count, inWords, mention } from "./format.ts";

/** What is said while the gate waits for the bots in `review.waitFor`, and when one does not come. */

export function waitingFor(bots: readonly string[]): Progress {
  return { headline: `Waiting for ${inWords(bots, 3)} to review the change` };
}

export function noReview(
  bot: string,
  why: Notice | null,
  { limits, gate }: Pick<Config, "limits" | "gate">,
): { title: string; detail: string } {
  const late = `in ${count(limits.checkMinutes, "minute")}`;
  const who = gate.secondPerson ? "a second person" : "a writer";
  const what = {
    quota: "is out of quota, and has not reviewed the change",
    skipped: "skipped its review of the change",
    status: `has not finished its review ${late}`,
    silent: `has not reviewed the change ${late}`,
  }[why ?? "silent"];
  return {
    title: `${bot} ${what}`,
    detail: `It is listed under \`review.waitFor\`. Ask it for a review. To go on without one, ${who} can waive this.`,
  };
}

export function askAbout(login: string, blocker: Finding): string {
  return `${mention(login)} the gate is held, because ${blocker.title}. ${blockerAdvice(blocker)}`;
}
