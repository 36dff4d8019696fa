import { z } from "zod";
import { checkWith } from "../../core/model/checks.ts";
import { groupBy } from "../../core/model/group-by.ts";
import type { Check } from "../../core/model/snapshot.ts";
import { parseReply } from "../client/api.ts";
import type { Context } from "../client/context.ts";
import {
  type CheckRunNode,
  contextNode,
  outcomeNamed,
  outcomeOf,
  type StatusNode,
  suiteNode,
} from "./check-nodes.ts";
import { PAGES } from "./documents.ts";
import { readOwnChecks, recogniseOwnChecks } from "./own-suites.ts";
import { connection, Pager, queryPages } from "./pages.ts";
import {
  checkForRun,
  checkForWithheldRun,
  currentRuns,
  hasPassed,
  isCancelled,
  isSkipped,
  sourceOfWorkflow,
  type WorkflowRun,
} from "./workflow-runs.ts";

const CHECKS = { noun: "checks", query: PAGES.checks, node: contextNode };
const COMMIT_CHECKS = { ...CHECKS, query: PAGES.commitChecks };
const SUITES = { noun: "check suites", query: PAGES.suites, node: suiteNode };
const NOTHING = { shown: [], nulls: 0 };

/** A commit's checks, which GitHub gives as null when there are none. Only a pull request's come with suites. */
export const checkedCommitNode = z.object({
  statusCheckRollup: z.object({ contexts: connection(CHECKS.node) }).nullable(),
  checkSuites: connection(SUITES.node).nullish(),
});

type CheckedCommit = z.infer<typeof checkedCommitNode>;

const commitReply = z.object({ repository: z.object({ object: checkedCommitNode }) });

export async function readCommitChecks(context: Context, commit: string): Promise<Check[]> {
  return readChecks(context, new Pager(context), { commit });
}

/** The checks on a commit, as they bear on the pull request `number`. `known` is their first page, if already read. */
export async function readChecks(
  context: Context,
  pager: Pager,
  target: { readonly commit: string; readonly number?: number },
  known?: CheckedCommit,
): Promise<Check[]> {
  const { commit, number } = target;
  const list = number === undefined ? COMMIT_CHECKS : CHECKS;
  const { statusCheckRollup, checkSuites } =
    known ?? (await readCommit(context, list.query.document, target));
  const { shown: nodes, nulls } = statusCheckRollup
    ? await pager.read(list, target, statusCheckRollup.contexts)
    : NOTHING;
  const { shown: suites, nulls: nullSuites } = checkSuites
    ? await pager.read(SUITES, { commit }, checkSuites)
    : NOTHING;
  // A null may be our own gate, which holds the record of findings, and would be posted again at every pass.
  const own = nulls > 0 ? await readOwnChecks(context, commit) : [];

  const checkRuns = nodes
    .filter((node) => node.__typename === "CheckRun")
    // Our own runs are dispatched on the default branch, and say nothing about its commit.
    .filter(
      ({ checkSuite }) => number !== undefined || checkSuite.workflowRun?.event !== "workflow_dispatch",
    );
  const isOwn = await recogniseOwnChecks(context, commit, checkRuns);
  const runs = currentRuns(suites, checkRuns);
  const checks = newestOfEach([
    ...checkRuns.flatMap((node) => fromCheckRun(node, isOwn(node), runs)),
    ...nodes.filter((node) => node.__typename === "StatusContext").map(fromStatus),
    ...own.map((check) => ({ series: ["own"], order: check.id, check })),
  ]);
  return [
    ...checks,
    ...[...runs.values()].flatMap((run) => checkForRun(run, checks)),
    ...suites.flatMap((suite) => checkForWithheldRun(suite, checkRuns)),
    // GraphQL's list lags, so an own check that it lacks is no proof that a null is ours.
    ...checkForNulls(nulls, CHECKS.noun),
    ...checkForNulls(nullSuites, SUITES.noun),
  ];
}

/**
 * A check that stands for those which GitHub withholds, so that they hold just what other CI holds. The count is in
 * its name, so that a waiver never covers one that is withheld later.
 */
function checkForNulls(count: number, noun: string): Check[] {
  if (count === 0) return [];
  return [
    checkWith({ name: `${count} of the ${noun}`, source: "null", state: "failure", cutShort: "withheld" }),
  ];
}

async function readCommit(context: Context, document: string, target: object): Promise<CheckedCommit> {
  const data = await queryPages(context, document, { ...context.at, ...target, cursor: null });
  return parseReply(commitReply, data, "the query for checks").repository.object;
}

interface Candidate {
  /** Of two checks with one name and series, the one with the higher order counts. */
  readonly series: readonly unknown[];
  readonly order: number;
  /** The suite whose other jobs of this name count whenever this one does. */
  readonly countsWith?: number | null;
  readonly check: Check;
}

function newestOfEach(candidates: readonly Candidate[]): Check[] {
  const groups = groupBy(candidates, ({ check, series }) => [JSON.stringify([check.name, ...series])]);
  return [...groups.values()].flatMap((group) => {
    const newest = group.reduce((best, next) => (next.order >= best.order ? next : best));
    const { countsWith = null } = newest;
    const counted = countsWith === null ? [newest] : group.filter((other) => other.countsWith === countsWith);
    return counted.map(({ check }) => check);
  });
}

function fromCheckRun(
  node: CheckRunNode,
  isOwn: boolean,
  runs: ReadonlyMap<number, WorkflowRun>,
): Candidate[] {
  const { databaseId: suite, workflowRun, isRunWithheld } = node.checkSuite;
  const runId = workflowRun?.databaseId ?? null;
  const run = runId === null ? undefined : runs.get(runId);
  // GitHub files a check that a step posts under any run on the commit, so it outlives that run.
  const isPostedByStep = node.detailsUrl?.includes("/actions/runs/") === false;
  if (runId !== null && !run && !isPostedByStep) return [];

  const { state, cutShort } = outcomeOf(node);
  // A job that sums up the others fails when they are cancelled.
  const isVoid = state === "failure" && run !== undefined && isCancelled(run) && !isPostedByStep;
  const check: Check = {
    id: node.databaseId,
    name: node.name,
    source: isOwn ? "own" : sourceOf(node),
    isOwn,
    state,
    cutShort: isVoid ? "cancelled" : cutShort,
    title: node.title ?? "",
    summary: node.summary ?? "",
    url: node.detailsUrl,
    isRequired: node.isRequired,
    isJob: runId !== null,
    run: run?.shown ?? null,
    startedAt: node.startedAt,
  };
  // A job that was skipped has judged nothing, so it hides no earlier result.
  const order = check.isJob && isSkipped(node) ? 0 : node.databaseId;
  // A matrix may give several jobs one name. Only the run's own pass shows that the newest speaks for them all.
  const standsAlone = (!run && !isRunWithheld) || isPostedByStep || hasPassed(node.checkSuite);
  const series = isOwn ? ["own"] : seriesOf(node, isPostedByStep);
  return [{ series, order, countsWith: standsAlone ? null : suite, check }];
}

/** All workflows report as one App, so a job goes by its workflow. */
function sourceOf({ checkSuite: { workflowRun, app } }: CheckRunNode): string {
  return workflowRun
    ? sourceOfWorkflow(workflowRun.workflow.databaseId)
    : `app ${app?.databaseId ?? "unknown"}`;
}

/** A check replaces only one that is known to be the same. Where GitHub withholds its source, only its suite tells. */
function seriesOf(node: CheckRunNode, isPostedByStep: boolean): unknown[] {
  const { databaseId: suite, app, workflowRun, isRunWithheld } = node.checkSuite;
  if (workflowRun) return [sourceOf(node), workflowRun.event, isPostedByStep];
  return app?.databaseId && !isRunWithheld ? [sourceOf(node)] : [suite, isRunWithheld && isPostedByStep];
}

function fromStatus(status: StatusNode): Candidate {
  return {
    series: ["status"],
    order: status.createdAt,
    check: checkWith({
      name: status.context,
      source: "status",
      ...outcomeNamed(status.state),
      title: status.description ?? "",
      url: status.targetUrl,
      isRequired: status.isRequired,
      startedAt: status.createdAt,
    }),
  };
}
