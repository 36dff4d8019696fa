import { isInFamily, writeFamily } from "../../ledger/names.ts";
import { CATCHING_UP } from "../../messages/merging.ts";
import { MINUTE, SECOND } from "../../model/time.ts";
import type { Asking, Progress } from "../../turn/progress.ts";
import type { Turn } from "../../turn/turn.ts";

const LONGEST_LAG = 5 * MINUTE;

/**
 * Waits while GitHub's reads lag behind its writes. If the lag lasts, returns `overdue`, which asks a person.
 */
export function awaitGitHub(turn: Turn, overdue: Asking): Progress {
  const { occasion } = overdue.ask;
  const since = turn.keepWaiting(occasion);
  const wasAsked = [...turn.state.writes.keys()].some((name) => isInFamily(name, writeFamily.asks(occasion)));
  if (wasAsked || turn.now >= since + LONGEST_LAG) return overdue;
  turn.wakeAt(turn.now + 5 * SECOND + (turn.now - since) / 2);
  return CATCHING_UP;
}
