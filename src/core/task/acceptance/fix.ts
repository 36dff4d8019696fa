import { type CommandComment, type CommandResult, declined } from "../../commands/obey/handle.ts";
import { gating, thresholdsOf } from "../../gate/threshold.ts";
import { mendsUnasked, mendThese } from "../../messages/pull-fix.ts";
import type { Turn } from "../../turn/turn.ts";
import { fixableAmong } from "../../worker/fix-rounds.ts";
import { findingsOf, lanesOf, pullOf } from "../model/lanes.ts";
import type { Task } from "../model/task.ts";
import { obeyUat } from "./uat.ts";

/** On a task, `/sw fix` is `/uat fix`. Alone, it asks for the findings on which the fixer has stopped. */
export function obeyFix(turn: Turn, task: Task, text: string, source: CommandComment): CommandResult {
  if (text !== "") return obeyUat(turn, task, { name: "uat-fix", text }, source);
  const { state, config } = turn;
  for (const lane of lanesOf(task.number, state)) {
    const pull = pullOf(turn, lane);
    const isMeant = pull?.state === "open" && (source.pull ?? pull) === pull;
    if (!isMeant || !state.status?.waits?.some((wait) => wait.lane === lane.id)) continue;
    const ids = fixableAmong(gating(findingsOf(turn, lane), thresholdsOf(config, "slices"))).map(
      ({ id }) => id,
    );
    if (ids.length > 0)
      return obeyUat(turn, task, { name: "uat-fix", text: mendThese(ids) }, { ...source, pull });
  }
  return declined(mendsUnasked(state.status?.headline));
}
