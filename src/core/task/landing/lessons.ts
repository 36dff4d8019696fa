import { pathProblem } from "../../change/scope.ts";
import { jobName } from "../../ledger/names.ts";
import { DRAWING_LESSONS } from "../../messages/landing.ts";
import type { RoleFacts } from "../../prompts/contexts.ts";
import { runAgents } from "../../runs/agent-job.ts";
import { baseHeadOf } from "../../runs/base.ts";
import { describeFindings } from "../../runs/brief.ts";
import { DONE } from "../../runs/job.ts";
import type { Turn } from "../../turn/turn.ts";
import type { Lane } from "../model/lanes.ts";
import { type Task, taskBrief } from "../model/task.ts";
import { builtSlices } from "./open.ts";

const MAX_SETBACKS = 40;

/**
 * Has the scribe draw lessons from what went wrong. It gets one try, so that it cannot hold up the task's
 * end.
 */
export function drawLessons(turn: Turn, task: Task, { plan }: Lane): "running" | "over" {
  const { state } = turn;
  const setbacks = setbacksOf(turn);
  const wasTried = state.tickets.some(({ job, settled }) => job === jobName.lessons && settled);
  if (setbacks.length === 0 || wasTried || state.stop) return "over";

  const progress = runAgents(turn, {
    role: "scribe",
    name: jobName.lessons,
    activity: DRAWING_LESSONS,
    head: baseHeadOf(turn),
    isOptional: true,
    calls: [
      {
        name: "scribe",
        facts: () => ({
          ...taskBrief(turn, task),
          plan,
          built: builtSlices(state, task),
          setbacks,
        }),
      },
    ],
    receive: ({ reports: [{ report }] }) => {
      const lessons = report.lessons.map(({ text, paths }, index) => ({
        id: `L${task.number}-${state.lessonCount + index + 1}`,
        text,
        paths: paths.filter((path) => pathProblem(path) === null),
      }));
      turn.record("lessons.learned", { lessons });
      return DONE;
    },
  });
  const hasTicket = state.tickets.some(({ job }) => job === jobName.lessons);
  return hasTicket && !progress.ask ? "running" : "over";
}

function setbacksOf(turn: Turn): RoleFacts["scribe"]["setbacks"] {
  const { findings, tickets, verifications, plans } = turn.state;
  const ids = [...findings.values()]
    .filter(
      ({ source, cleared }) =>
        source !== "slicewise" && cleared?.how !== "duplicate" && cleared?.how !== "withdrawn",
    )
    .map(({ id }) => id);
  const raised = describeFindings(turn, ids).map(({ id, severity, title, detail, path }) => ({
    what: `${severity} finding (${findings.get(id)?.cleared?.how ?? "left open"}): ${title}\n${detail.slice(0, 1000)}`,
    path,
  }));
  const refused = tickets.flatMap(({ activity, settled }) =>
    settled?.outcome === "failed" || settled?.outcome === "doubted"
      ? [`${activity} was refused: ${settled.reason.slice(0, 1000)}`]
      : [],
  );
  const unverified = verifications
    .filter(({ passed }) => !passed)
    .map(({ note }) => `Verification failed: ${note}`);
  const returned = plans.flatMap(({ returns }) =>
    returns.map(({ text }) => `A maintainer sent the plan back: ${text.slice(0, 1000)}`),
  );
  return [...raised, ...[...returned, ...refused, ...unverified].map((what) => ({ what, path: null }))].slice(
    0,
    MAX_SETBACKS,
  );
}
