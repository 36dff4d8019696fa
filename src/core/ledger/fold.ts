import type { Plan, Slice } from "../model/plan.ts";
import type { Entry, LedgerEvent } from "./events.ts";
import { isInquiryJob, jobName, seenId, writeName } from "./names.ts";
import {
  type AcceptanceTest,
  type LaneRecord,
  laneRecordOf,
  type SliceRecord,
  type Stamp,
  type State,
  type TicketRecord,
} from "./state.ts";
import { applyWriteEvent } from "./writes.ts";

export function fold(ledger: readonly Entry[]): State {
  const state: State = {
    seq: 0,
    writes: new Map(),
    outbox: [],
    posts: [],
    seen: new Set(),
    commanders: new Set(),
    exchanges: new Map(),
    inquiries: new Map(),
    deletions: new Map(),
    reruns: [],
    waits: new Map(),
    retries: [],
    roundBudget: null,
    usdBudget: null,
    raisedSize: null,
    tickets: [],
    learning: null,
    keptReports: new Map(),
    findings: new Map(),
    resolutions: new Map(),
    commentCommits: new Map(),
    reviewRequests: [],
    rounds: [],
    pullFixes: [],
    unseenCommits: new Map(),
    heads: new Map(),
    requiredChecks: [],
    proofs: new Map(),
    sheetRequests: new Map(),
    task: null,
    stop: null,
    isFinished: false,
    issueSeen: null,
    restores: [],
    status: null,
    way: null,
    isPromoted: false,
    requestUpdates: 0,
    scoutQuestions: null,
    research: null,
    interview: null,
    noChange: null,
    planInputs: 0,
    replanReasons: [],
    adoptions: 0,
    generation: 0,
    base: null,
    baseMoves: 0,
    renamedBases: new Map(),
    baseVerification: null,
    earlyVerification: null,
    slices: new Map(),
    landing: nothingGiven(),
    lessons: null,
    lessonCount: 0,
    isGivenUp: false,
    subIssueEdits: [],
    linksRead: null,
    movedTests: new Map(),
    plans: [],
    adopted: null,
    works: [],
    acceptanceTests: [],
    forgoneTests: new Map(),
    failedCapsules: [],
    verifications: [],
    writeUp: null,
    formerLandings: [],
    offers: [],
    tamperings: new Map(),
    requestedFixes: [],
    provenFixes: [],
    deferrals: [],
    queuedByPeople: new Map(),
    leftQueueAt: new Map(),
    rerunsRequested: new Map(),
    merges: new Map(),
  };
  for (const entry of ledger) applyEvent(state, entry);
  return state;
}

export function applyEvent(state: State, { seq, at, event }: Entry): void {
  state.seq = seq;
  // Each event has one reducer, and TypeScript cannot pair a union's members with a table's.
  (REDUCERS[event.type] as Reducer<LedgerEvent>)(state, event, { seq, at });
}

type Reducer<Event> = (state: State, event: Event, stamp: Stamp) => unknown;

const REDUCERS: { readonly [Event in LedgerEvent as Event["type"]]: Reducer<Event> } = {
  "write.queued": (state, event, stamp) => state.outbox.push(stamped(event, stamp)),
  "write.intended": foldWrite,
  "write.missed": foldWrite,
  "write.done": foldWrite,
  "write.refused": foldWrite,
  "write.circumstances-seen": foldWrite,
  "signal.seen": (state, { signal }, stamp) => {
    state.seen.add(signal.id);
    if (signal.kind === "rerun") state.reruns.push(stamped(signal, stamp));
    else state.deletions.set(signal.commentId, signal.by);
  },

  "comment.handled": (state, { commentId, by, isExchange }) => {
    state.seen.add(commentId);
    state.commanders.add(by);
    if (isExchange) state.exchanges.set(by, (state.exchanges.get(by) ?? 0) + 1);
  },
  "inquiry.opened": (state, event, stamp) =>
    state.inquiries.set(event.commentId, { ...event, ...stamp, report: null, isClosed: false }),
  "inquiry.answered": (state, { commentId, report }) => change(state.inquiries.get(commentId), { report }),
  "inquiry.closed": (state, { commentId }) => change(state.inquiries.get(commentId), { isClosed: true }),
  "posts.noted": (state, event) => state.posts.push(event),
  "item.seen": (state, { id }) => state.seen.add(id),
  "wait.started": (state, { occasion }, { at }) => state.waits.set(occasion, at),
  "wait.ended": (state, { occasion }) => state.waits.delete(occasion),
  "retry.requested": (state, event, stamp) => state.retries.push(stamped(event, stamp)),
  "budget.rounds-set": (state, event, stamp) => change(state, { roundBudget: stamped(event, stamp) }),
  "budget.usd-set": (state, { usd }) => change(state, { usdBudget: usd }),
  "size.set": (state, { lines, restartsPlan }) => {
    state.raisedSize = lines;
    if (restartsPlan) tellPlanning(state, {});
  },

  "ticket.issued": (state, event, stamp) => {
    state.tickets.push(stamped(event, stamp));
    if (!isInquiryJob(event.job)) state.exchanges.clear();
  },
  "ticket.briefed": (state, briefing) => change(ticketOf(state, briefing), { briefing }),
  "ticket.panel-set": (state, panel) => change(ticketOf(state, panel), { panel }),
  "reports.kept": (state, { job, reports }) => state.keptReports.set(job, reports),
  "ticket.images-dropped": (state, event) => change(ticketOf(state, event), { droppedImages: true }),
  "ticket.rebased": (state, event) => change(ticketOf(state, event), { rebasedOn: event.onto }),
  "ticket.hosts-refused": (state, event) => change(ticketOf(state, event), { refusals: event.refusals }),
  "hosts.learned": (state, { learning }, stamp) => change(state, { learning: stamped(learning, stamp) }),
  "hosts.recalled": (state, { learning }, stamp) => change(state, { learning: stamped(learning, stamp) }),
  "ticket.settled": (state, event, stamp) =>
    change(ticketOf(state, event), { settled: stamped(event, stamp) }),

  "finding.raised": (state, { finding }, stamp) =>
    state.findings.set(finding.id, { ...finding, ...stamp, cleared: null, answers: [], upheld: null }),
  "finding.reworded": (state, { id, title, visibleTitle, detail }, stamp) =>
    change(state.findings.get(id), { title, visibleTitle, detail, reworded: stamp }),
  "finding.threaded": (state, { id, threadId, url }) => change(state.findings.get(id), { threadId, url }),
  "finding.linked": (state, { id, url }) => change(state.findings.get(id), { url }),
  "finding.stated": (state, { id, statement, isRepeat }, stamp) => {
    const finding = state.findings.get(id);
    const isReworded = statement.title !== (finding?.statement ?? finding)?.title;
    change(finding, {
      statement,
      ...(isRepeat && { repeated: stamp }),
      ...(isReworded && { reworded: stamp }),
    });
  },
  "comment.commit-noted": (state, event) => state.commentCommits.set(event.commentId, event),
  "finding.answered": (state, { id, answer }) => {
    const finding = state.findings.get(id);
    change(finding, { answers: [...(finding?.answers ?? []), answer], upheld: null });
  },
  "finding.upheld": (state, { id, reason }) => change(state.findings.get(id), { upheld: reason }),
  "finding.cleared": (state, { id, clearance }) => change(state.findings.get(id), { cleared: clearance }),
  "finding.fix-noted": (state, event, stamp) =>
    change(state.findings.get(event.id), { fix: stamped(event, stamp) }),
  "finding.reopened": (state, { id, isUndone }, stamp) =>
    change(state.findings.get(id), {
      cleared: null,
      fix: undefined,
      reopened: stamp,
      ...(isUndone && { undone: stamp }),
    }),
  "thread.resolved": (state, { threadId, by }, stamp) => state.resolutions.set(threadId, { by, ...stamp }),
  "thread.reopened": (state, { threadId }) => state.resolutions.delete(threadId),

  "review.requested": (state, event, stamp) =>
    state.reviewRequests.push({ ...event, ...stamp, isWithdrawn: false }),
  "review.withdrawn": (state, { pull }) =>
    change(
      state.reviewRequests.findLast((request) => request.pull === pull),
      { isWithdrawn: true },
    ),
  "round.finished": (state, { round }, stamp) => state.rounds.push(stamped(round, stamp)),

  "pull-fix.requested": (state, event, stamp) => {
    const taken = event.resumes ? (state.pullFixes.at(-1)?.drafts ?? []) : [];
    state.pullFixes.push({ ...event, ...stamp, drafts: [...taken], patch: null, outcome: null });
  },
  "pull-fix.drafted": (state, event, stamp) => {
    const { drafts } = state.pullFixes.at(-1) ?? {};
    const verification = drafts?.findLast(({ commit }) => commit === event.commit)?.verification ?? null;
    drafts?.push({ ...event, ...stamp, verification, review: null });
  },
  "pull-fix.verified": (state, { verification }, stamp) =>
    change(state.pullFixes.at(-1)?.drafts.at(-1), { verification: stamped(verification, stamp) }),
  "pull-fix.reviewed": (state, review) => change(state.pullFixes.at(-1)?.drafts.at(-1), { review }),
  "pull-fix.patched": (state, patch) => change(state.pullFixes.at(-1), { patch }),
  "pull-fix.ended": (state, { outcome }) => change(state.pullFixes.at(-1), { outcome }),
  "commit.held": (state, event, stamp) => {
    state.unseenCommits.set(event.commit, stamped(event, stamp));
    state.seen.add(seenId.heldCommit(event.commit));
  },
  "commit.released": (state, { commit }) => state.unseenCommits.delete(commit),
  "head.seen": ({ heads }, event, stamp) =>
    heads.set(event.pull, { ...event, ...stamp, isFirst: !heads.has(event.pull) }),
  "check.required": (state, event) => state.requiredChecks.push(event),
  "proof.started": (state, event, stamp) =>
    state.proofs.set(event.pull, { ...event, ...stamp, run: null, control: null, abandoned: null }),
  "proof.ran": (state, { pull, outcome }) => change(state.proofs.get(pull), { run: outcome }),
  "proof.controlled": (state, { pull, outcome }) => change(state.proofs.get(pull), { control: outcome }),
  "proof.abandoned": (state, event) => change(state.proofs.get(event.pull), { abandoned: event }),
  "sheet.requested": (state, event, stamp) =>
    state.sheetRequests.set(event.pull, { ...event, ...stamp, verified: null, audit: null, closed: null }),
  "sheet.verified": (state, event) => change(state.sheetRequests.get(event.pull), { verified: event }),
  "sheet.audited": (state, { pull, audit }) => change(state.sheetRequests.get(pull), { audit }),
  "sheet.closed": (state, { pull, how }) => change(state.sheetRequests.get(pull), { closed: how }),

  "task.started": (state, event, stamp) => change(state, { task: stamped(event, stamp) }),
  "task.stopped": (state, event, stamp) => change(state, { stop: stamped(event, stamp) }),
  "task.resumed": (state) => change(state, { stop: null }),
  "task.finished": (state) => change(state, { isFinished: true }),
  "task.issue-seen": (state, event, stamp) => change(state, { issueSeen: stamped(event, stamp) }),
  "restore.noticed": (state, { markers }, stamp) => {
    state.restores.push(stamp);
    for (const marker of markers) state.seen.add(marker);
  },
  "status.changed": (state, event, stamp) => change(state, { status: stamped(event, stamp) }),
  "scouts.requested": (state, { questions }) =>
    change(state, { scoutQuestions: questions, planInputs: state.planInputs + 1 }),
  "scouts.reported": (state, { research }) => change(state, { research, scoutQuestions: null }),
  "way.chosen": (state, { isLight, reason }) => change(state, { way: { isLight, reason } }),
  "task.promoted": (state, { reason }) =>
    tellPlanning(state, { isPromoted: true, way: reason ? { isLight: false, reason } : null }),
  "request.updated": (state, { title, body }) => {
    state.task &&= { ...state.task, title, body };
    tellPlanning(state, { requestUpdates: state.requestUpdates + 1, research: null });
  },
  "questions.asked": (state, { questions }) => change(state, { interview: { questions, answer: null } }),
  "questions.answered": (state, answer) => {
    change(state.interview ?? undefined, { answer });
    // The draft already assumes the recommended options.
    if (answer.text !== "") tellPlanning(state, answer.depth ? { research: null } : {});
  },
  "no-change.found": (state, event, stamp) =>
    change(state, {
      noChange: { ...event, ...stamp, isAnswered: false, count: (state.noChange?.count ?? 0) + 1 },
    }),
  "no-change.answered": (state) => tellPlanning(state, {}),
  "plan.drafted": (state, { plan, patch }) => {
    state.plans.push({
      plan,
      patch,
      objections: null,
      isUnread: false,
      inputs: state.planInputs,
      returns: [],
      isOutdated: false,
    });
    state.noChange = null;
  },
  "plan.reviewed": (state, { objections, votes }) => change(state.plans.at(-1), { objections, votes }),
  "plan.review-skipped": (state) => change(state.plans.at(-1), { objections: [], isUnread: true }),
  "plan.returned": (state, event) => {
    state.plans.at(-1)?.returns.push(event);
    answerOffer(state, null, event.by);
    tellPlanning(state, {});
  },
  "replan.requested": (state, { reason, by }) => {
    if (by) answerOffer(state, null, by);
    // A new plan after every slice was closed rejects the attempt, not the request, so the work may be
    // planned again.
    const records = [...state.slices.values()];
    if (records.every(({ dropped }) => dropped))
      for (const record of records) record.dropped = { ...record.dropped, slice: record.slice.id, by: null };
    tellPlanning(state, { replanReasons: [...state.replanReasons, reason] });
  },
  "plan.adopted": (state, event, stamp) => {
    const plan = state.plans.at(-1)?.plan;
    if (!plan) throw new Error("The ledger adopts a plan that it never recorded.");
    for (const test of state.acceptanceTests)
      test.isOutdated ||= termsOf(plan, test.criterion) !== termsOf(state.adopted?.plan, test.criterion);
    state.forgoneTests.clear();
    change(state, {
      adopted: { ...event, ...stamp, plan },
      adoptions: state.adoptions + 1,
      replanReasons: [],
      writeUp: null,
    });
    for (const slice of plan.slices) addSlice(state, slice, { fix: null, isLone: event.isLone });
  },
  "base.chosen": (state, base, stamp) => {
    change(state, { base: stamped(base, stamp) });
    if (!base.isMove) return;
    // A task's branch that was cut from the old base is abandoned.
    if (state.writes.has(writeName.taskBranch(state.generation))) state.generation++;
    tellPlanning(state, { baseMoves: state.baseMoves + 1, research: null, baseVerification: null });
  },
  "base.renamed": (state, { from, to }) => {
    const { base, adopted, renamedBases } = state;
    if (base?.branch === from) state.base = { ...base, branch: to };
    if (adopted?.defaultBranch === from) state.adopted = { ...adopted, defaultBranch: to };
    for (const [former, name] of renamedBases) if (name === from) renamedBases.set(former, to);
    renamedBases.set(from, to);
  },
  "base.verified": (state, { verification }, stamp) =>
    change(state, { baseVerification: stamped(verification, stamp) }),
  "base.verified-early": (state, event) => change(state, { earlyVerification: event }),
  "fix-slice.added": (state, event, stamp) => {
    addSlice(state, event.slice, { fix: stamped(event, stamp), isLone: false });
    const ticket = state.tickets.findLast(({ id }) => id === event.ticket);
    if (ticket) ticket.job = jobName.work({ lane: event.slice.id, purpose: "build" }, null);
  },
  "closing.noticed": (state, { slice, isClosed }, { at }) =>
    change(state.slices.get(slice), { closedAt: isClosed ? at : null }),
  "slice.dropped": (state, dropped) => {
    const record = state.slices.get(dropped.slice);
    change(record, { dropped });
    if (record?.isLone) state.generation++;
    if (dropped.wasLost) state.writeUp = null;
  },
  "landing.replaced": (state, { pull }) => state.formerLandings.push(pull),
  "scope.granted": (state, { slice: id, paths }, { seq }) => {
    laneRecordOf(state, id).granted.push(...paths);
    laneRecordOf(state, id).lastGrant = seq;
    const record = state.slices.get(id);
    if (record) record.slice = { ...record.slice, scope: [...record.slice.scope, ...paths] };
  },
  "scope.named": (state, { slice, paths }) => laneRecordOf(state, slice).named.push(...paths),
  "context.requested": (state, { slice, question }) => change(laneRecordOf(state, slice), { question }),
  "context.supplied": (state, { slice, research }) => {
    laneRecordOf(state, slice).question = null;
    laneRecordOf(state, slice).research.push(research);
  },
  "capsule.left": (state, { slice, text }) => state.failedCapsules.push({ slice, text }),
  "work.held": (state, event) =>
    change(ticketOf(state, { id: event.ticket }), { held: { ...event, planInputs: state.planInputs } }),
  "work.finished": (state, event, stamp) => {
    state.works.push(stamped(event, stamp));
    for (const { test, evidence } of event.disputes ?? [])
      testOf(state, { test })?.disputes.push({ lane: event.slice, evidence, ...stamp });
  },
  "test.written": (state, event, stamp) =>
    state.acceptanceTests.push({
      ...stamped(event, stamp),
      failsOnBase: false,
      lanes: new Map(),
      disputes: [],
      upheld: null,
      withdrawn: null,
      isOutdated: false,
    }),
  "test.forgone": (state, { criterion, reason }) => state.forgoneTests.set(criterion, reason),
  "test.failed-on-base": (state, event) => change(testOf(state, event), { failsOnBase: true }),
  "test.joined": (state, event, { seq }) => testOf(state, event)?.lanes.set(event.lane, seq),
  "test.upheld": (state, event) => change(testOf(state, event), { upheld: event.reason }),
  "test.withdrawn": (state, event) => change(testOf(state, event), { withdrawn: event }),
  "verification.finished": (state, { verification }, stamp) =>
    state.verifications.push(stamped(verification, stamp)),
  "scribe.reported": (state, { report }, stamp) => change(state, { writeUp: stamped(report, stamp) }),
  "offer.made": (state, { offer }, stamp) =>
    state.offers.push({ ...offer, ...stamp, accepted: null, voided: null, answeredBy: [], pointers: [] }),
  "offer.accepted": (state, event, stamp) => {
    const offer = state.offers.find(({ name }) => name === event.name);
    change(offer, { accepted: stamped(event, stamp) });
    offer?.answeredBy.push(event.by);
  },
  "offer.pointed-out": (state, event) =>
    state.offers.find(({ name }) => name === event.name)?.pointers.push(event),
  "offer.carried": (state, { name, content }) =>
    change(
      state.offers.find((offer) => offer.name === name),
      { content },
    ),
  "offer.voided": (state, event) =>
    change(
      state.offers.find(({ name }) => name === event.name),
      { voided: event.reason },
    ),
  "post.tampered": (state, event, stamp) => state.tamperings.set(event.name, stamped(event, stamp)),
  "uat.fix-requested": (state, event) => {
    state.requestedFixes.push(event);
    answerOffer(state, event.pull, event.by);
  },
  "uat.fix-proven": (state, event, stamp) => state.provenFixes.push(stamped(event, stamp)),
  "uat.deferred": (state, event) => state.deferrals.push(event),
  "lessons.learned": (state, { lessons, isGivenUp = false }) =>
    change(state, { lessons, isGivenUp, lessonCount: state.lessonCount + lessons.length }),
  "guarded-tests.moved": (state, { pull, tests }) => state.movedTests.set(pull, tests),
  "links.read": (state, _event, stamp) => change(state, { linksRead: stamp }),
  "sub-issue.edited": (state, event) => state.subIssueEdits.push(event),
  "lessons.forgotten": () => undefined,
  "queue.noticed": (state, event, stamp) => state.queuedByPeople.set(event.pull, stamped(event, stamp)),
  "queue.left": (state, { pull }, { seq }) => {
    state.queuedByPeople.delete(pull);
    state.leftQueueAt.set(pull, seq);
  },
  "rerun.requested": (state, { name }, { at }) => state.rerunsRequested.set(name, at),
  "pull.merged": (state, event) => state.merges.set(event.pull, event),
};

function ticketOf({ tickets }: State, event: { id: string }): TicketRecord | undefined {
  return tickets.findLast(({ id }) => id === event.id);
}

function testOf({ acceptanceTests }: State, event: { test: number }): AcceptanceTest | undefined {
  return acceptanceTests.find(({ seq }) => seq === event.test);
}

/** What a plan asks of a criterion, as text to compare. The builders' commands are no part of that. */
function termsOf(plan: Plan | undefined, id: string): string {
  const { given, when, outcome, shouldNot } = plan?.criteria.find((criterion) => criterion.id === id) ?? {};
  const cases = (plan?.cases ?? []).filter(({ criterion }) => criterion === id).map(({ text }) => text);
  return JSON.stringify([given, when, outcome, shouldNot, cases]);
}

function foldWrite({ writes }: State, event: LedgerEvent, stamp: Stamp): void {
  applyWriteEvent(writes, event, stamp);
}

/** Every decision folds the whole ledger, and on Node 20 this is many times faster than two spreads. */
function stamped<Data extends object>(data: Data, stamp: Stamp): Data & Stamp {
  return Object.assign({ seq: 0, at: 0 }, data, stamp);
}

function change<Target extends object>(target: Target | undefined, fields: Partial<Target>): void {
  if (!target) throw new Error("The ledger refers to something that it never recorded.");
  Object.assign(target, fields);
}

/** Records a new input to planning, which outdates the latest draft or finding of nothing to build. */
function tellPlanning(state: State, fields: Partial<State>): void {
  change(state, { ...fields, planInputs: state.planInputs + 1 });
  const latest = state.plans.at(-1);
  if (latest) latest.isOutdated = true;
  if (state.noChange) state.noChange.isAnswered = true;
}

function answerOffer({ offers }: State, pull: number | null, by: string): void {
  offers.findLast((offer) => offer.pull === pull)?.answeredBy.push(by);
}

function nothingGiven(): LaneRecord {
  return { granted: [], lastGrant: null, named: [], question: null, research: [] };
}

/** A slice that a new plan repeats keeps its record, and so its work. */
function addSlice(state: State, slice: Slice, origin: Pick<SliceRecord, "fix" | "isLone">): void {
  if (state.slices.has(slice.id)) return;
  const blank = { ...nothingGiven(), closedAt: null, dropped: null };
  state.slices.set(slice.id, { slice, ...origin, generation: state.generation, ...blank });
}
