import { type CommandResult, declined } from "../../commands/obey/handle.ts";
import * as say from "../../messages/size.ts";
import type { Turn } from "../../turn/turn.ts";
import { offersFor } from "../../offer/offers.ts";
import { isPlanning } from "../model/task.ts";

/** Obeys `/sw size`. A plan that is still being written starts again, and one that people have seen stands. */
export function setSize(turn: Turn, lines: number, by: string): CommandResult {
  const { state, config } = turn;
  if (lines < config.limits.sliceLines) return declined(say.cannotLower(config.limits.sliceLines));
  const offer = offersFor(state, null).at(-1);
  const isOnOffer = offer !== undefined && offer.voided === null && !offer.accepted;
  const isPlanned = isOnOffer || !isPlanning(state);
  turn.record("size.set", { by, lines, restartsPlan: !isPlanned });
  return { isObeyed: true, reply: say.sizeSet(lines, { isPlanned }) };
}
