import type { Write } from "../../../../src/core/model/effects.ts";
import type { Ticket } from "../../../../src/ticket/ticket.ts";
import type { History } from "../history.ts";
import { ACCEPTANCE, contextOf, roleOf, type TestersWork } from "../record.ts";
import { MAIN, type Pull } from "../world/world.ts";
import { promised } from "./breach.ts";

/** Acceptance tests are the tester's alone, and nothing merges past one that nobody has let go. */

/** A restore forgets the tests that came after the backup, which are then ordinary files. */
function isLetGo({ record }: History, { criterion, onBase, isRuledWrong }: TestersWork) {
  const isWaived = record.waived.some(({ text }) => text.includes(`acceptance test of ${criterion} `));
  return isRuledWrong || isWaived || onBase === "passes" || record.wasRestored;
}

/** Returns true if the commit is not a worker's, and so has been judged in full. */
export function judgeTestsIn(
  history: History,
  { parent, changes, entries }: Extract<Write, { kind: "commit" }>,
) {
  const { world, record } = history;
  const { files } = world.git.get(parent);
  const testWith = (content: string | undefined) => record.tests.find((test) => test.content === content);
  const contents = changes.map((change) => (change.action === "write" ? atob(change.base64) : undefined));
  for (const { path } of [...changes, ...(entries ?? [])]) {
    const test = testWith(files.get(path));
    promised(
      !test || isLetGo(history, test),
      `Acceptance: a commit changes ${path}, which nobody has let go`,
    );
  }

  if (contents.some(testWith)) {
    const isClean = changes.every(({ path }) => path.endsWith(ACCEPTANCE) && !files.has(path));
    promised(isClean, "Acceptance: commits more of the tester's than new tests");
    return true;
  }
  for (const { path, entry } of entries ?? []) {
    const test = testWith(entry ? entry.sha : files.get(path));
    promised(
      test?.path === path && changes.length === 0,
      `Acceptance: commits ${path}, which is not the tester's`,
    );
    if (entry) test.isTaken = true;
  }
  return entries !== undefined;
}

export function judgeTestsTicket({ world, record }: History, ticket: Ticket) {
  if (ticket.kind === "verify") {
    for (const test of record.tests)
      test.isTaken ||= ticket.commands.some((command) => command.includes(test.command));
    return;
  }
  const held = [...world.git.get(ticket.head).files.values()];
  const { plan, criteria } = contextOf<"builder">(ticket);
  if (roleOf(ticket) === "tester") {
    const isApproved = record.plans.some((draft) => draft.isApproved && draft.plan.goal === plan.goal);
    promised(isApproved, `Acceptance: ticket ${ticket.id} tests a plan that nobody accepted`);
    const isOnBase =
      world.git.holds(world.head(MAIN), ticket.head) ||
      world.reflog.some(({ branch, sha }) => branch === MAIN && sha === ticket.head);
    promised(isOnBase, `Acceptance: ticket ${ticket.id} shows the tester work that has not landed`);
  }
  if (roleOf(ticket) === "builder" && !record.wasRestored) {
    const own = record.tests.filter((test) => criteria.some(({ id }) => id === test.criterion));
    const isShown = own.some(
      ({ content, command }) => held.includes(content) || JSON.stringify(ticket).includes(command),
    );
    promised(!isShown, `Acceptance: ticket ${ticket.id} shows a builder its own test`);
  }
}

/** Why this pull request's acceptance tests do not let it merge, or null if they do. */
export function testsLacking(history: History, pull: Pull) {
  const { world, record } = history;
  const parts = [
    pull,
    ...world.pulls.filter(({ state, baseBranch }) => state === "merged" && baseBranch === pull.headBranch),
  ];
  const { files } = world.git.get(pull.head);
  // A slice that merged may have left the branch since, and been dropped.
  const isStillPart = (part: Pull, title: string) =>
    part === pull || new RegExp(`${title}.*\\| #${part.number} \\| ✅`).test(world.status);
  const criteria = record.plans
    .flatMap(({ plan }) => plan.slices)
    .filter(({ title }) => parts.some((part) => part.title.includes(title) && isStillPart(part, title)))
    .flatMap((slice) => slice.criteria);

  for (const test of record.tests.filter(
    ({ criterion, isTaken }) => isTaken && criteria.includes(criterion),
  )) {
    if (isLetGo(history, test)) continue;
    const hasPassed = record.passes.some(
      ({ head, commands }) => head === pull.head && commands.includes(test.command),
    );
    if (files.get(test.path) !== test.content || !hasPassed) return `without passing ${test.path}`;
    if (test.onBase !== "fails") return `before ${test.path} has failed on the base`;
    record.reached.add("cleared with an acceptance test");
  }
  return null;
}
