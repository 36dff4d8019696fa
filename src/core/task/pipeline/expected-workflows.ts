import { parseDocument } from "yaml";
import { z } from "zod";
import { WORKFLOW_FILE } from "../../../ticket/ticket.ts";
import { writeName } from "../../ledger/names.ts";
import { receiptOf } from "../../ledger/state.ts";
import type { Pull } from "../../model/snapshot.ts";
import { MINUTE } from "../../model/time.ts";
import { baseHeadOf } from "../../runs/base.ts";
import type { Turn } from "../../turn/turn.ts";

/** The workflows that something has just set off, and of which GitHub shows no run yet. */

/** A filter may rule the run out, so once this time has passed it is no longer expected. */
const TIME_TO_APPEAR = 2 * MINUTE;
const WORKFLOW_PATH = /^\.github\/workflows\/([^/]+\.ya?ml)$/;
const MAX_WORKFLOW_BYTES = 512 * 1024;

const words = z.union([z.string().transform((one) => [one]), z.array(z.string())]).catch([]);
const trigger = z.object({ types: words, workflows: words }).catch({ types: [], workflows: [] });
const workflowSchema = z.object({
  name: z.string().optional().catch(undefined),
  on: z.object({ pull_request: trigger, pull_request_target: trigger, workflow_run: trigger }),
});

type Triggers = z.infer<typeof workflowSchema>["on"];

interface Cause {
  readonly at: number;
  starts(on: Triggers): boolean;
}

/** Gives their names. The workflow files are read only in the short time after a cause. */
export function expectedWorkflows(turn: Turn, pull: Pull): string[] {
  const causes = causesOn(turn, pull).filter(({ at }) => turn.now < at + TIME_TO_APPEAR);
  if (causes.length === 0) return [];
  const hasRunSince = (name: string, at: number): boolean =>
    pull.checks.some(({ run }) => run?.workflow === name && run.createdAt >= at);
  return workflowsOnBase(turn)
    .filter(({ name, on }) =>
      causes.some(
        (cause) =>
          cause.starts(on) && !hasRunSince(name, cause.at) && !turn.hasReached(cause.at + TIME_TO_APPEAR),
      ),
    )
    .map(({ name }) => name);
}

function causesOn({ state }: Turn, pull: Pull): Cause[] {
  const action = (type: string, at: number | undefined): Cause[] =>
    at === undefined
      ? []
      : [{ at, starts: (on) => [...on.pull_request.types, ...on.pull_request_target.types].includes(type) }];
  // A chained run belongs to the default branch, so it shows here only through a status or check that it posts.
  const endsOfRuns = pull.checks.flatMap(({ run }): Cause[] =>
    run?.isOver
      ? [{ at: run.movedAt, starts: (on) => on.workflow_run.workflows.includes(run.workflow) }]
      : [],
  );
  return [
    ...action("ready_for_review", pull.readyAt ?? receiptOf(state, writeName.ready(pull.number))?.at),
    ...action("edited", pull.renamed?.at),
    ...endsOfRuns,
  ];
}

/** No agent may change a workflow, so the base's are the pull request's too. */
function workflowsOnBase(turn: Turn): { name: string; on: Triggers }[] {
  const { entries } = turn.facts.get("tree", { commit: baseHeadOf(turn) });
  const files = [...entries].filter(([path, { size }]) => {
    const file = WORKFLOW_PATH.exec(path)?.[1];
    return file !== undefined && file !== WORKFLOW_FILE && size <= MAX_WORKFLOW_BYTES;
  });
  turn.facts.require(
    "text",
    files.map(([, { sha }]) => ({ blob: sha })),
  );
  return files.flatMap(([path, { sha }]) => {
    const workflow = parseWorkflow(turn.facts.get("text", { blob: sha }));
    return workflow ? [{ name: workflow.name ?? path, on: workflow.on }] : [];
  });
}

function parseWorkflow(text: string): z.infer<typeof workflowSchema> | undefined {
  // Most workflows have none of these triggers, and parsing them all at each decision would be slow.
  if (!/ready_for_review|edited|workflow_run/.test(text)) return undefined;
  try {
    return workflowSchema.safeParse(parseDocument(text).toJS()).data;
  } catch {
    // The parser throws on a broken alias, and GitHub starts no such workflow either.
    return undefined;
  }
}
