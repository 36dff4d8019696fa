import type { HiddenKind } from "../../markdown/visible/visible.ts";

/** A parsed command. An optional `text` is "" when it is absent. */
export type Command =
  | { readonly name: "ask"; readonly text: string }
  | { readonly name: "review" }
  | { readonly name: "fix"; readonly text: string }
  | { readonly name: "proof" }
  | { readonly name: "uat" }
  | { readonly name: "uat-accept" }
  | { readonly name: "uat-fix"; readonly text: string }
  | { readonly name: "uat-defer"; readonly text: string }
  | { readonly name: "answer"; readonly text: string }
  | { readonly name: "waive"; readonly ids: string[]; readonly reason: string }
  | { readonly name: "waive-all"; readonly reason: string }
  | { readonly name: "budget-rounds"; readonly rounds: number | "unlimited" }
  | { readonly name: "budget-usd"; readonly usd: number }
  | { readonly name: "size"; readonly lines: number }
  | { readonly name: "retry"; readonly text: string }
  | { readonly name: "replan"; readonly text: string }
  | { readonly name: "base"; readonly branch: string }
  | { readonly name: "lessons" }
  | { readonly name: "forget"; readonly ids: string[] }
  | { readonly name: "stop" }
  | { readonly name: "help" };

export type ParsedLine =
  | {
      readonly kind: "command";
      readonly command: Command;
      /** What was left out of the command's text, because GitHub does not draw it. */
      readonly hidden: readonly HiddenKind[];
    }
  | {
      readonly kind: "mistake";
      /** The commenter's own text, which must be defused before it is posted. So must `suggestion`. */
      readonly typed: string;
      readonly problem: string;
      readonly suggestion: string;
    };

/** For each command, the ways to type it and what each means, in the order that `/sw help` lists them. */
export const COMMAND_HELP: Readonly<Record<Command["name"], Readonly<Record<string, string>>>> = {
  ask: {
    "/sw ask TEXT":
      "Get an answer from an agent that reads the code. On a task, a request becomes a `/uat fix` of your words.",
  },
  review: { "/review": "Review this pull request as it stands now." },
  fix: {
    "/sw fix [TEXT]":
      "Have an agent mend this pull request's open findings and failing CI, or do what the text asks. A fork gets a patch.",
  },
  proof: { "/sw proof": "Check that this pull request's changed tests fail without it, and pass with it." },
  uat: {
    "/uat": "Show what is waiting for acceptance. On a person's pull request, get a sheet of evidence.",
  },
  "uat-accept": {
    "/uat accept": "Accept the newest plan or result, or a person's pull request as it stands.",
  },
  "uat-fix": { "/uat fix TEXT": "Ask for a change to the plan or the result." },
  "uat-defer": { "/uat defer TEXT": "Leave something for a follow-up issue." },
  answer: { "/sw answer [TEXT]": "Answer the open questions. Alone, it takes the recommended options." },
  waive: { "/sw waive ID… REASON": "Clear findings without a fix. The reason stays visible." },
  "waive-all": { "/sw waive all REASON": "Do that for every finding that is open on this pull request." },
  "budget-rounds": {
    "/sw budget N": "Set the budget of fix rounds.",
    "/sw budget unlimited": "Lift the limit on fix rounds.",
  },
  "budget-usd": { "/sw budget $N": "Set the task's spending limit in US dollars." },
  size: { "/sw size LINES": "Raise the limit on the lines that a slice of this task may change." },
  retry: { "/sw retry [TEXT]": "Try again after a pause or a stop, with any advice." },
  replan: { "/sw replan [TEXT]": "Write a new plan, with any guidance." },
  base: { "/sw base BRANCH": "Land this task on another branch. Only before the first build." },
  lessons: { "/sw lessons": "List what earlier tasks taught about this repository." },
  forget: { "/sw forget ID…": "Remove lessons, so that agents no longer see them." },
  stop: { "/sw stop": "Stop all work on the task, or a review or a fix." },
  help: { "/sw help": "List these commands." },
};
