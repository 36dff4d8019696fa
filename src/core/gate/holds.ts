/** Says what holds a pull request and who can clear it, from the input and the checks of its verdict. */

import { occasion } from "../ledger/names.ts";
import type { Finding } from "../ledger/state.ts";
import { waysToClear } from "../messages/checks.ts";
import { inWords } from "../messages/format.ts";
import { GATE_CHECK, PROOF_CHECK, UAT_CHECK, VERIFY_CHECK } from "../model/checks.ts";
import type { HeldPull, Hold } from "../model/held-pull.ts";
import { SEVERITIES } from "../model/severity.ts";
import type { CheckView } from "../model/verdict.ts";
import type { GateInput } from "./input.ts";
import { gating } from "./threshold.ts";

const MOST_FINDINGS = 20;
const LONGEST = { what: 200, how: 2000 };
const A_WRITER = "a writer";

/**
 * Returns null if the gate is green. `own` are the pull request's own checks, and `shown` those on its head, which
 * also speak for other pull requests there.
 */
export function heldPull(
  key: number,
  input: GateInput,
  own: readonly CheckView[],
  shown: readonly CheckView[],
): HeldPull | null {
  const gate = shown.find(({ name }) => name === GATE_CHECK);
  if (!gate || gate.state === "success") return null;
  const { pull } = input;
  const isOwn = input.otherGates.some(({ name }) => name === VERIFY_CHECK);
  const findings = gating(input.findings, input.thresholds);
  const isHeldByOther = own.find(({ name }) => name === GATE_CHECK)?.state !== gate.state;
  const holds = [
    ...findingHolds(input, findings, isOwn),
    ...waitHolds(input),
    ...checkHolds(input, isOwn),
    ...(isHeldByOther ? [bare("Another pull request on the same commit is held")] : []),
  ];
  return {
    number: pull.number,
    title: pull.title,
    author: pull.author.login,
    url: pull.url,
    state: gate.state,
    headline: gate.title,
    task: isOwn ? key : null,
    // In a task the fixer acts unasked, so a person is needed only once the task asks for one.
    needsPerson: isOwn ? input.hold?.ask !== undefined : holds.some(({ who }) => who !== null),
    holds: holds.map((hold) => ({
      ...hold,
      what: hold.what.slice(0, LONGEST.what),
      how: hold.how.slice(0, LONGEST.how),
    })),
    unlisted: Math.max(0, findings.length - MOST_FINDINGS),
  };
}

function bare(what: string): Hold {
  return { what, url: null, finding: null, who: null, how: "" };
}

/** Who may waive a finding, or accept a change. */
function judge({ needsSecondPerson }: GateInput): string {
  return needsSecondPerson ? "a second person" : A_WRITER;
}

function findingHolds(input: GateInput, holding: readonly Finding[], isOwn: boolean): Hold[] {
  const worstFirst = SEVERITIES.flatMap((level) => holding.filter(({ severity }) => severity === level));
  const listed = worstFirst.slice(0, MOST_FINDINGS);
  const ways = waysToClear(input, listed);
  const who = isOwn && !input.hold?.ask ? `Slicewise's fixer, or ${judge(input)}` : judge(input);
  return listed.map((finding, index) => {
    const { id, severity, author } = finding;
    const { title: what, url } = (finding.repeated && finding.statement) ?? finding;
    return { what, url, finding: { id, severity, author }, who, how: ways[index] ?? "" };
  });
}

function waitHolds(input: GateInput): Hold[] {
  const { hold, findings } = input;
  if (!hold) return [];
  const { headline, url = null, ask } = hold;
  if (!ask) return [{ ...bare(headline), url }];
  // A wait for a system blocker only repeats that finding.
  if (findings.some(({ title, cleared }) => title === headline && !cleared)) return [];
  const isAcceptance = ask.occasion === occasion.sheet || ask.occasion.startsWith(occasion.unseenCommit(""));
  const who = inWords([...(ask.logins ?? [])], 5) || (isAcceptance ? judge(input) : A_WRITER);
  return [{ ...bare(headline), url: ask.askedAt ?? url, who, how: ask.advice }];
}

function checkHolds(input: GateInput, isOwn: boolean): Hold[] {
  return input.otherGates.flatMap(({ name, state, title, summary }) => {
    // A proof that fails is a finding, and a task's own wait names the step that it has reached.
    const isSaid = state === "failure" ? name === PROOF_CHECK : isOwn && input.hold !== null;
    if (state === "success" || state === "neutral" || isSaid) return [];
    if (state !== "action_required") return [bare(title)];
    return [{ ...bare(title), who: name === UAT_CHECK ? judge(input) : A_WRITER, how: summary }];
  });
}
