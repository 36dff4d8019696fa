import { isInFamily, occasion, writeFamily } from "../../ledger/names.ts";
import * as say from "../../messages/merging.ts";
import { MINUTE, SECOND } from "../../model/time.ts";
import type { Progress } from "../../turn/progress.ts";
import type { Turn } from "../../turn/turn.ts";

const LONGEST_LAG = 5 * MINUTE;

/** GitHub's reads can lag behind its writes, but not for long. `subject` is what should have shown by now. */
export function awaitGitHub(turn: Turn, subject: string): Progress {
  const { status, writes } = turn.state;
  const overdue = say.neverCaughtUp(subject);
  const asks = writeFamily.asks(occasion.lag(subject));
  const wasAsked = [...writes.keys()].some((name) => isInFamily(name, asks));
  const since = status?.headline.includes(say.CATCHING_UP.headline) ? status.at : turn.now;
  if (wasAsked || turn.now >= since + LONGEST_LAG) return overdue;
  turn.wakeAt(turn.now + 5 * SECOND + (turn.now - since) / 2);
  return say.CATCHING_UP;
}
