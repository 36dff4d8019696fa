/** Check runs, their suites, and commit statuses. */

import { invalid, limitLength, Refusal } from "../refusal.ts";
import { checkRunJson, statusJson, suiteJson, suiteProgress } from "../render/checks.ts";
import { branchJson, commitJson } from "../render/commits.ts";
import { branchesOf } from "../state/lookup.ts";
import type { Account, App, CheckRun, CheckSuite, Repository, Status } from "../state/model.ts";
import { asStored, remember, toTimestamp } from "../state/world.ts";
import { announce } from "./announce.ts";

const MAX_OUTPUT = 65_535;
const MAX_RUNS_PER_NAME = 1000;

export interface CheckUpdate {
  readonly name?: string;
  readonly status?: CheckRun["status"];
  readonly conclusion?: string;
  readonly started_at?: string;
  readonly completed_at?: string;
  readonly external_id?: string;
  readonly details_url?: string;
  readonly output?: { title: string; summary: string; text?: string; annotations?: readonly unknown[] };
}

function checkCommit(repo: Repository, sha: string): void {
  if (repo.objects.typeOf(sha) !== "commit") throw new Refusal(422, `No commit found for SHA: ${sha}`);
}

export function newSuite(repo: Repository, app: App, sha: string): CheckSuite {
  checkCommit(repo, sha);
  const suite = remember(repo.world, { ...repo.world.identify("CheckSuite"), repo, app, sha, runs: [] });
  repo.suites.push(suite);
  return suite;
}

export function suiteFor(repo: Repository, app: App, sha: string): CheckSuite {
  return repo.suites.findLast((suite) => suite.app === app && suite.sha === sha) ?? newSuite(repo, app, sha);
}

function announceRun(run: CheckRun, sender: Account, action: string, onlyFor?: App): void {
  const shown = { ...checkRunJson(run), check_suite: suiteJson(run.suite) };
  announce(run.repo, sender, "check_run", { action, check_run: shown }, onlyFor);
}

function announceCompletion(run: CheckRun): void {
  announceRun(run, run.suite.app.bot, "completed");
  announceIfCompleted(run.suite);
}

export function announceIfCompleted(suite: CheckSuite): void {
  if (suiteProgress(suite).status !== "completed") return;
  announce(suite.repo, suite.app.bot, "check_suite", { action: "completed", check_suite: suiteJson(suite) });
}

function apply(run: CheckRun, update: CheckUpdate): void {
  const { output, conclusion } = update;
  if (!conclusion && !run.conclusion && (update.status === "completed" || update.completed_at)) {
    throw invalid("CheckRun", "conclusion", "missing_field");
  }
  if (output) {
    if (Buffer.byteLength(output.summary) > MAX_OUTPUT) {
      throw invalid("CheckRun", "summary", "custom", `summary exceeds a maximum bytesize of ${MAX_OUTPUT}`);
    }
    const text = Buffer.from(limitLength("CheckRun", "text", output.text ?? "", MAX_OUTPUT));
    run.output = {
      title: asStored(run.repo.world, output.title),
      summary: asStored(run.repo.world, output.summary),
      text: text.toString("utf8", 0, MAX_OUTPUT) || null,
    };
    run.annotationCount += output.annotations?.length ?? 0;
  }
  run.name = update.name ?? run.name;
  run.externalId = update.external_id ?? run.externalId;
  run.detailsUrl = update.details_url ?? run.detailsUrl;
  if (update.started_at) run.startedAt = toTimestamp(new Date(update.started_at));
  // A completed run keeps its status and conclusion, and the caller is not told.
  if (run.status === "completed") return;
  run.status = conclusion ? "completed" : (update.status ?? run.status);
  if (!conclusion) return;
  run.conclusion = conclusion;
  run.completedAt = toTimestamp(new Date(update.completed_at ?? run.repo.world.now()));
}

export function createCheckRun(suite: CheckSuite, name: string, update: CheckUpdate): CheckRun {
  const { repo } = suite;
  const run: CheckRun = {
    ...repo.world.identify("CheckRun"),
    repo,
    suite,
    name,
    status: "queued",
    conclusion: null,
    startedAt: repo.world.timestamp(),
    completedAt: null,
    externalId: "",
    detailsUrl: null,
    output: null,
    annotationCount: 0,
  };
  apply(run, update);
  suite.runs.push(remember(repo.world, run));
  const surplus = suite.runs.filter((other) => other.name === name).at(-MAX_RUNS_PER_NAME - 1);
  if (surplus) {
    suite.runs.splice(suite.runs.indexOf(surplus), 1);
    repo.world.nodes.delete(surplus.nodeId);
  }
  announceRun(run, suite.app.bot, "created");
  if (run.status === "completed") announceCompletion(run);
  return run;
}

export function updateCheckRun(run: CheckRun, update: CheckUpdate): void {
  const before = run.status;
  apply(run, update);
  if (run.status === "completed" && before !== "completed") announceCompletion(run);
}

/** Asks the App that owns the check to run it again. The check itself stays as it was. */
export function rerequest(subject: CheckRun | CheckSuite, sender: Account): void {
  if (subject.kind === "CheckRun") {
    announceRun(subject, sender, "rerequested", subject.suite.app);
  } else {
    const details = { action: "rerequested", check_suite: suiteJson(subject) };
    announce(subject.repo, sender, "check_suite", details, subject.app);
  }
}

export function createStatus(
  details: Pick<Status, "repo" | "sha" | "creator" | "context" | "state" | "description" | "targetUrl">,
): Status {
  const { repo, sha, creator } = details;
  checkCommit(repo, sha);
  limitLength("Status", "description", details.description ?? "", 140);
  const status = remember(repo.world, { ...repo.world.identify("Status"), ...details });
  repo.statuses.push(status);
  const branches = branchesOf(repo).filter((branch) => branch.sha === sha);
  announce(repo, creator, "status", {
    ...statusJson(status),
    sha,
    name: repo.fullName,
    commit: commitJson(repo, sha),
    branches: branches.map((branch) => branchJson(repo, branch)),
  });
  return status;
}
