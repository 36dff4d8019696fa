import { isCancel, select, text } from "@clack/prompts";
import { ACCEPT, type Notice } from "./inbox.ts";

/** The command that the person wants posted in reply; null if they stop. */
export async function askWhatToDo(kind: Notice["kind"], signal: AbortSignal): Promise<string | null> {
  const stop = { value: "stop", label: "Stop" };
  const choice = await select({
    signal,
    message: kind === "stuck" ? "Slicewise needs help. What now?" : `Do you accept this ${kind}?`,
    options:
      kind === "stuck"
        ? [
            { value: "retry", label: "Retry", hint: "/sw retry" },
            { value: "other", label: "Type a command" },
            stop,
          ]
        : [
            { value: "accept", label: "Accept", hint: ACCEPT },
            { value: "fix", label: "Ask for a fix", hint: "/uat fix …" },
            stop,
          ],
  });
  if (choice === "accept") return ACCEPT;
  if (choice === "retry") return "/sw retry";
  if (choice !== "fix" && choice !== "other") return null;

  const typed = await text({
    signal,
    message: choice === "fix" ? "What should change?" : "Which command?",
    validate: (value = "") => {
      if (choice === "fix") return value.trim() ? undefined : "Say what should change.";
      return value.startsWith("/") ? undefined : "Type one of the commands above, starting with /.";
    },
  });
  if (isCancel(typed)) return null;
  return choice === "fix" ? `/uat fix ${typed}` : typed;
}
