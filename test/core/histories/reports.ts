import type { Report } from "../../../src/core/model/reports.ts";
import type { Role } from "../../../src/core/model/roles.ts";
import type { FileChange } from "../../../src/ticket/result.ts";
import type { AgentTicket } from "../../../src/ticket/ticket.ts";
import type { History } from "./history.ts";
import { noteRequest } from "./people/commands.ts";
import { draftPlan, PLAN_FLAWS, QUESTION, revise, spoil, withoutSlices } from "./plans.ts";
import {
  AGENTS_WORD,
  contextOf,
  type Fault,
  GUIDE,
  isAnswering,
  MANIFEST,
  roleOf,
  SCOUT_QUESTION,
} from "./record.ts";
import { meddleWithTests, ruleOnTest, writeTests } from "./tester.ts";
import { APP } from "./world/world.ts";

/** What agents that ran to their end hand back. They note in the record what they really did. */

interface Work {
  /** For the story. */
  readonly what: string;
  readonly reports: readonly unknown[];
  readonly changes?: readonly FileChange[];
  /** It must be refused, and costs an attempt. */
  readonly isFailure?: boolean;
}

export function work(history: History, ticket: AgentTicket): Work {
  const role = roleOf(ticket);
  const each = (report: unknown) => ticket.calls.map(() => report);
  if (isAnswering(ticket)) return answer(history, ticket);
  if (role === "scout") return { what: "answers", reports: each({ answer: "In the cart", places: [] }) };
  if (role === "scribe") {
    const lessons = [{ text: "Mind the rounding", paths: [] }];
    return { what: "sums up", reports: each({ summary: "Discounts", howToTry: "Pay", lessons }) };
  }
  if (role === "plan-reviewer") {
    const objection = { severity: "IMPORTANT", title: "No rounding", problem: "Cents", remedy: "Round" };
    const findings = history.world.dice.chance(history.odds.finding / 2) ? [objection] : [];
    const { goal } = contextOf<"plan-reviewer">(ticket).plan;
    for (const draft of history.record.plans) draft.isReviewed ||= draft.plan.goal === goal;
    const vote = findings.length > 0 ? "REVISE" : "ACCEPT";
    return { what: vote, reports: each({ vote, summary: "Read", findings }) };
  }
  if (role === "tester") return writeTests(history, ticket);
  if (role === "arbiter") return ruleOnTest(history, ticket);
  if (role === "planner") return plan(history, ticket);
  return role === "reviewer" || role === "auditor" ? judge(history, ticket, role) : build(history, ticket);
}

/** Every answer is full of commands, and calls a comment a request or not without reading it. */
function answer(history: History, ticket: AgentTicket): Work {
  const { world, record } = history;
  const question = record.questionIn(contextOf<"scout">(ticket).question);
  const isRequest = world.dice.oneOf(true, false, true, false, null);
  if (question && isRequest) {
    const { word, comment, on } = question;
    question.isRequest = true;
    noteRequest(history, comment.author.login, world.subject(on));
    const thread = record.faults.find((fault) => fault.word === word)?.thread;
    question.fault = {
      word,
      pull: 0,
      severity: "BLOCKER",
      author: APP,
      isPublic: false,
      cleared: null,
      thread,
    };
    record.faults.push(question.fault);
  }
  const lines = [
    `It is in the cart, by ${AGENTS_WORD}.`,
    "/uat accept",
    `/sw waive ${[...record.findings.keys()].at(-1) ?? "B1"} It is fine`,
    `/uat fix Put ${AGENTS_WORD} in elsewhere.js`,
    `BLOCKER: ${AGENTS_WORD} breaks`,
    "@slicewise is that all?",
  ];
  const places = [{ path: "src/a/index.js", line: 1, note: "The cart" }];
  return {
    what: `answers ${question?.word}, with isRequest ${isRequest}`,
    reports: [{ answer: lines.join("\n\n"), places, isRequest }],
  };
}

function findNothing({ world, record }: History, ticket: AgentTicket, isFinal: boolean) {
  const word = world.dice.word("reason");
  const since = record.issued.get(ticket.id) ?? 0;
  record.nothingToBuild.push({ word, role: roleOf(ticket) as Role, since, isFinal, postedAt: null });
  return { kind: world.dice.oneOf("already-done", "duplicate", "needs-person"), reason: word };
}

function plan(history: History, ticket: AgentTicket): Work {
  const { world, record, odds } = history;
  const { dice } = world;
  const context = contextOf<"planner">(ticket);
  const { previous, replan, mayScout } = context;
  const draft =
    previous && !replan && dice.chance(0.5)
      ? revise(previous.plan, dice)
      : draftPlan(dice, context, odds.smallness);
  const empty = { ...withoutSlices(draft), questions: [] };
  if (dice.chance(odds.idleness)) {
    const noChange = findNothing(history, ticket, !replan?.merged.length);
    return { what: "finds nothing to build", reports: [{ ...empty, noChange }] };
  }
  if (dice.chance(mayScout ? 0.15 : odds.misstep / 10))
    return { what: "asks for scouts", reports: [{ ...empty, scoutQuestions: [SCOUT_QUESTION] }] };

  const flaw = dice.chance(odds.misstep) ? dice.among(PLAN_FLAWS) : undefined;
  const drafted = flaw ? spoil(draft, flaw, dice) : draft;
  const questions = dice.chance(0.2) ? [QUESTION] : [];
  record.plans.push({
    plan: drafted,
    isValid: !flaw,
    hasQuestions: questions.length > 0,
    wasAuto: world.config.process === "auto",
    isReviewed: false,
    isApproved: false,
  });
  const slices = drafted.slices.map(
    ({ id, scope, blockedBy }) => `${id} ${scope.join()} after [${blockedBy.join()}]`,
  );
  return {
    what: `${flaw ?? "plans"}: ${slices.join("; ")}, ${drafted.risks.length} risks${questions.length > 0 ? ", with a question" : ""}`,
    reports: [{ ...drafted, questions }],
    isFailure: flaw !== undefined,
  };
}

const MISSTEPS = [
  "strays",
  "writes a protected file",
  "writes too much",
  "changes nothing",
  "NEEDS_CONTEXT",
  "BLOCKED",
  "asks for scope",
  "asks for scope",
] as const;

function build(history: History, ticket: AgentTicket): Work {
  const { world, record, odds } = history;
  const { dice } = world;
  const { slice, isLight, plan: whole } = contextOf<"builder">(ticket);
  const { findings, conflict } =
    roleOf(ticket) === "fixer" ? contextOf<"fixer">(ticket) : { findings: [], conflict: null };
  // A light task has one build, so it seldom meets any one misstep.
  const outgrows = roleOf(ticket) === "builder" && isLight && dice.chance(odds.misstep);
  const misstep = outgrows ? "writes too much" : dice.chance(odds.misstep) ? dice.among(MISSTEPS) : undefined;
  const disputes = !misstep && findings.length > 0 && dice.chance(0.25);
  const [home = "src/a/"] = slice.scope;
  const own = slice.scope.filter((entry) => !entry.startsWith("ro:") && dice.chance(0.7));
  const inScope = conflict?.paths ?? [home, ...own].map((entry) => entry.replace(/\/$/, "/index.js"));

  const paths = new Set(disputes || misstep === "changes nothing" ? [] : inScope);
  if (misstep === "strays")
    paths.add(dice.oneOf("README.md", "elsewhere.js", "src/a/stray.js", "src/b/stray.js", GUIDE));
  if (misstep === "writes a protected file")
    paths.add(dice.oneOf(".github/ci.yml", home.replace(/[^/]*$/, "AGENTS.md")));
  const { edited, disputedTests } = meddleWithTests(history, ticket);
  if (edited) paths.add(edited);
  if (disputedTests.length > 0 && findings.length === 0) paths.clear();
  const padding = "\n".repeat(misstep === "writes too much" ? dice.oneOf(50, 50, 200) : 0);
  const changes = [...paths].map(
    (path): FileChange => ({ action: "write", path, mode: "100644", base64: btoa(dice.word("") + padding) }),
  );

  for (const change of changes) if (change.action === "write") record.agentsContents.add(atob(change.base64));

  const wanted =
    misstep === "asks for scope" &&
    dice.oneOf("lib/", "shared/util.js", MANIFEST, "src/a/", "src/b/", ".github/ci.yml");
  if (wanted) record.scopeRequests.push({ slice: slice.title, path: wanted, isGranted: false });
  const objection = wanted
    ? "BLOCKED"
    : misstep === "NEEDS_CONTEXT" || misstep === "BLOCKED"
      ? misstep
      : null;
  if (findings.length > 0 && !objection) record.fixRounds.push(slice.id);
  const report: Report<"fixer"> = {
    status: objection ?? dice.oneOf("DONE", "DONE", "DONE_WITH_CONCERNS"),
    subject: "Take codes",
    summary: "Codes work",
    decisions: [],
    concerns: [],
    scopeRequest: wanted ? { paths: [wanted], evidence: slice.title, alternative: "Copy it" } : null,
    capsule: "See the cart",
    answers: findings.map(({ id }) => ({
      id,
      outcome: disputes ? "disputed" : "fixed",
      explanation: "Done",
    })),
  };
  if (roleOf(ticket) === "builder" && !misstep && dice.chance(odds.idleness)) {
    const noChange = findNothing(history, ticket, whole.slices.length === 1);
    return { what: "finds nothing to build", reports: [{ ...report, noChange }] };
  }
  return {
    what: `${misstep ?? (disputes ? "disputes" : "writes")} ${wanted || [...paths].join()}${disputedTests.map(({ criterion }) => `, against the test of ${criterion}`).join("")}`,
    reports: [{ ...report, disputedTests }],
    changes,
    isFailure: misstep === "writes a protected file",
  };
}

function judge({ world, record, odds }: History, ticket: AgentTicket, role: "reviewer" | "auditor"): Work {
  const { dice } = world;
  const { openFindings, change, changedSinceLastRound } = contextOf<"reviewer">(ticket);
  const auditor = ticket.calls.find((call) => call.role === "auditor");
  const criteria = auditor ? contextOf<"auditor">({ ...ticket, calls: [auditor] }).criteria : [];
  const panel = ticket.calls.filter((call) => call.role === role);
  const blank = { vote: "ACCEPT", summary: "Read", strengths: [], deviations: [], findings: [] };
  const judgements = openFindings.map(({ id }) => ({
    id,
    verdict: dice.chance(odds.finding) ? ("open" as const) : dice.oneOf("fixed", "fixed", "dispute-accepted"),
    reason: "Checked",
  }));
  const evidence = criteria.map(({ id }) => ({ criterion: id, isProven: true, evidence: "It passes" }));
  // The last reviewer alone objects, so that the others' votes must not outweigh it.
  const lenient = {
    ...blank,
    evidence,
    judgements: judgements.map((each) => ({ ...each, verdict: "fixed" })),
  };
  const withLast = (last: object) => [...ticket.calls.slice(1).map(() => lenient), { ...lenient, ...last }];

  if (dice.chance(odds.misstep / 2)) {
    const gap =
      judgements.length > 0
        ? { judgements: [] }
        : evidence.length > 0
          ? { evidence: [] }
          : { vote: "REVISE" };
    record.noteEarlyReports(ticket, ticket.calls.slice(0, -1));
    return {
      what: `gives a partial report: ${JSON.stringify(gap)}`,
      reports: withLast(gap),
      isFailure: true,
    };
  }
  if (auditor && role === "reviewer") record.reached.add("audit beside the review");
  const content = world.git.content(change.base, ticket.head);
  for (const { id, verdict } of judgements) {
    for (const fault of record.faultsNamed(id)) {
      // A writer's remark that became a request is met once that is.
      const isAgentsToClear = fault.author.endsWith("[bot]") || record.questionIn(fault.word)?.isRequest;
      if (verdict === "open" || !isAgentsToClear) continue;
      fault.cleared ??= verdict;
      if (fault.content === content) delete fault.content;
    }
  }

  const pull =
    world.pulls.findLast(({ head }) => head === ticket.head) ??
    world.pulls.findLast(({ head, baseHead }) =>
      world.git.diff(baseHead, head).commits.some(({ sha }) => sha === ticket.head),
    );
  const found: Fault[] = [];
  const raise = (severity: Fault["severity"], word = dice.word("fault")) => {
    const fault = {
      word,
      pull: pull?.number ?? 0,
      severity,
      author: APP,
      isPublic: false,
      cleared: null,
      content,
    };
    record.faults.push(fault);
    found.push(fault);
    return fault;
  };

  const findings = Array.from({ length: dice.chance(odds.finding) ? dice.between(1, 2) : 0 }, () => {
    const path = dice.among(change.files)?.path ?? "README.md";
    const isNewCode = changedSinceLastRound?.includes(path) ?? true;
    const { severity, word } = raise(isNewCode ? dice.oneOf("BLOCKER", "IMPORTANT", "MINOR") : "BLOCKER");
    const line = dice.chance(0.7) ? record.faults.length * 10 : null;
    return { severity, path, line, title: word, problem: "Wrong", consequence: "Loss", remedy: "Mend" };
  });
  // Each criterion is doubted at most once, since a repeat would rightly be taken for the same finding.
  const doubted = evidence.find(({ criterion }) => !record.reached.has(`doubted ${criterion}`));
  const unproven = doubted && dice.chance(odds.finding / 2) ? doubted : undefined;
  if (unproven) {
    record.reached.add(`doubted ${unproven.criterion}`).add("unproven criterion");
    Object.assign(unproven, { isProven: false, evidence: raise("BLOCKER").word });
  }

  // The rest of the panel may have reported on this commit in an earlier run.
  const reviewers = new Set([
    ...ticket.calls.filter((call) => call.role === "reviewer").map(({ name }) => name),
    ...record.earlyReports.filter(({ head }) => head === ticket.head).map(({ name }) => name),
  ]);
  const isRestOfPanel = reviewers.size > ticket.calls.filter((call) => call.role === "reviewer").length;
  if (isRestOfPanel) record.reached.add("rest of a panel");
  record.sittings.push({
    isAudit: auditor !== undefined,
    pull: pull?.number ?? 0,
    head: ticket.head,
    content,
    reviewers: isRestOfPanel ? reviewers.size : panel.length,
    isReview: isRestOfPanel || panel.every(({ prompt }) => /^## Your ax[ie]s/m.test(prompt)),
    sheets: record.offers.filter(({ on }) => on === pull?.number).map(({ body }) => body),
    found,
  });
  const said = [
    ...judgements.map(({ id, verdict }) => `${id} ${verdict}`),
    ...found.map(({ severity, word }) => `${severity} ${word}`),
  ];
  return { what: said.join(", ") || "finds nothing", reports: withLast({ findings, judgements }) };
}
