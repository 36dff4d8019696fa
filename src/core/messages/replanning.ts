import { LANDING, occasion } from "../ledger/names.ts";
import { code, inline, prose } from "../markdown/write/defuse.ts";
import type { Slice } from "../model/plan.ts";
import type { Report } from "../model/reports.ts";
import type { Progress } from "../turn/progress.ts";
import { blocks, bullets, count, inWords, short, toCopy } from "./format.ts";

/**
 * Messages about changing a plan while it is built. Reasons are plain text, since the planner reads them too.
 */

type ScopeRequest = NonNullable<Report<"builder">["scopeRequest"]>;

export const ASKED_BEFORE = "it has been granted more scope once already";
export const NEEDS_A_PLAN = "that takes a full plan";
export const OUT_OF_BOUNDS = "no agent may write there";

export function nothingLeft(plansAdopted: number): Progress {
  return {
    headline: "Every slice was dropped",
    ask: {
      occasion: occasion.nothingLeft(plansAdopted),
      advice: blocks(
        "Closing a slice's issue or pull request drops it. To have the task planned again, with guidance if you have any:",
        toCopy("/sw replan"),
        "Or close this issue.",
      ),
    },
  };
}

export function couldNotFinish({ status, summary }: Report<"builder">): string {
  return `The agent reported ${status}: ${summary}`;
}

/** Who works on a lane, at the start of a sentence. */
function worker(lane: string): string {
  return lane === LANDING ? "The fixer" : lane;
}

export function scoutingFor(id: string): string {
  return `Finding out what ${id === LANDING ? "the fixer" : id} needs to know`;
}

export function ownedBy(id: string): string {
  return `${id} owns that and has not merged`;
}

export function scopeGranted(id: string, { paths, evidence }: ScopeRequest): string {
  return blocks(
    `**${worker(id)} may now also write ${inWords(paths.map(code))}.** No unfinished slice owns that, and it is not protected. The agent's reason:`,
    prose(evidence),
  );
}

export function scopeRefused(
  id: string,
  { paths, evidence, alternative }: ScopeRequest,
  why: string,
): string {
  return `${worker(id)} needs to write ${inWords(paths)}, but ${why}. Its evidence: ${evidence} Its alternative: ${alternative}`;
}

export function blockedTwice(id: string, summary: string): string {
  return `${id} could not be built, even by a stronger model: ${summary}`;
}

export function tooLarge(id: string, lines: number, limit: number): string {
  return `${id} came to ${count(lines, "changed line")}, over the limit of ${limit}, so it was not committed and must be split. If the limit has been raised enough since, the slice can stay unchanged, and its build is then used.`;
}

export function outgrewLight(lines: number, limit: number): string {
  return `The change came to ${count(lines, "line")}, over the limit of ${limit}`;
}

export function notLight(id: string): string {
  return `${id} was built the light way, which no longer applies to its files, so it was not committed. If the slice stays unchanged, its build is used.`;
}

export function fixOutgrewLight(id: string): string {
  return `${id} was built the light way, and a finished fix takes it over the size limit. The slice may stay unchanged despite its size, which keeps its pull request and that fix. Any other slices are built afresh.`;
}

export function fixDropped(id: string): string {
  return `The last answer was given in ${id}, which was dropped.`;
}

/** `commit` is the last slice's merge, where the branch held them all. */
export function slicesLost(
  slices: readonly Pick<Slice, "id" | "title" | "issue">[],
  branch: string,
  commit: string,
): Progress {
  const ids = slices.map(({ id }) => id);
  return {
    headline: `${inWords(ids, 5)} ${ids.length === 1 ? "is" : "are"} gone from the task's branch`,
    ask: {
      occasion: occasion.slicesLost(ids),
      advice: blocks(
        `This work has merged, but ${code(branch)} does not hold it, as happens after a force-push. Nothing goes on until you choose:`,
        bullets(
          slices.map(
            ({ id, title, issue }) => `${id} ${inline(title)}${issue === null ? "" : ` (#${issue})`}`,
          ),
        ),
        `If that was a mistake, put the branch back; the last slice merged as ${short(commit)}. To land without a slice, close its issue now, as not planned. To have it planned and built again:`,
        toCopy("/sw replan"),
      ),
    },
  };
}

export function lostForPlanner({ id, title }: Slice): string {
  return `${id} (${title}) had merged, but is no longer on the task's branch. Plan its work again, under a new id.`;
}

export function blockerDropped(id: string, dependants: readonly string[]): string {
  return `A person dropped ${id}, which ${inWords(dependants)} depended on.`;
}

export function askedBy(by: string, text: string): string {
  return text ? `${by} asked for a new plan: ${text}` : `${by} asked for a new plan.`;
}

export function dropped({ id, title }: Slice, dependants: readonly string[]): string {
  const next =
    dependants.length > 0
      ? `${inWords(dependants)} depended on it, so the rest is being planned again.`
      : "Nothing depended on it.";
  return `**${id} (${inline(title)}) is dropped**, because its issue or pull request was closed, and reopening that no longer brings it back. ${next}`;
}

export const SLICE_WAS_DROPPED: Progress = { headline: "Its slice was dropped, so it is to be closed" };
