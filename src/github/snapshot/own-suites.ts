/**
 * Tells this App's check suites from all others. GitHub may withhold a private App's name even from that App,
 * and anyone may copy a check's name and words, but nobody else can add a check to the App's suite.
 */

import { z } from "zod";
import { isOurCheckName } from "../../core/model/checks.ts";
import type { Check } from "../../core/model/snapshot.ts";
import { type Context, REPO, timestamp } from "../client/context.ts";
import { type CheckRunNode, outcomeOf } from "./check-nodes.ts";

const suitesReply = z
  .object({ check_suites: z.array(z.object({ id: z.int() })) })
  .transform((reply) => reply.check_suites);

const checkRun = z.object({
  id: z.int(),
  name: z.string(),
  status: z.string().toUpperCase(),
  conclusion: z.string().toUpperCase().nullable(),
  details_url: z.string().nullable(),
  started_at: timestamp.nullable(),
  output: z.object({ title: z.string().nullable(), summary: z.string().nullable() }),
});

const checksReply = z.object({ check_runs: z.array(checkRun) }).transform((reply) => reply.check_runs);

export function rememberOwnSuite({ caches, id }: Context, suite: number): void {
  caches.ownSuites.set(`${id} ${suite}`, true);
}

/** Gives a test of whether a check on this commit is the App's. It asks GitHub only about suites that are in doubt. */
export async function recogniseOwnChecks(
  context: Context,
  commit: string,
  checks: readonly CheckRunNode[],
): Promise<(check: CheckRunNode) => boolean> {
  const { api, at, caches, id } = context;
  const { appId } = await context.identity();
  const isOwn = ({ checkSuite: { app, databaseId } }: CheckRunNode): boolean =>
    app?.databaseId === appId || caches.ownSuites.get(`${id} ${databaseId}`) === true;
  const mayBeOwn = ({ name, checkSuite }: CheckRunNode): boolean =>
    isOurCheckName(name) && !checkSuite.app?.databaseId && !checkSuite.workflowRun;

  if (checks.some((check) => mayBeOwn(check) && !isOwn(check))) {
    const params = { ...at, commit, app_id: appId };
    const suites = await api.list(suitesReply, `${REPO}/commits/{commit}/check-suites`, params);
    for (const suite of suites) rememberOwnSuite(context, suite.id);
  }
  return isOwn;
}

/** The App's checks on a commit, by REST, whose list has no null items. */
export async function readOwnChecks(context: Context, commit: string): Promise<(Check & { id: number })[]> {
  const params = { ...context.at, commit, app_id: (await context.identity()).appId };
  const runs = await context.api.list(checksReply, `${REPO}/commits/{commit}/check-runs`, params);
  return runs.map((run) => ({
    id: run.id,
    name: run.name,
    source: "own",
    isOwn: true,
    ...outcomeOf(run),
    title: run.output.title ?? "",
    summary: run.output.summary ?? "",
    url: run.details_url,
    isRequired: false,
    isJob: false,
    run: null,
    startedAt: run.started_at,
  }));
}
