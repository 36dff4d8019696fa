import { jobName } from "../../ledger/names.ts";
import { SCOUTING } from "../../messages/plan.ts";
import { SCOUT_QUESTIONS } from "../../prompts/scout.ts";
import { runAgents } from "../../runs/agent-job.ts";
import { baseHeadOf } from "../../runs/base.ts";
import { DONE } from "../../runs/job.ts";
import type { Progress } from "../../turn/progress.ts";
import type { Turn } from "../../turn/turn.ts";
import { modeOf, type Task, taskBrief } from "../model/task.ts";

/** Whether the code is still unread, so that the planner may ask for scouts. */
export function mayScout({ state, config }: Turn): boolean {
  return config.research === "auto" && !state.research && modeOf(state) !== "light";
}

/** Sends the scouts that the config, a writer's answer or the planner calls for. Null if none is due. */
export function sendScouts(turn: Turn, task: Task): Progress | null {
  const { state, config } = turn;
  if (state.research || modeOf(state) === "light") return null;
  const depth = state.interview?.answer?.depth ?? config.research;
  const questions = depth === "auto" ? state.scoutQuestions : SCOUT_QUESTIONS[depth];
  if (!questions) return null;
  return runAgents(turn, {
    role: "scout",
    name: jobName.scout(depth, state.requestUpdates + state.baseMoves),
    activity: SCOUTING,
    head: baseHeadOf(turn),
    calls: questions.map((question, index) => ({
      name: `scout-${index + 1}`,
      facts: () => ({ ...taskBrief(turn, task), question }),
    })),
    receive: ({ reports }) => {
      const research = reports.map(({ report }, index) => ({ ...report, question: questions[index] ?? "" }));
      turn.record("scouts.reported", { research });
      return DONE;
    },
  });
}
