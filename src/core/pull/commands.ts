import { obeyAnywhere } from "../commands/obey/anywhere.ts";
import { type CommandComment, type CommandResult, OBEYED } from "../commands/obey/handle.ts";
import type { Command } from "../commands/parse/command.ts";
import type { Turn } from "../turn/turn.ts";
import { requestFix, retryFix, stopFix } from "./fix/commands.ts";

/** Obeys a writer's command on a pull request outside any task. */
export function obeyOnPull(turn: Turn, command: Command, source: CommandComment): CommandResult {
  const { comment, pull } = source;
  if (!pull) return obeyAnywhere(turn, command, source);
  const by = comment.author.login;
  switch (command.name) {
    case "fix":
      return requestFix(turn, pull, comment, command.text);
    case "retry":
      return retryFix(turn, pull, comment, command.text) ?? obeyAnywhere(turn, command, source);
    case "stop": {
      const others = obeyAnywhere(turn, command, source);
      return stopFix(turn, pull, by) ? OBEYED : others;
    }
    case "budget-rounds":
      turn.record("budget.rounds-set", { by, rounds: command.rounds });
      return OBEYED;
    default:
      return obeyAnywhere(turn, command, source);
  }
}
