import { obeyAnywhere } from "../commands/obey/anywhere.ts";
import { type CommandComment, type CommandResult, declined, OBEYED } from "../commands/obey/handle.ts";
import type { Command } from "../commands/parse/command.ts";
import * as say from "../messages/replies.ts";
import type { Turn } from "../turn/turn.ts";
import { acceptPull, requestChange } from "./acceptance/accept.ts";
import { requestSheet, stopSheet } from "./acceptance/request.ts";
import { requestFix, stopFix } from "./fix/commands.ts";
import { requestProof, stopProof } from "./proof/commands.ts";
import { retryOnPull } from "./retry.ts";

/** Obeys a writer's command on a pull request that Slicewise is not building. */
export function obeyOnPull(turn: Turn, command: Command, source: CommandComment): CommandResult {
  const { comment, pull } = source;
  if (!pull) return obeyAnywhere(turn, command, source);
  const by = comment.author.login;
  const ifClosed = pull.state === "open" ? null : declined(say.NOT_OPEN);
  switch (command.name) {
    case "fix":
      return requestFix(turn, pull, comment, command.text);
    case "budget-rounds":
      turn.record("budget.rounds-set", { by, rounds: command.rounds });
      return OBEYED;
    case "proof":
      return ifClosed ?? requestProof(turn, pull, comment);
    case "uat":
      return ifClosed ?? requestSheet(turn, pull, comment);
    case "uat-accept":
      return ifClosed ?? acceptPull(turn, pull, comment);
    case "uat-fix":
      return ifClosed ?? requestChange(turn, pull, command.text, comment);
    case "uat-defer":
      if (!ifClosed) turn.record("uat.deferred", { by, text: command.text, url: comment.url });
      return ifClosed ?? { isObeyed: true, reply: say.deferred(command.text) };
    case "stop": {
      const others = obeyAnywhere(turn, command, source);
      const stops = ifClosed ? [stopFix] : [stopFix, stopProof, stopSheet];
      return stops.map((stop) => stop(turn, pull, by)).includes(true) ? OBEYED : others;
    }
    case "retry":
      return retryOnPull(turn, pull, comment, command.text) ?? obeyAnywhere(turn, command, source);
    default:
      return obeyAnywhere(turn, command, source);
  }
}
