import { protectedPaths } from "../../change/protected.ts";
import { sizeLimit } from "../../change/size.ts";
import { jobName, writeName } from "../../ledger/names.ts";
import type { AcceptanceTest } from "../../ledger/state.ts";
import { changeHoldsSecret } from "../../messages/push-protection.ts";
import * as say from "../../messages/tester.ts";
import type { Criterion, Plan } from "../../model/plan.ts";
import { testerReport } from "../../model/reports.ts";
import type { RoleFacts } from "../../prompts/contexts.ts";
import { digest } from "../../review/diff.ts";
import { type AgentOutput, refuse, runAgents } from "../../runs/agent-job.ts";
import { historyOf, MAX_DOUBTS } from "../../runs/attempts.ts";
import { baseHeadOf } from "../../runs/base.ts";
import { titlesFor } from "../../runs/house-style.ts";
import { DONE, type Settlement } from "../../runs/job.ts";
import { sandboxAt } from "../../runs/workspace.ts";
import type { Progress } from "../../turn/progress.ts";
import type { Turn } from "../../turn/turn.ts";
import { awaitHosts } from "../../verify/learn-hosts.ts";
import { criteriaToTest, versionsOf } from "../model/acceptance-tests.ts";
import { type Task, taskBrief } from "../model/task.ts";
import { testsCommit } from "../model/wording.ts";
import { checkTests, takenPaths } from "./check-tests.ts";
import { tryOnBase } from "./try-on-base.ts";

/** The tester writes acceptance tests on the base, in a commit that is on no branch. */

/** The work can go on without acceptance tests, so nobody is asked after this many attempts. The sheet says so. */
const MAX_ATTEMPTS = 3;
const MAX_BYTES_SHOWN = 50_000;

/** Returns null when no test is to be written or tried on the base. */
export function advanceTester(turn: Turn, task: Task): Progress | null {
  const steps = [writeTests(turn, task), tryOnBase(turn)].filter((step) => step !== null);
  return steps.find(({ ask }) => ask) ?? steps[0] ?? null;
}

function writeTests(turn: Turn, task: Task): Progress | null {
  const { state } = turn;
  const criteria = criteriaToTest(turn);
  const plan = state.adopted?.plan;
  if (!plan || criteria.length === 0) return null;

  const asked = criteria.map(({ id }) => id);
  const name = jobName.writeTests(
    state.adoptions,
    digest(asked.map((id) => [id, versionsOf(state, id).length])),
  );
  const { failures } = historyOf(state, name);
  const last = failures.at(-1);
  const doubts = failures.filter(({ outcome }) => outcome === "doubted").length;
  if (last && (failures.length >= MAX_ATTEMPTS || doubts >= MAX_DOUBTS || last.outOfMinutes !== undefined)) {
    forgo(turn, asked, say.gaveUp(failures.length, last.reason));
    return null;
  }
  return runAgents(turn, {
    role: "builder",
    playedBy: "tester",
    name,
    activity: say.writing(asked),
    head: baseHeadOf(turn),
    waitsFor: (waiting) => awaitHosts(turn, waiting),
    report: testerReport,
    calls: [{ name: "tester", facts: ({ head }) => factsFor(turn, task, { plan, criteria, head }) }],
    receive: (output) => receive(turn, task, asked, output),
  });
}

function forgo(turn: Turn, criteria: readonly string[], reason: string): void {
  for (const criterion of criteria) turn.record("test.forgone", { criterion, reason });
}

function receive(
  turn: Turn,
  task: Task,
  asked: readonly string[],
  { reports: [reported], changes, ticket }: AgentOutput<"builder">,
): Settlement | "pending" {
  const { status, summary, tests } = testerReport.parse(reported.report);
  // An agent that took this for a slice would do so again, so its files are dropped and it gets no second try.
  if (tests === undefined) {
    forgo(turn, asked, say.UNKNOWN_TO_AGENT);
    return DONE;
  }
  if (status === "NEEDS_CONTEXT" || status === "BLOCKED") return { outcome: "doubted", reason: summary };

  const written = tests ?? [];
  const name = writeName.commit(ticket.id);
  const secrets = turn.state.writes.get(name)?.refusal?.secrets;
  const faults = checkTests(turn, { head: ticket.head, asked, tests: written, changes });
  if (secrets || faults.length > 0) return refuse(secrets ? [changeHoldsSecret(secrets)] : faults);

  if (written.length > 0) {
    const commit = turn.write(name, () => ({
      kind: "commit",
      parent: ticket.head,
      changes,
      ...testsCommit(turn, task, { added: asked, removed: [] }),
    }))?.sha;
    if (!commit) return "pending";
    const { entries } = turn.facts.get("tree", { commit });
    for (const { criterion, command, files: paths } of written) {
      const files = [...entries].flatMap(([path, { mode, sha }]) =>
        paths.includes(path) ? { path, mode, sha } : [],
      );
      turn.record("test.written", { criterion, command, commit, files });
    }
  }
  const untested = asked.filter((id) => !written.some(({ criterion }) => criterion === id));
  for (const id of untested) forgo(turn, [id], say.leftUntested(id, summary, written.length > 0));
  return DONE;
}

/** A builder's context, with nothing that a builder made, and no discussion of a pull request. */
function factsFor(
  turn: Turn,
  task: Task,
  { plan, criteria, head }: { plan: Plan; criteria: readonly Criterion[]; head: string },
): RoleFacts["builder"] {
  const { state, config } = turn;
  const ids = criteria.map(({ id }) => id);
  const neighbours = plan.slices.flatMap(({ testFiles }) => testFiles);
  return {
    ...taskBrief(turn, task, neighbours),
    discussion: [],
    threads: [],
    answers: [],
    titles: titlesFor(turn),
    pullTemplate: null,
    plan,
    slice: say.testersSlice(ids),
    criteria,
    verify: config.verify,
    sliceLines: sizeLimit(turn),
    protectedPaths: protectedPaths(config),
    capsules: [],
    scouting: [],
    research: [],
    mayRequestScope: false,
    isLight: false,
    sandbox: sandboxAt(turn, head, neighbours),
    leftOut: [],
    tester: {
      cases: (plan.cases ?? []).filter(({ criterion }) => ids.includes(criterion)),
      takenPaths: takenPaths(turn),
      testCommand: config.proof.test ?? null,
      sentBack: ids.flatMap((id) => versionsOf(state, id)).map((test) => sentBack(turn, test)),
    },
  };
}

function sentBack(
  { facts }: Turn,
  { criterion, command, files, withdrawn }: AcceptanceTest,
): NonNullable<RoleFacts["builder"]["tester"]>["sentBack"][number] {
  const texts = files.map(({ path, sha }) => ({
    path,
    text: facts.get("text", { blob: sha }).slice(0, MAX_BYTES_SHOWN),
  }));
  return { criterion, command, files: texts, reason: withdrawn?.reason ?? "" };
}
