/** Check runs, suites and statuses. */

import { found, notAccessible } from "../refusal.ts";
import { eventOf, runPage } from "../render/actions.ts";
import { checkRunPage, suiteProgress, suiteUpdatedAt } from "../render/checks.ts";
import { pullsOf } from "../state/lookup.ts";
import {
  answers,
  checkRunsOn,
  latestRuns,
  latestStatuses,
  outcomeOf,
  reportsOn,
  requiredChecksOf,
  worstOutcome,
} from "../state/merge-rules.ts";
import type { CheckRun, CheckSuite, Repository, Status } from "../state/model.ts";
import { listed } from "../state/world.ts";
import { connection, identityView, itemView, type Paging, records, type Scene, type View } from "./view.ts";

const STATES = { passed: "SUCCESS", pending: "PENDING", failed: "FAILURE" };

function isRequired(
  report: CheckRun | Status,
  args: { pullRequestNumber?: number; pullRequestId?: string },
): boolean {
  const { pullRequestNumber, pullRequestId } = args;
  const pull = found(
    pullsOf(report.repo).find(
      ({ number, nodeId }) => number === pullRequestNumber || nodeId === pullRequestId,
    ),
    "A pull request ID or pull request number is required.",
  );
  return requiredChecksOf(report.repo, pull.baseRef).some((required) => answers(report, required));
}

export function rollupView(scene: Scene, repo: Repository, sha: string): View | null {
  if (reportsOn(repo, sha).length === 0) return null;
  // Lists lag, so a replaced check run is still shown until its successor appears.
  const runs = latestRuns(listed(scene.world, checkRunsOn(repo, sha)));
  const reports = [...runs, ...listed(scene.world, latestStatuses(repo, sha))];
  return {
    state: STATES[worstOutcome(reportsOn(repo, sha).map(outcomeOf))],
    commit: () => scene.show({ kind: "GitObject", repo, name: sha }),
    contexts: (args: Paging) => connection(reports, args, (report) => itemView(scene, report)),
  };
}

export function suitesView(scene: Scene, repo: Repository, sha: string, args: Paging): View {
  const suites = repo.suites.filter((suite) => suite.sha === sha);
  return records(scene, suites, args);
}

export function checkRunView(scene: Scene, run: CheckRun): View {
  return {
    ...identityView(run),
    __typename: "CheckRun",
    name: run.name,
    status: run.status.toUpperCase(),
    conclusion: run.conclusion?.toUpperCase(),
    title: run.output?.title,
    summary: run.output?.summary,
    text: run.output?.text,
    externalId: run.externalId,
    startedAt: run.startedAt,
    completedAt: run.completedAt,
    detailsUrl: run.detailsUrl ?? checkRunPage(run),
    url: checkRunPage(run),
    permalink: checkRunPage(run),
    checkSuite: () => scene.show(run.suite),
    isRequired: (args: object) => isRequired(run, args),
  };
}

export function suiteView(scene: Scene, suite: CheckSuite): View {
  const { status, conclusion } = suiteProgress(suite);
  const { app, repo } = suite;
  const run = repo.runs.find((candidate) => candidate.suite === suite);
  // Any App but GitHub's own may be private, and then no other App may see it.
  const { caller } = scene;
  const isHidden =
    caller.kind === "integration" &&
    app.slug !== "github-actions" &&
    (scene.world.answers.ownAppIsHidden || caller.account.login !== `${app.slug}[bot]`);
  return {
    ...identityView(suite),
    __typename: "CheckSuite",
    status: status.toUpperCase(),
    conclusion: conclusion?.toUpperCase(),
    updatedAt: suiteUpdatedAt(suite),
    app: () => {
      if (isHidden) throw notAccessible();
      return { id: `A_${app.id}`, databaseId: app.id, slug: app.slug, name: app.slug };
    },
    commit: () => scene.show({ kind: "GitObject", repo, name: suite.sha }),
    workflowRun: run && {
      id: run.nodeId,
      databaseId: run.id,
      event: eventOf(run),
      url: runPage(run),
      workflow: { databaseId: run.workflow.id, name: run.workflow.name },
    },
  };
}

export function statusView(scene: Scene, status: Status): View {
  return {
    ...identityView(status),
    __typename: "StatusContext",
    context: status.context,
    state: status.state.toUpperCase(),
    description: status.description,
    targetUrl: status.targetUrl,
    creator: () => scene.show(status.creator),
    isRequired: (args: object) => isRequired(status, args),
  };
}
