import { z } from "zod";
import { parseCommands } from "../../core/commands/parse/parse.ts";
import type { Signal } from "../../core/ledger/events.ts";
import { numberOfTicket } from "../../core/ledger/names.ts";
import { isOwnBranch, taskOfBranch } from "../../core/model/branches.ts";
import { isOurLabel, isStartLabel } from "../../core/model/labels.ts";
import type { Priority } from "../../core/model/priority.ts";
import type { Identity } from "../../github/client/context.ts";
import type { RepositoryRef } from "../../github/github.ts";

export interface Delivery {
  /** This is GitHub's GUID, which a redelivery keeps. */
  readonly id: string;
  readonly event: string;
  readonly payload: unknown;
}

/** The tasks and pull requests that a delivery may concern. The core decides what it means, from a fresh snapshot. */
export interface WakeTargets {
  /** These issues and pull requests are always woken. */
  readonly numbers?: readonly number[];
  /** This number is woken only if it has a ledger or a task owns it, since anyone can open an issue or name a branch. */
  readonly ifKnown?: number | null;
  /** Wakes the pull requests that have this commit as their head, or as their merge group's. */
  readonly commit?: string;
  /** Skips the pull requests at `commit` that no task owns, since other apps' checks do not affect their verdicts. */
  readonly onlyOwnPulls?: boolean;
  /** Wakes the tasks that land on these branches. */
  readonly bases?: readonly string[];
  readonly everyActiveKey?: boolean;
  /** These are woken in case they have changed. Like `everyActiveKey`, that takes none out of the backlog. */
  readonly toRecheck?: readonly number[];
  /** Wakes one open pull request, which reads the config and wakes the others if it has changed. */
  readonly mayChangeConfig?: boolean;
  readonly signal?: Signal | undefined;
  /** The priority of the keys that `numbers`, `ifKnown` and `commit` name. The default is a task's. */
  readonly priority?: Priority;
}

export type Route =
  | { readonly kind: "wake"; readonly repository: RepositoryRef; readonly target: WakeTargets }
  /** A sweep that names no repository covers all those of the installation. */
  | {
      readonly kind: "sweep";
      readonly installationId: number;
      readonly repositories: readonly RepositoryRef[];
    };

const { object, string, int, array } = z;

const label = object({ name: string() });

const envelope = object({
  label: label.nullish(),
  action: string().optional(),
  sender: object({ login: string() }).nullish(),
  installation: object({ id: int() }),
  repository: object({
    id: int(),
    name: string(),
    owner: object({ login: string() }),
    default_branch: string(),
  }),
});

const comment = object({ node_id: string(), body: string().nullish() });

const issueEvent = object({
  issue: object({ number: int(), labels: array(label).nullish(), pull_request: object({}).nullish() }),
  comment: comment.optional(),
});

const pullEvent = object({
  pull_request: object({
    number: int(),
    head: object({ ref: string(), repo: object({ id: int() }).nullish() }),
  }),
  comment: comment.optional(),
});

const check = object({
  head_sha: string(),
  head_branch: string().nullish(),
  check_suite: object({ head_branch: string().nullish() }).nullish(),
  name: string().optional(),
  app: object({ id: int().nullish() }).nullish(),
  pull_requests: array(object({ number: int(), base: object({ repo: object({ id: int() }) }) })).nullish(),
});

const checkRunEvent = object({ check_run: check });
const checkSuiteEvent = object({ check_suite: check });
const statusEvent = object({ sha: string(), branches: array(object({ name: string() })).default([]) });
const pushEvent = object({ ref: string() });
const mergeGroupEvent = object({ merge_group: object({ head_sha: string(), head_ref: string() }) });
const workflowRunEvent = object({
  workflow_run: object({
    display_title: string().nullish(),
    head_sha: string().optional(),
    head_branch: string().nullish(),
  }),
});

const named = array(object({ id: int(), name: string(), full_name: string() })).nullish();
const installationEvent = object({
  action: string(),
  installation: object({ id: int() }),
  repositories: named,
  repositories_added: named,
});

interface Context extends Delivery, z.infer<typeof envelope> {
  readonly self: Identity;
  /** An echo is a delivery about the App's own write. The key that wrote has already read the result. */
  readonly isEcho: boolean;
}

const ROUTES: ReadonlyMap<string, (context: Context) => WakeTargets | null> = new Map([
  ["issues", ofIssue],
  ["issue_comment", ofIssue],
  ["pull_request", ofPull],
  ["pull_request_review", ofPull],
  ["pull_request_review_comment", ofPull],
  ["pull_request_review_thread", ofPull],
  ["check_run", (context) => ofCheck(context, checkRunEvent.parse(context.payload).check_run)],
  ["check_suite", (context) => ofCheck(context, checkSuiteEvent.parse(context.payload).check_suite)],
  ["status", ofStatus],
  ["merge_group", ofMergeGroup],
  ["push", ofPush],
  ["workflow_run", ofWorkflowRun],
]);

/** GitHub sends these to every App, so app.yml does not list them. */
const INSTALLATION_EVENTS = ["installation", "installation_repositories"];

/** Every event that `route` reads. */
export const ROUTED_EVENTS: readonly string[] = [...ROUTES.keys(), ...INSTALLATION_EVENTS];

/** After one of these, someone is waiting for a gate or an answer. */
const AWAITED_EVENTS = /^(?:issue|pull_request|merge_group)/;

/** No rule depends on these actions on issues and pull requests, so they wake nothing. */
const IDLE_ACTIONS: ReadonlySet<string | undefined> = new Set([
  "assigned",
  "unassigned",
  "milestoned",
  "demilestoned",
  "pinned",
  "unpinned",
  "typed",
  "untyped",
  "review_requested",
  "review_request_removed",
  "auto_merge_enabled",
  "auto_merge_disabled",
]);

/** Gives null for a delivery that concerns nobody. Throws a ZodError if the payload is not what GitHub sends. */
export function route(delivery: Delivery, self: Identity): Route | null {
  if (INSTALLATION_EVENTS.includes(delivery.event)) {
    return routeInstallation(installationEvent.parse(delivery.payload));
  }
  const targetsOf = ROUTES.get(delivery.event);
  if (!targetsOf) return null;
  const common = envelope.parse(delivery.payload);
  if (IDLE_ACTIONS.has(common.action)) return null;
  if (common.label && !isStartLabel(common.label.name) && !isOurLabel(common.label.name)) return null;
  // Spreading these into a new object would take a measurable share of each ack's time.
  const context = Object.assign(common, delivery, { self, isEcho: common.sender?.login === self.login });
  const target = targetsOf(context);
  if (!target) return null;
  const { id, name, owner } = common.repository;
  const repository = { id, name, owner: owner.login, installationId: common.installation.id };
  const isAwaited = !context.isEcho && (AWAITED_EVENTS.test(delivery.event) || target.signal !== undefined);
  return { kind: "wake", repository, target: isAwaited ? { ...target, priority: "person" } : target };
}

function routeInstallation(event: z.infer<typeof installationEvent>): Route | null {
  if (["deleted", "suspend", "removed"].includes(event.action)) return null;
  const installationId = event.installation.id;
  const repositories = (event.repositories_added ?? event.repositories ?? []).map(
    ({ id, name, full_name }) => ({
      id,
      name,
      owner: full_name.slice(0, full_name.indexOf("/")),
      installationId,
    }),
  );
  return { kind: "sweep", installationId, repositories };
}

function ofIssue(context: Context): WakeTargets | null {
  // An echo of `closed` still counts, because a merge by one key can close another key's issue.
  if (context.isEcho && context.action !== "closed") return null;
  const { issue, comment } = issueEvent.parse(context.payload);
  const labels = [...(issue.labels ?? []), ...(context.label ? [context.label] : [])];
  const mayMatter =
    issue.pull_request ||
    labels.some(({ name }) => isStartLabel(name)) ||
    parseCommands(comment?.body ?? "", { self: context.self.login }).length > 0;
  const signal = deletion(context, comment);
  return mayMatter ? { numbers: [issue.number], signal } : { ifKnown: issue.number, signal };
}

function ofPull(context: Context): WakeTargets | null {
  const { event, action, isEcho, repository } = context;
  // Some echoes are news: a head moves only a while after a push, and a merge can close or retarget others.
  if (isEcho && (event !== "pull_request" || action === "labeled" || action === "unlabeled")) return null;
  const { pull_request: pull, comment } = pullEvent.parse(context.payload);
  return {
    numbers: [pull.number],
    ifKnown: pull.head.repo?.id === repository.id ? taskOfBranch(pull.head.ref) : null,
    signal: deletion(context, comment),
  };
}

function deletion(
  { id, action, sender }: Context,
  deleted: z.infer<typeof comment> | undefined,
): Signal | undefined {
  if (action !== "deleted" || !deleted) return undefined;
  return { kind: "comment-deleted", id, commentId: deleted.node_id, by: sender?.login ?? "ghost" };
}

/** Tells our checks by their App, because the sender is also this App for any CI that its push set off. */
function ofCheck({ id, action, self, repository }: Context, run: z.infer<typeof check>): WakeTargets | null {
  const commit = run.head_sha;
  if (run.app?.id !== self.appId) {
    // The task is also found by its branch, since quick CI can finish before it has recorded its new head.
    const branch = action === "completed" ? (run.check_suite ?? run).head_branch : null;
    return { commit, onlyOwnPulls: true, ifKnown: taskOfBranch(branch ?? "") };
  }
  if (action !== "rerequested") return null;
  const pulls = (run.pull_requests ?? []).filter((pull) => pull.base.repo.id === repository.id);
  const signal = { kind: "rerun", id, sha: commit, check: run.name ?? null } as const;
  return { commit, numbers: pulls.map((pull) => pull.number), signal };
}

function ofStatus({ payload }: Context): WakeTargets {
  const { sha, branches } = statusEvent.parse(payload);
  const tasks = branches.map(({ name }) => taskOfBranch(name));
  return { commit: sha, onlyOwnPulls: true, ifKnown: tasks.find((task) => task !== null) ?? null };
}

function ofMergeGroup({ payload }: Context): WakeTargets {
  const group = mergeGroupEvent.parse(payload).merge_group;
  const pull = /\/pr-(\d+)-[0-9a-f]+$/.exec(group.head_ref)?.[1];
  return { commit: group.head_sha, numbers: pull ? [Number(pull)] : [] };
}

function ofPush({ payload, repository, isEcho }: Context): WakeTargets | null {
  const branch = /^refs\/heads\/(.+)$/.exec(pushEvent.parse(payload).ref)?.[1];
  if (branch === repository.default_branch) return { everyActiveKey: true, mayChangeConfig: true };
  if (branch === undefined) return null;
  // One task's merge into a base is news to the others that land there.
  if (!isOwnBranch(branch)) return { bases: [branch] };
  return isEcho ? null : { ifKnown: taskOfBranch(branch) };
}

/** A finished run is never treated as an echo, though its sender is the App that dispatched it. */
function ofWorkflowRun({ payload, action }: Context): WakeTargets | null {
  const run = workflowRunEvent.parse(payload).workflow_run;
  const ofTicket = numberOfTicket(run.display_title ?? "");
  // The start of a CI run is news, since it holds the gate before it has a job. That of a ticket's run is not.
  if (action !== "completed" && ofTicket !== null) return null;
  return {
    ifKnown: taskOfBranch(run.head_branch ?? "") ?? ofTicket,
    commit: run.head_sha,
    onlyOwnPulls: true,
  };
}
