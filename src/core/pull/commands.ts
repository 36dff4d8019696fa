import { obeyAnywhere } from "../commands/obey/anywhere.ts";
import { type CommandComment, type CommandResult, declined, OBEYED } from "../commands/obey/handle.ts";
import type { Command } from "../commands/parse/command.ts";
import { blocks } from "../messages/format.ts";
import * as say from "../messages/replies.ts";
import type { Comment, Pull } from "../model/snapshot.ts";
import type { Turn } from "../turn/turn.ts";
import { acceptPull, requestChange } from "./acceptance/accept.ts";
import { isSheetOnItsWay, isSheetStuck, requestSheet, stopSheet } from "./acceptance/request.ts";
import { requestFix, retryFix, stopFix } from "./fix/commands.ts";
import { isProofStuck, requestProof, stopProof } from "./proof/commands.ts";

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
      return (
        retryFix(turn, pull, comment, command.text) ??
        (ifClosed ? null : retryCheck(turn, pull, comment, command.text)) ??
        obeyAnywhere(turn, command, source)
      );
    default:
      return obeyAnywhere(turn, command, source);
  }
}

/** Asks again for the sheet and the proof that could not be had. Returns null if neither is waiting for that. */
function retryCheck(turn: Turn, pull: Pull, comment: Comment, text: string): CommandResult | null {
  const results = [
    isSheetOnItsWay(turn, pull) && OBEYED,
    isSheetStuck(turn, pull) && requestSheet(turn, pull, comment),
    isProofStuck(turn, pull) && requestProof(turn, pull, comment),
  ].filter((result) => result !== false);
  if (results.length === 0) return null;
  const isObeyed = results.some((result) => result.isObeyed);
  if (isObeyed) turn.record("retry.requested", { by: comment.author.login, text });
  const reply = blocks(...results.map((result) => result.reply));
  return { isObeyed, ...(reply && { reply }) };
}
