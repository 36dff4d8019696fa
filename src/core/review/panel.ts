import { sheetAnsweredBy } from "../briefing/sheet.ts";
import { weakenedTests } from "../change/weakened-tests.ts";
import { gating, thresholdsOf } from "../gate/threshold.ts";
import { type JobName, jobName } from "../ledger/names.ts";
import type { Finding, Round, TicketRecord, Verification } from "../ledger/state.ts";
import * as say from "../messages/review.ts";
import type { DiffFile } from "../model/facts.ts";
import type { Criterion, Plan, Slice } from "../model/plan.ts";
import { REVIEW_AXES } from "../model/reports.ts";
import type { Pull } from "../model/snapshot.ts";
import { unneededLinesIn, type Untested } from "../model/untested.ts";
import { type Brief, type ChangeUnderReview, type ReviewAxis, type RoleFacts } from "../prompts/contexts.ts";
import { type AgentJob, type AgentOutput, capOfJob, runAgents } from "../runs/agent-job.ts";
import { historyOf } from "../runs/attempts.ts";
import { describeFindings, findingsInFull } from "../runs/brief.ts";
import type { JobProgress } from "../runs/job.ts";
import { keptFor } from "../runs/kept-reports.ts";
import { limitInTheWay } from "../runs/limits.ts";
import type { Progress } from "../turn/progress.ts";
import type { Turn } from "../turn/turn.ts";
import { auditorsOwn, screenshotsOf } from "./audit-evidence.ts";
import { diffForReviewers, diffSinceRound, digest, fingerprint, versionOf } from "./diff.ts";
import { AUDITOR, gapsIn, isSettledMatter, recordRound, type RoundInput } from "./outcome.ts";
import { epochOf, findingsToJudge, isOfKind, isThorough, roundsOn } from "./rounds.ts";

const MAX_OTHER_FINDINGS = 100;

type JudgingFacts = Omit<RoleFacts["reviewer"], "axes">;

/** What a round looks at. */
export interface ReviewSubject {
  readonly pull: Pull;
  /**
   * The commit to review. It is usually the head, but a `/review` is bound to the commit that it was asked
   * for.
   */
  readonly head: string;
  readonly findings: readonly Finding[];
  readonly plan: Plan | null;
  readonly slice: Slice | null;
  readonly verification: Readonly<Verification["commands"]>;
  /** Set if verification has yet to pass. Those runs are then the trial in the worker's own job, or the slices' own. */
  readonly isUnconfirmed?: true;
  readonly predatesTests?: true;
  readonly areFromSlices?: true;
  /** Whether a ticket was given only the slices' runs. */
  isEarly?(ticket: TicketRecord): boolean;
  readonly testersFiles?: readonly string[];
  readonly leftOut?: RoleFacts["reviewer"]["leftOut"];
  readonly concerns: readonly string[];
  /** Slices that a person dropped. */
  readonly dropped?: readonly string[];
  readonly reviewers: 1 | 3;
  untested?(): Untested | null;
  brief(paths: readonly string[]): Brief;
}

/** The reviewers of a round: one call for each axis, or one for all three. */
export function panelOf(reviewers: 1 | 3): { name: string; axes: readonly ReviewAxis[] }[] {
  if (reviewers === 1) return [{ name: "reviewer", axes: REVIEW_AXES }];
  return REVIEW_AXES.map((axis) => ({ name: axis, axes: [axis] }));
}

/** Runs the panel. With `criteria`, the audit is a further call of the same run, if that costs the review nothing. */
export function runReview(
  turn: Turn,
  subject: ReviewSubject,
  criteria: readonly Criterion[] | null = null,
): JobProgress {
  const input = prepareRound(turn, subject, "review");
  const facts = (ticket: TicketRecord): JudgingFacts => judgingFacts(turn, subject, input, ticket);
  const panel: AgentJob<"reviewer" | "auditor"> = {
    ...jobFor(turn, input),
    role: "reviewer",
    basis: digest([subject.reviewers, input.skipped]),
    isFork: subject.pull.isFork,
    activity: say.reviewing(subject.pull.number, input.number, subject.head),
    calls: panelOf(subject.reviewers).map(({ name, axes }) => ({
      name,
      facts: (ticket) => ({ ...facts(ticket), axes }),
    })),
    faultsIn: (opinion, ticket) =>
      gapsIn(opinion, ticket.findings, opinion.name === AUDITOR ? (criteria ?? []) : []),
    receive: ({ reports, ticket }) => recordRound(turn, input, ticket, reports, []),
  };
  if (!criteria) return runAgents(turn, panel);

  const shared: typeof panel = {
    ...panel,
    basis: digest([panel.basis, criteria]),
    calls: [
      ...panel.calls,
      {
        name: AUDITOR,
        role: "auditor",
        facts: (ticket) => ({ ...facts(ticket), ...auditorsOwn(turn, subject, criteria) }),
      },
    ],
    images: () => screenshotsOf(turn, subject, criteria).images,
    receive: ({ reports, ticket }) =>
      recordRound(turn, { ...input, hasAudit: true }, ticket, reports, criteria),
  };
  return runAgents(turn, mayShareRun(turn, subject, input, shared) ? shared : panel);
}

function mayShareRun(
  turn: Turn,
  subject: ReviewSubject,
  input: RoundInput,
  shared: AgentJob<"reviewer" | "auditor">,
): boolean {
  const open = turn.state.tickets.findLast(({ job, settled }) => job === shared.name && !settled);
  if (open) return open.basis === shared.basis;
  // A later round drops most findings on unchanged files, and a first audit must be heard on all of them.
  const wasAudited = roundsOn(turn.state, input.pull).some((round) => isOfKind(round, "audit"));
  if (input.changed !== null && !wasAudited) return false;
  // With no report kept, the panel is not paid for a second time to fail with the auditor.
  const hasFailed = historyOf(turn.state, shared.name).failures.length > 0;
  if (hasFailed && keptFor(turn, shared.name).length === 0) return false;
  // A finding that this round cannot clear means another commit, which would need another audit.
  const mustChange = gating(subject.findings, thresholdsOf(turn.config, "slices")).some(
    ({ id }) => !shared.findings?.includes(id),
  );
  return !mustChange && limitInTheWay(turn, shared.activity, capOfJob(turn, shared)) === null;
}

export function runAudit(turn: Turn, subject: ReviewSubject, criteria: readonly Criterion[]): Progress {
  const input = prepareRound(turn, subject, "audit");
  return runAgents(turn, {
    ...jobFor(turn, input),
    role: "auditor",
    activity: say.auditing(subject.pull.number),
    calls: [
      {
        name: AUDITOR,
        facts: (ticket) => ({
          ...judgingFacts(turn, subject, input, ticket),
          ...auditorsOwn(turn, subject, criteria),
        }),
      },
    ],
    images: () => screenshotsOf(turn, subject, criteria).images,
    receive: ({ reports, ticket }) =>
      recordRound(turn, { ...input, isEarly: subject.isEarly?.(ticket) ?? false }, ticket, reports, criteria),
  });
}

/** Has one agent review a small fix to `paths` on every axis, and audit the result if there are `criteria`. */
export function runFixReview(
  turn: Turn,
  subject: ReviewSubject,
  paths: readonly string[],
  criteria: readonly Criterion[] | null,
): Progress {
  const fix = { paths, standsFor: subject.reviewers };
  const input = { ...prepareRound(turn, subject, "review", fix), hasAudit: criteria !== null };
  const panel = jobFor(turn, input);
  // A whole panel that is already running has been paid for.
  if (turn.state.tickets.some(({ job, settled }) => job === panel.name && !settled))
    return runReview(turn, subject, criteria);

  const job = {
    ...panel,
    name: jobName.fixReview(panel.name),
    basis: digest([input.hasAudit, input.skipped]),
    activity: say.reviewingFix(subject.pull.number, subject.head),
    receive: ({ reports, ticket }: AgentOutput<"reviewer" | "auditor">) =>
      recordRound(turn, input, ticket, reports, criteria ?? []),
  };
  const facts = (ticket: TicketRecord): RoleFacts["reviewer"] => ({
    ...judgingFacts(turn, subject, input, ticket),
    axes: REVIEW_AXES,
  });
  if (!criteria) return runAgents(turn, { ...job, role: "reviewer", calls: [{ name: "reviewer", facts }] });
  return runAgents(turn, {
    ...job,
    role: "auditor",
    calls: [
      { name: AUDITOR, facts: (ticket) => ({ ...facts(ticket), ...auditorsOwn(turn, subject, criteria) }) },
    ],
    images: () => screenshotsOf(turn, subject, criteria).images,
  });
}

/** What an auditor is told of a change whose audit is no round, and so judges no finding and raises none. */
export function factsForAudit(turn: Turn, subject: ReviewSubject, ticket: TicketRecord): JudgingFacts {
  return judgingFacts(turn, subject, prepareRound(turn, subject, "audit"), ticket);
}

function prepareRound(
  turn: Turn,
  subject: ReviewSubject,
  kind: Round["kind"],
  fix?: RoundInput["fix"],
): RoundInput {
  const { pull, head, findings, concerns, reviewers } = subject;
  const diff = turn.facts.diff(pull.baseHead, head);
  const rounds = roundsOn(turn.state, pull.number);
  const earlier = rounds.filter((round) => round.kind === kind);
  // A small fix is read against any round. A whole panel goes back to the last of its own kind, and reads that fix too.
  const last = fix ? rounds.at(-1) : earlier.findLast(({ standsFor }) => standsFor === undefined);
  // A round that the config has outgrown settled nothing, so the next may raise whatever a first one could.
  const before = last && isThorough(last, reviewers, turn.config) ? last.files : undefined;
  const versionsBefore = new Map(before);
  const paths = new Set(diff.files.map(({ path }) => path));
  const changed = [
    ...diff.files.filter((file) => versionsBefore.get(file.path) !== versionOf(file)).map(({ path }) => path),
    ...[...versionsBefore.keys()].filter((path) => !paths.has(path)),
  ];
  // Patches are shown for as long as there is room, and a fix's must be among them.
  const isFixed = ({ path }: DiffFile): number => Number(fix?.paths.includes(path) ?? false);
  const fixedFirst = diff.files.toSorted((a, b) => isFixed(b) - isFixed(a));
  return {
    kind,
    number: earlier.length + 1,
    pull: pull.number,
    head,
    diff,
    ...diffForReviewers({ ...diff, files: fixedFirst }, head, turn.config),
    ...(fix && { fix }),
    fingerprint: fingerprint(diff, head),
    epoch: epochOf(turn.state, pull.number, findings),
    changed: before ? changed : null,
    lastHead: last?.head,
    findings,
    concerns,
  };
}

function jobFor(turn: Turn, input: RoundInput): { name: JobName; head: string; findings: string[] } {
  const { kind, pull, epoch, head, fingerprint: content } = input;
  const hasCodeChanged = roundsOn(turn.state, pull).at(-1)?.fingerprint !== content;
  return {
    name: jobName.round(kind, pull, epoch, head, content),
    head,
    findings: findingsToJudge(input.findings, hasCodeChanged).map(({ id }) => id),
  };
}

function changeSinceLastRound(turn: Turn, input: RoundInput): ChangeUnderReview | null {
  const { diff, head, lastHead, changed, change } = input;
  // After a force-push GitHub may no longer have that commit, and could compare it only by a common ancestor.
  if (!changed?.length || !lastHead || lastHead === head || !diff.commits.some(({ sha }) => sha === lastHead))
    return null;
  return diffSinceRound(turn.facts.diff(lastHead, head), changed, change, turn.config);
}

function judgingFacts(
  turn: Turn,
  subject: ReviewSubject,
  input: RoundInput,
  ticket: TicketRecord,
): JudgingFacts {
  const others = subject.findings.filter(
    (finding) => !ticket.findings.includes(finding.id) && isSettledMatter(finding),
  );
  return {
    ...subject.brief(input.change.files.map(({ path }) => path)),
    plan: subject.plan,
    slice: subject.slice,
    change: input.change,
    round: input.number,
    changedSinceLastRound: input.changed,
    changeSinceLastRound: changeSinceLastRound(turn, input),
    openFindings: findingsInFull(turn, ticket.findings),
    sheet: sheetAnsweredBy(turn, ticket.findings),
    otherFindings: describeFindings(
      turn,
      others.slice(-MAX_OTHER_FINDINGS).map(({ id }) => id),
    ).map(({ severity, title }) => ({ severity, title })),
    verification: subject.verification,
    ...(subject.isUnconfirmed && { isUnconfirmed: true }),
    ...(subject.predatesTests && { predatesTests: true }),
    ...(subject.areFromSlices && { areFromSlices: true }),
    weakenedTests: weakenedTests(input.diff.files),
    unneededLines: unneededLinesIn(subject.untested?.()),
    dropped: subject.dropped ?? [],
    concerns: subject.concerns,
    leftOut: subject.leftOut ?? [],
    ...(subject.testersFiles?.length && { testersFiles: subject.testersFiles }),
  };
}
