/** `text` is "" where it is optional and absent. */
export type Command =
  | { readonly name: "review" }
  | { readonly name: "uat" }
  | { readonly name: "uat-accept" }
  | { readonly name: "uat-fix"; readonly text: string }
  | { readonly name: "uat-defer"; readonly text: string }
  | { readonly name: "answer"; readonly text: string }
  | { readonly name: "waive"; readonly ids: string[]; readonly reason: string }
  | { readonly name: "budget-rounds"; readonly rounds: number | "unlimited" }
  | { readonly name: "budget-usd"; readonly usd: number }
  | { readonly name: "retry"; readonly text: string }
  | { readonly name: "replan"; readonly text: string }
  | { readonly name: "base"; readonly branch: string }
  | { readonly name: "lessons" }
  | { readonly name: "forget"; readonly ids: string[] }
  | { readonly name: "stop" }
  | { readonly name: "help" };

export type ParsedLine =
  | { readonly kind: "command"; readonly command: Command }
  | {
      readonly kind: "mistake";
      /** The writer's own text: defuse it before posting. So is any part of `suggestion`. */
      readonly typed: string;
      readonly problem: string;
      readonly suggestion: string;
    };

export const COMMAND_HELP: readonly { readonly usage: string; readonly meaning: string }[] = [
  { usage: "/review", meaning: "Review this pull request as it stands now." },
  { usage: "/uat", meaning: "Show what is waiting for acceptance." },
  { usage: "/uat accept", meaning: "Accept the newest plan or result." },
  { usage: "/uat fix TEXT", meaning: "Ask for a change to the plan or the result." },
  { usage: "/uat defer TEXT", meaning: "Leave something for a follow-up issue." },
  {
    usage: "/sw answer [TEXT]",
    meaning: "Answer the open questions. Alone, it takes the recommended options.",
  },
  { usage: "/sw waive ID… REASON", meaning: "Clear findings without a fix. The reason stays visible." },
  { usage: "/sw budget N", meaning: "Set the budget of fix rounds." },
  { usage: "/sw budget unlimited", meaning: "Lift the limit on fix rounds." },
  { usage: "/sw budget $N", meaning: "Set the task's spending limit in US dollars." },
  { usage: "/sw retry [TEXT]", meaning: "Try again after a pause or a stop, with any advice." },
  { usage: "/sw replan [TEXT]", meaning: "Write a new plan, with any guidance." },
  { usage: "/sw base BRANCH", meaning: "Land this task on another branch. Only before the first build." },
  { usage: "/sw lessons", meaning: "List what earlier tasks taught about this repository." },
  { usage: "/sw forget ID…", meaning: "Remove lessons, so that agents no longer see them." },
  { usage: "/sw stop", meaning: "Stop all work on the task." },
  { usage: "/sw help", meaning: "List these commands." },
];
