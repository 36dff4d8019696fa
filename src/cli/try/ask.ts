import { confirm, isCancel, select, text } from "@clack/prompts";
import { ACCEPT, ANSWER, DEFER, type Request } from "./inbox.ts";

interface Choice {
  readonly label: string;
  readonly command: string;
  /** Asks for the words that follow the command. */
  readonly prompt?: string;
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
  stuck: {
    message: "Slicewise needs help. What now?",
    choices: [
      { label: "Retry", command: "/sw retry" },
      { label: "Type a command", command: "", prompt: "Which command?" },
    ],
  },
};

export async function askToGoOn(signal: AbortSignal): Promise<boolean> {
  return (await confirm({ signal, message: "Go on?", initialValue: false })) === true;
}

/** Returns the command that the person wants posted in reply, or null if they stop. */
export async function askWhatToDo(kind: Request["kind"], signal: AbortSignal): Promise<string | null> {
  const { message, choices } = MENUS[kind];
  const options = choices.map(({ label, command, prompt }, value) => ({
    value,
    label,
    hint: prompt ? `${command || "/"} …` : command,
  }));
  const picked = await select({ signal, message, options: [...options, { value: -1, label: "Stop" }] });
  const choice = isCancel(picked) ? undefined : choices[picked];
  if (!choice?.prompt) return choice?.command ?? null;

  const typed = await text({
    signal,
    message: choice.prompt,
    validate: (value = "") => {
      if (choice.command) return value.trim() ? undefined : "Type a few words, or press Ctrl-C to stop.";
      return value.startsWith("/") ? undefined : "Type one of the commands above, starting with /.";
    },
  });
  return isCancel(typed) ? null : `${choice.command} ${typed}`.trim();
}
