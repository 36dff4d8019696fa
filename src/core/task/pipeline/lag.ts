import { CATCHING_UP } from "../../messages/merging.ts";
import { MINUTE } from "../../model/time.ts";
import type { Asking, Progress } from "../../turn/progress.ts";
import type { Turn } from "../../turn/turn.ts";
import { everMoreSeldom } from "../../turn/waits.ts";

const LONGEST_LAG = 5 * MINUTE;

/** Waits while GitHub's reads lag behind its writes. If the lag lasts, returns `overdue`, which asks a person. */
export function awaitGitHub(turn: Turn, overdue: Asking, meanwhile: Progress = CATCHING_UP): Progress {
  return turn.waitThenAsk({
    occasion: overdue.ask.occasion,
    limit: LONGEST_LAG,
    lookAgainAfter: everMoreSeldom,
    meanwhile,
    overdue: () => overdue,
  });
}
