import { confirm, isCancel, multiline, select, text } from "@clack/prompts";
import { TASK } from "../site/site.ts";
import { LONGEST_POST } from "../support/issue-text.ts";
import { ACCEPT, ANSWER, DEFER, type Request } from "./inbox.ts";
import { type Terminal, whileOpen } from "./keyboard.ts";
import type { Maintainer, Move } from "./maintainer.ts";

interface Choice {
  readonly label: string;
  /** What the comment starts with. A choice without one is a free comment. */
  readonly command?: string;
  /** Asks for the comment's words. */
  readonly prompt?: string;
  /** Where the comment goes, if not where Slicewise asked. */
  readonly on?: number;
  /** Ends the trial, and posts nothing. */
  readonly ending?: Extract<Move, string>;
}

const DECIDE: readonly Choice[] = [
  { label: "Accept", command: ACCEPT },
  { label: "Ask for a fix", command: "/uat fix", prompt: "What should change?" },
];

const MENUS: Record<Request["kind"], { readonly message: string; readonly choices: readonly Choice[] }> = {
  questions: {
    message: "What is your answer?",
    choices: [
      { label: "Take what is recommended", command: ANSWER },
      { label: "Answer in your own words", command: ANSWER, prompt: "Your answer" },
    ],
  },
  plan: { message: "Do you accept this plan?", choices: DECIDE },
  result: {
    message: "Do you accept this result?",
    choices: [...DECIDE, { label: "Defer something", command: DEFER, prompt: "What is left for later?" }],
  },
  nothing: {
    message: "Does that settle it?",
    choices: [
      { label: "Yes, end the trial", ending: "settle" },
      { label: "Reply with more detail", command: ANSWER, prompt: "What should the planner know?" },
    ],
  },
  stuck: { message: "Slicewise needs help. What now?", choices: [{ label: "Retry", command: "/sw retry" }] },
  stopped: {
    message: "The task is stopped. What now?",
    choices: [{ label: "Resume", command: "/sw retry" }],
  },
};

const FREE_COMMENT = "Your comment. Mention @slicewise to ask or request something. Enter twice posts it.";

/** The person at the terminal. Cancelling any prompt stops the trial. */
export function personAt(terminal: Terminal): Maintainer {
  return {
    consents: async () =>
      (await whileOpen(terminal, (at) => confirm({ ...at, message: "Go on?", initialValue: false }))) ===
      true,
    async respond(request, openPulls) {
      let move: Move | null = null;
      while (move === null) move = await askOnce(terminal, request, openPulls);
      return move;
    },
  };
}

/** Returns null if the person types nothing, which leads back to the menu. */
async function askOnce(
  terminal: Terminal,
  { kind, number }: Request,
  openPulls: readonly number[],
): Promise<Move | null> {
  const freeComments = [...new Set([number, TASK, ...openPulls])].map((on) => ({
    label: `Comment on ${on === TASK ? "issue" : "pull request"} #${on}`,
    prompt: FREE_COMMENT,
    on,
  }));
  const { message, choices } = MENUS[kind];
  const all: Choice[] = [...choices, ...freeComments, { label: "Stop", ending: "stop" }];
  const options = all.map((value) => ({ value, label: value.label, hint: hintFor(value) }));
  const choice = await whileOpen(terminal, (at) => select({ ...at, message, options }));
  if (isCancel(choice)) return "stop";

  const { command = "", prompt, on = number, ending } = choice;
  if (!prompt) return ending ?? { on, body: command };
  const bodyOf = (words: string): string => `${command} ${words}`.trim();
  const validate = (words = ""): string | undefined =>
    bodyOf(words).length > LONGEST_POST ? `GitHub allows ${LONGEST_POST} characters. Shorten it.` : undefined;
  const typed = await whileOpen(terminal, (at) =>
    (command ? text : multiline)({
      ...at,
      message: prompt,
      placeholder: "Leave it empty to go back",
      validate,
    }),
  );
  if (isCancel(typed)) return "stop";
  return typed.trim() === "" ? null : { on, body: bodyOf(typed) };
}

function hintFor({ command, prompt, ending }: Choice): string {
  if (ending) return ending === "stop" ? "what was built is kept" : "";
  if (!command) return "a question, a remark or any command";
  return prompt ? `${command} …` : command;
}
