import { z } from "zod";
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
  isCancelled,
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
    ...own.map((check) => ({ source: ["own"], order: check.id, check })),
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
    {
      id: null,
      name: `${count} of the ${noun}`,
      isOwn: false,
      state: "failure",
      cutShort: "withheld",
      title: "",
      summary: "",
      url: null,
      isRequired: false,
      isJob: false,
      run: null,
      startedAt: null,
    },
  ];
}

async function readCommit(context: Context, document: string, target: object): Promise<CheckedCommit> {
  const data = await queryPages(context, document, { ...context.at, ...target, cursor: null });
  return parseReply(commitReply, data, "the query for checks").repository.object;
}

interface Candidate {
  readonly source: readonly unknown[];
  /** Of two checks with one name and source, the one with the higher order counts. */
  readonly order: number;
  readonly check: Check;
}

function newestOfEach(candidates: readonly Candidate[]): Check[] {
  const newest = new Map<string, Candidate>();
  for (const candidate of candidates) {
    const key = JSON.stringify([candidate.check.name, ...candidate.source]);
    if (candidate.order >= (newest.get(key)?.order ?? -Infinity)) newest.set(key, candidate);
  }
  return [...newest.values()].map(({ check }) => check);
}

function fromCheckRun(
  node: CheckRunNode,
  isOwn: boolean,
  runs: ReadonlyMap<number, WorkflowRun>,
): Candidate[] {
  const { databaseId: suite, app, workflowRun } = node.checkSuite;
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
  // All workflows report as one App, and a job in one must not hide its failing namesake in another.
  const workflow = [workflowRun?.workflow.databaseId, workflowRun?.event];
  const source = isOwn ? ["own"] : ["run", app?.databaseId ?? `suite ${suite}`];
  // A job that was skipped has judged nothing, so it hides no earlier result.
  const order = check.isJob && node.conclusion === "SKIPPED" ? 0 : node.databaseId;
  return [{ source: workflowRun ? ["job", ...workflow] : source, order, check }];
}

function fromStatus(status: StatusNode): Candidate {
  return {
    source: ["status"],
    order: status.createdAt,
    check: {
      id: null,
      name: status.context,
      isOwn: false,
      ...outcomeNamed(status.state),
      title: status.description ?? "",
      summary: "",
      url: status.targetUrl,
      isRequired: status.isRequired,
      isJob: false,
      run: null,
      startedAt: status.createdAt,
    },
  };
}
