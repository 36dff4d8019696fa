import { occasion } from "../ledger/names.ts";
import type { NoChange } from "../ledger/state.ts";
import { fencedPatch, prose } from "../markdown/write/defuse.ts";
import type { Progress } from "../turn/progress.ts";
import { blocks, link, mention } from "./format.ts";

/** Messages about a request that no agent should build, in whole or in part. */

type Finding = Pick<NoChange, "by" | "kind" | "reason" | "patch">;

const HEADLINES: Readonly<Record<NonNullable<NoChange["kind"]>, string>> = {
  "already-done": "Nothing to build: this seems to be done already",
  question: "Nothing to build: this is a question",
  duplicate: "Nothing to build: this seems to be a duplicate",
  "cannot-reproduce": "Nothing to build: the fault could not be found",
  "needs-person": "Only a person can do this",
};

export const POSTING: Progress = { headline: "Posting why there is nothing to build" };
export const STARTING_AGAIN = "The task starts again, and the planner will read this.";
export const HAS_A_PLAN_TOO = "The report has both `noChange` and slices or criteria. Give one or the other.";
export const MERGED_WORK_REMAINS =
  "Slices have merged, so `noChange` cannot be used. Give a plan that holds them, and whatever is left to build.";

function headlineOf({ kind }: Pick<Finding, "kind">): string {
  return kind === null ? "The builder changed nothing" : HEADLINES[kind];
}

function howToGoOn(needsCommand: boolean): string {
  return needsCommand ? "comment `/sw retry` with more detail" : "reply with more detail";
}

export function noChangeComment(labeller: string, finding: Finding, needsCommand = false): string {
  const { by, kind, reason, patch } = finding;
  const source = by === "planner" ? "the planner read the code, and ran nothing" : "nothing was committed";
  const closing = kind === "needs-person" ? "Once it is done" : "If that settles it";
  return blocks(
    `## ${headlineOf(finding)}`,
    `${mention(labeller)} ${source}. ${by === "planner" ? "It" : "The builder"} says:`,
    prose(reason, 8000),
    patch && toApply(patch),
    `**${closing}, close this issue.** Otherwise ${howToGoOn(needsCommand)}, and the task starts again. Only people with write access are read, so repeat what matters from anyone else.`,
  );
}

export function awaitingReply(
  finding: Pick<Finding, "kind">,
  url: string | undefined,
  needsCommand = false,
): Progress {
  const advice = `Read ${link("the reason", url)}. Then close this issue, or ${howToGoOn(needsCommand)} to start the task again.`;
  return {
    headline: headlineOf(finding),
    ask: { occasion: occasion.noChange, advice, ...(url && { askedAt: url }) },
  };
}

/** Plain text, since the planner reads it too. */
export function foundByBuilder(id: string, reason: string): string {
  return `The builder of ${id} found nothing to build: ${reason}`;
}

export function leftToPerson(labeller: string, patch: string): string {
  return blocks(
    `${mention(labeller)} **part of this task is yours,** because no agent may make the change. The rest goes on without it.`,
    toApply(patch),
  );
}

/** Every line of a patch starts with a mark, so none can end the here-document. */
export function toApply(patch: string): string {
  const apply = "git apply --ignore-whitespace";
  const exact = fencedPatch(`${apply} <<'PATCH'\n${patch}PATCH`);
  const advice =
    "An agent wrote this patch and nothing has tested it, so read it first. To apply it, paste it into a shell at the repository's root";
  if (exact.includes(patch)) return blocks(`${advice}:`, exact);
  return blocks(
    `${advice}. Its first line removes the invisible characters that keep this comment from notifying anyone:`,
    fencedPatch(`perl -pe 's/\\xE2\\x80\\x8B//g' <<'PATCH' | ${apply}\n${patch}PATCH`),
  );
}
