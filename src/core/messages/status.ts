import type { Cost, Omission } from "../ledger/events.ts";
import { STATUS_MARK } from "../ledger/marks.ts";
import type { Finding } from "../ledger/state.ts";
import { code, inline } from "../markdown/write/defuse.ts";
import type { Phase } from "../model/labels.ts";
import type { Progress } from "../turn/progress.ts";
import { assumedCost, costDetails, type Spending } from "./cost.ts";
import { blocks, costLine, link, mention, some, table, timestamp, usd } from "./format.ts";
import { type HiddenText, leftOut, notPassedOn } from "./hidden-text.ts";
import { cuttable, fitted } from "./room.ts";
import { type Way, wayLines } from "./way.ts";

const NEXT: Readonly<Record<Phase, string | null>> = {
  understand: "a plan, for you to accept.",
  plan: "a reviewed plan, for you to accept.",
  build: "each slice is verified and reviewed, and merges when it is clean.",
  review: "findings are fixed; then an acceptance sheet, for you to accept.",
  uat: "the merge.",
  land: "the merge, and a report.",
  done: null,
};

/** The task's headline. If anything is asked of people, it shows only that. */
export function headline(everything: readonly Progress[]): string {
  const asks = everything.filter(({ ask }) => ask);
  const lines = [...new Set((asks.length > 0 ? asks : everything).map((progress) => progress.headline))];
  return some(lines, 3).join(" · ");
}

export interface Status {
  readonly headline: string;
  readonly since: number;
  readonly phase: Phase | undefined;
  readonly skipsPlanAcceptance?: boolean;
  readonly way?: Way | undefined;
  /** The base branch, if one was chosen. */
  readonly base?: string | undefined;
  readonly spending: Spending;
  readonly progress: readonly Progress[];
  readonly lanes: readonly {
    readonly id: string;
    readonly title: string | null;
    readonly issue: number | undefined;
    readonly pull: number | undefined;
    readonly stage: Progress | undefined;
    readonly isFinished: boolean;
    readonly open: readonly Finding[];
  }[];
  readonly cost: Cost;
  readonly runs: number;
  readonly usdLimit: number;
  /** Markdown that says which hosts can be reached, if not all. */
  readonly network?: string | false;
  readonly hiddenText?: readonly HiddenText[];
  readonly omitted?: readonly Omission[];
}

export function statusComment(status: Status): string {
  const { progress } = status;
  const asks = progress.filter(({ ask }) => ask);
  // When several things are asked of people, each piece of advice gets its own headline.
  const advice = asks.map(({ headline: what, ask }) =>
    asks.some((other) => other.headline !== what)
      ? blocks(`**Needs you.** ${inline(what)}.`, ask?.advice)
      : `**Needs you.** ${ask?.advice.startsWith("```") ? "\n" : ""}${ask?.advice}`,
  );
  const [only] = progress;
  const watch = status.lanes.length === 0 && only?.url ? ` ${link("Watch the run", only.url)}.` : "";
  const rows = status.lanes.map(({ id, title, issue, pull, stage, isFinished, open }) => [
    title === null ? "Landing" : `${id} ${inline(title)}${issue ? ` (#${issue})` : ""}`,
    pull ? `#${pull}` : "",
    isFinished ? "✅ Merged" : stage ? link(inline(stage.headline), stage.url) : "Waiting",
    some(
      open.map((finding) => finding.id),
      5,
    ).join(", "),
  ]);
  const next = asks.length === 0 && nextStep(status);
  return fitted([
    `${STATUS_MARK} ${inline(status.headline)}`,
    `Since ${timestamp(status.since)}.${status.base ? ` The base is ${code(status.base)}.` : ""}${watch}`,
    cuttable("what is asked of you", blocks(...new Set(advice))),
    cuttable("the notes", blocks(...new Set(progress.map(({ note }) => note)))),
    table(["Slice", "Pull request", "State", "Open findings"], rows),
    cuttable("the way", status.way && wayLines(status.way)),
    next && `**Next:** ${next}`,
    `**Cost:** ${costLine(status.cost, status.runs)} · limit ${usd(status.usdLimit)}`,
    cuttable("what is assumed of the cost", assumedCost(status.cost)),
    leftOut(status.hiddenText ?? []),
    cuttable("what agents were not given", notPassedOn(status.omitted ?? [])),
    cuttable("the hosts", status.network),
    cuttable("the cost by run", costDetails(status.spending)),
  ]);
}

function nextStep({ phase, way, skipsPlanAcceptance }: Status): string | null {
  if (!phase || way?.choice === null) return null;
  if (skipsPlanAcceptance && (phase === "understand" || phase === "plan"))
    return "building starts by itself.";
  if (way?.choice.isLight && phase === "build")
    return "verification and a review; then an acceptance sheet, for you to accept.";
  return NEXT[phase];
}

export function askComment(labeller: string, { headline: what, ask }: Progress): string {
  const people = [...new Set([...(ask?.logins ?? []), labeller])].slice(0, 10).map(mention);
  return blocks(`${people.join(" ")} **${inline(what)}.**`, ask?.advice);
}
