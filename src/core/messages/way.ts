import { code } from "../markdown/write/defuse.ts";
import { blocks, count } from "./format.ts";

/** Which way a task goes, and why. A reason is a sentence in Markdown, without its full stop. */

export const NEEDS_SEVERAL_SLICES = "This needs more than one slice";
export const KEEPS_CHANGING = "This has had to be scoped again and again";
export const HAS_QUESTIONS = "The planner found a decision that was open";
export const PROCESS_IS_FULL = "The config now has `process: full`";
export const NOBODY_ACCEPTS = "No person has to accept it";
export const TOO_LARGE_TO_LIST = "GitHub cannot list all that it changes";
export const AS_LABELLED = "The label `slicewise:light` asks for it";

export function small(files: number): string {
  return `This is one slice of ${count(files, "named file")}, with no open question, listed risk or sensitive path`;
}

export function sensitive(path: string): string {
  return `The change reaches ${code(path)}, which is a sensitive path`;
}

export function anywhereIn(directory: string): string {
  return `The change may reach any file in ${code(directory)}`;
}

export function risky(risks: number): string {
  return `The plan lists ${count(risks, "risk")}`;
}

export function sliced(slices: number): string {
  return `It has ${count(slices, "slice")}`;
}

export function large(lines: number): string {
  return `It changes ${count(lines, "line")}`;
}

export function promoted(reason: string, label: string): string {
  if (label === "slicewise:light")
    return `${reason}, which is too much for \`slicewise:light\`. It is now a full task, and a plan follows for you to accept.`;
  const next = label === "slicewise:afk" ? "A reviewed plan follows." : "A plan follows, for you to accept.";
  return `${reason}, so the task leaves the light way. ${next}`;
}

export interface Way {
  /** Null until the first plan decides. */
  readonly choice: { readonly isLight: boolean; readonly reason: string } | null;
  readonly isUnattended: boolean;
  /** What code has given three reviewers: a pull request, or the plan if `pull` is null. */
  readonly panels: readonly { readonly pull: number | null; readonly reason: string }[];
}

export function wayLines({ choice, isUnattended, panels }: Way): string {
  const planned = isUnattended ? "a reviewed plan" : "a plan for you to accept";
  const way = choice
    ? `${choice.isLight ? "light, with no plan to accept" : planned}. ${choice.reason}.`
    : `not chosen yet. A small change is built at once, and anything else gets ${planned}.`;
  return blocks(
    `**Way:** ${way}`,
    ...panels.map(
      ({ pull, reason }) => `**Three reviewers** for ${pull === null ? "the plan" : `#${pull}`}. ${reason}.`,
    ),
  );
}
