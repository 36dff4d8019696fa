import { z } from "zod";
import type { Check, CheckState } from "../../core/model/snapshot.ts";
import { parseReply } from "../client/api.ts";
import { type Context, timestamp } from "../client/context.ts";
import { PAGES } from "./documents.ts";
import { connection, Pager } from "./pages.ts";

const withId = z.object({ databaseId: z.int().nullable() });

const checkRunNode = z.object({
  __typename: z.literal("CheckRun"),
  databaseId: z.int(),
  name: z.string(),
  status: z.string(),
  conclusion: z.string().nullable(),
  title: z.string().nullable(),
  summary: z.string().nullable(),
  detailsUrl: z.string().nullable(),
  startedAt: timestamp.nullable(),
  isRequired: z.boolean().default(false),
  checkSuite: withId.extend({
    status: z.string(),
    /** The App that made the check, or null if that App is private. */
    app: withId.extend({ slug: z.string() }).nullable(),
    workflowRun: withId.extend({ event: z.string(), workflow: withId }).nullable(),
  }),
});

const statusNode = z.object({
  __typename: z.literal("StatusContext"),
  context: z.string(),
  state: z.string(),
  description: z.string().nullable(),
  targetUrl: z.string().nullable(),
  createdAt: timestamp,
  isRequired: z.boolean().default(false),
});

const contextNode = z.discriminatedUnion("__typename", [checkRunNode, statusNode]);

/** A commit's checks, which GitHub gives as null when there are none. */
export const rollupNode = z.object({ contexts: connection(contextNode) }).nullable();

const commitReply = z.object({
  repository: z.object({ object: z.object({ statusCheckRollup: rollupNode }) }),
});

const CHECKS = { noun: "checks", query: PAGES.checks, node: contextNode };
const COMMIT_CHECKS = { ...CHECKS, query: PAGES.commitChecks };

/** GitHub's outcomes that are not failures. Any other, even one that GitHub adds later, is a failure. */
const STATES: ReadonlyMap<string | null, CheckState> = new Map([
  ["SUCCESS", "success"],
  ["NEUTRAL", "neutral"],
  ["SKIPPED", "neutral"],
  ["ACTION_REQUIRED", "action_required"],
  ["PENDING", "pending"],
  ["EXPECTED", "pending"],
]);

export async function readCommitChecks(context: Context, commit: string): Promise<Check[]> {
  return readChecks(context, new Pager(context), { commit });
}

/** The checks on a commit, as they bear on the pull request `number`. `known` is the rollup, if already read. */
export async function readChecks(
  context: Context,
  pager: Pager,
  target: { readonly commit: string; readonly number?: number },
  known?: z.infer<typeof rollupNode>,
): Promise<Check[]> {
  const list = target.number === undefined ? COMMIT_CHECKS : CHECKS;
  const rollup = known === undefined ? await readRollup(context, list.query.document, target) : known;
  if (!rollup) return [];
  const { appId } = await context.identity();
  const newest = new Map<string, Candidate>();
  for (const node of await pager.all(list, target, rollup.contexts)) {
    // Our own runs are dispatched on the default branch, and say nothing about its commit.
    const isDispatched =
      node.__typename === "CheckRun" && node.checkSuite.workflowRun?.event === "workflow_dispatch";
    if (isDispatched && target.number === undefined) continue;
    const candidate = node.__typename === "CheckRun" ? fromRun(node, appId) : fromStatus(node);
    const key = JSON.stringify([candidate.check.name, ...candidate.source]);
    if (candidate.order >= (newest.get(key)?.order ?? -Infinity)) newest.set(key, candidate);
  }
  return [...newest.values()].map(({ check }) => check);
}

async function readRollup(
  { api, at }: Context,
  document: string,
  target: object,
): Promise<z.infer<typeof rollupNode>> {
  const data = await api.query(document, { ...at, ...target, cursor: null });
  return parseReply(commitReply, data, "the query for checks").repository.object.statusCheckRollup;
}

interface Candidate {
  readonly source: readonly unknown[];
  /** Of two checks with one name and source, the one with the higher order is newer. */
  readonly order: number;
  readonly check: Check;
}

function fromRun(run: z.infer<typeof checkRunNode>, appId: number): Candidate {
  const { databaseId: suite, status, app, workflowRun } = run.checkSuite;
  // A step can post a check as the Actions App too, but such a check belongs to no workflow run.
  const runId = app?.slug === "github-actions" ? (workflowRun?.databaseId ?? null) : null;
  return {
    // All workflows report as one App, and a job in one must not hide its failing namesake in another.
    source: [
      "run",
      app?.databaseId ?? `suite ${suite}`,
      workflowRun?.workflow.databaseId,
      workflowRun?.event,
    ],
    order: run.databaseId,
    check: {
      id: run.databaseId,
      name: run.name,
      isOwn: app?.databaseId === appId,
      state: run.status === "COMPLETED" ? (STATES.get(run.conclusion) ?? "failure") : "pending",
      title: run.title ?? "",
      summary: run.summary ?? "",
      url: run.detailsUrl,
      isRequired: run.isRequired,
      isJob: runId !== null,
      run: runId === null ? null : { id: runId, isOver: status === "COMPLETED" },
      startedAt: run.startedAt,
    },
  };
}

function fromStatus(status: z.infer<typeof statusNode>): Candidate {
  return {
    source: ["status"],
    order: status.createdAt,
    check: {
      id: null,
      name: status.context,
      isOwn: false,
      state: STATES.get(status.state) ?? "failure",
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
