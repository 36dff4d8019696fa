/**
 * Tells this App's check suites from all others. GitHub may withhold a private App's name even from that App,
 * and anyone may copy a check's name and words, but nobody else can add a check to the App's suite.
 */

import { z } from "zod";
import { isOurCheckName } from "../../core/model/checks.ts";
import { type Context, REPO } from "../client/context.ts";
import type { CheckRunNode } from "./check-nodes.ts";

const suitesReply = z
  .object({ check_suites: z.array(z.object({ id: z.int() })) })
  .transform((reply) => reply.check_suites);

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
