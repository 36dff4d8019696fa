import { isLockfile } from "../../change/manifests.ts";
import { isProtected } from "../../change/protected.ts";
import { isInScope, pathProblem, scopeOverlap, writablePaths } from "../../change/scope.ts";
import type { Config } from "../../config/schema.ts";
import { isSameTitle } from "../../findings/titles.ts";
import type { LooseContract } from "../../messages/integration.ts";
import { MAX_TERMS_BYTES, termsBytes } from "../../messages/plan-terms.ts";
import { type Plan, predecessors, type Slice } from "../../model/plan.ts";
import type { RoleFacts } from "../../prompts/contexts.ts";
import { agentOf } from "../../runs/agent-job.ts";

interface PlanContext extends Pick<RoleFacts["planner"], "replan" | "subIssues"> {
  readonly config: Config;
}

/** The report's schema lets these be empty, for a planner that gives no plan. */
const REQUIRED_PARTS = ["goal", "requirements", "approach", "criteria", "slices"] as const;

/** Every fault in a plan, each as a sentence that tells the planner how to mend it. */
export function checkPlan(plan: Plan, { config, replan, subIssues }: PlanContext): string[] {
  const { slices, criteria } = plan;
  const empty = REQUIRED_PARTS.filter((part) => plan[part].length === 0);
  if (empty.length > 0)
    return [
      `The plan has no ${empty.join(", ")}. Give a whole plan, or say in noChange why there is nothing to build.`,
    ];

  const ahead = slices.filter(({ id }) => !replan?.merged.some((merged) => merged.id === id));
  const repeatedIds = repeated([...slices, ...criteria, ...(plan.cases ?? [])].map(({ id }) => id));
  if (repeatedIds.length > 0)
    return repeatedIds.map((id) => `The id ${id} is used twice. Give each its own.`);

  const unmet = criteria.filter(({ id }) => !slices.some((slice) => slice.criteria.includes(id)));
  return [
    ...ahead.flatMap((slice) => [
      ...referenceFaults(slice, plan),
      ...scopeFaults(slice, config),
      ...proofFaults(slice),
    ]),
    ...unmet.map(({ id }) => `No slice meets criterion ${id}. Add it to a slice's criteria, or drop it.`),
    ...caseFaults(plan, ahead, config),
    ...changedTestFaults(plan),
    ...orderFaults(ahead),
    ...integrationFaults(plan, ahead),
    ...subIssueFaults(ahead, subIssues),
    ...lengthFaults(plan, replan?.merged.map(({ id }) => id) ?? []),
  ];
}

/** Nobody may be asked to accept scopes or commands that the plan's comment has no room for. */
function lengthFaults(plan: Plan, merged: readonly string[]): string[] {
  const size = termsBytes(plan, merged);
  if (size <= MAX_TERMS_BYTES) return [];
  return [
    `The scopes and commands come to ${size} bytes, and a person can be shown only ${MAX_TERMS_BYTES}. Name directories in place of their files, and move long commands into test files.`,
  ];
}

function repeated(ids: readonly string[]): string[] {
  return [...new Set(ids.filter((id, index) => ids.indexOf(id) !== index))];
}

function referenceFaults({ id, blockedBy, criteria }: Slice, plan: Plan): string[] {
  const sliceIds = plan.slices.map((slice) => slice.id);
  const criterionIds = plan.criteria.map((criterion) => criterion.id);
  return [
    ...blockedBy
      .filter((blocker) => !sliceIds.includes(blocker))
      .map(
        (blocker) =>
          `${id} is blocked by "${blocker}", which is not in the plan. Use one of: ${sliceIds.join(", ")}.`,
      ),
    ...criteria
      .filter((criterion) => !criterionIds.includes(criterion))
      .map(
        (criterion) =>
          `${id} names criterion "${criterion}", which is not in the plan. Use one of: ${criterionIds.join(", ")}.`,
      ),
  ];
}

function scopeFaults({ id, scope, testFiles }: Slice, config: Config): string[] {
  const writable = writablePaths(scope);
  const unusable = [...scope, ...testFiles].flatMap((path) => {
    const problem = pathProblem(path);
    return problem ? [`${id} cannot name "${path}": ${problem}`] : [];
  });
  if (unusable.length > 0) return [...new Set(unusable)];
  return [
    ...(writable.length === 0
      ? [`${id} may write nothing. List the paths that it changes, without ro:.`]
      : []),
    ...writable
      .filter((path) => isProtected(path, config))
      .map(
        (path) =>
          `${id} would write "${path}", which is protected. Leave that change to a person, and list it under risks.`,
      ),
    ...testFiles
      .filter((path) => !isInScope(path, scope))
      .map((path) => `${id} cannot write its test file "${path}". Add that file to its scope.`),
  ];
}

function proofFaults({ id, exemption, provingCommand, testFiles }: Slice): string[] {
  if (exemption !== null || (provingCommand !== null && testFiles.length > 0)) return [];
  return [
    `${id} has no proof. Give it test files and a proving command, or an exemption if no behaviour changes.`,
  ];
}

/** A custom agent may report in the shape of contract version 1, with no `cases`. The sheet says what that lacks. */
function caseFaults({ cases, criteria }: Plan, ahead: readonly Slice[], config: Config): string[] {
  if (cases === undefined && typeof agentOf(config, "planner") !== "string") return [];
  if (!cases?.length)
    return ["The plan has no validation cases. Give at least one in `cases`, with real values."];
  const ids = criteria.map(({ id }) => id);
  return cases.flatMap(({ id, criterion, fixture }) => {
    if (!ids.includes(criterion))
      return [
        `${id} names criterion "${criterion}", which is not in the plan. Use one of: ${ids.join(", ")}.`,
      ];
    const owners = ahead.filter((slice) => slice.criteria.includes(criterion));
    if (fixture === null || owners.length === 0) return [];
    return !fixture.endsWith("/") && owners.some(({ testFiles }) => testFiles.includes(fixture))
      ? []
      : [
          `Nothing commits "${fixture}", the fixture of ${id}. Name one file, and add it to the testFiles of a slice that meets ${criterion}.`,
        ];
  });
}

function changedTestFaults({ changedTests, slices }: Plan): string[] {
  return (changedTests ?? [])
    .filter(({ path }) => path.endsWith("/") || !slices.some(({ scope }) => isInScope(path, scope)))
    .map(
      ({ path }) => `No slice can rewrite the test "${path}". Name one file, and add it to a slice's scope.`,
    );
}

function orderFaults(slices: readonly Slice[]): string[] {
  const before = new Map(slices.map((slice) => [slice.id, predecessors(slice, slices)]));
  const precedes = (a: Slice, b: Slice): boolean => before.get(b.id)?.has(a.id) ?? false;

  const cycle = slices.filter((slice) => precedes(slice, slice)).map(({ id }) => id);
  if (cycle.length > 0) {
    return [
      `The blockers of ${cycle.join(", ")} form a cycle, so none could start. Remove a blockedBy link, or merge those slices.`,
    ];
  }
  return slices.flatMap((a, index) =>
    slices.slice(index + 1).flatMap((b) => {
      const shared = precedes(a, b) || precedes(b, a) ? null : sharedBy(a, b);
      return shared
        ? [`${a.id} and ${b.id} both write ${shared}. Narrow their scopes, or have one block the other.`]
        : [];
    }),
  );
}

/** A slice that has merged waits for nothing, and nothing has to wait for it. */
function integrationFaults({ integrationPoints, slices }: Plan, ahead: readonly Slice[]): string[] {
  const ids = slices.map(({ id }) => id);
  const faults = (integrationPoints ?? []).flatMap(({ owner, consumers }) => {
    const unknown = [owner, ...consumers].filter((id) => !ids.includes(id));
    if (unknown.length > 0)
      return unknown.map(
        (id) =>
          `An integration point names "${id}", which is not in the plan. Use one of: ${ids.join(", ")}.`,
      );
    if (!ahead.some(({ id }) => id === owner)) return [];
    return ahead
      .filter((slice) => slice.id !== owner && consumers.includes(slice.id))
      .filter((slice) => !predecessors(slice, ahead).has(owner))
      .map(
        ({ id }) =>
          `${id} uses what ${owner} provides, and does not wait for it. Add ${owner} to its blockedBy.`,
      );
  });
  return [...new Set(faults)];
}

/**
 * Where a slice's own `integration` names a slice that is missing, or that may be built beside it. That is free text,
 * in which `s3` may be no slice at all, so a person is told and the plan is not refused.
 */
export function looseContracts({ slices }: Plan, merged: readonly string[]): LooseContract[] {
  if (slices.length === 1) return [];
  const ahead = slices.filter(({ id }) => !merged.includes(id));
  return ahead.flatMap((slice) =>
    [...new Set(slice.integration.join(" ").match(/(?<![\w./-])s[1-9]\d{0,5}(?![\w/-]|[.:]\S)/g))]
      .filter((id) => id !== slice.id && !merged.includes(id) && !predecessors(slice, ahead).has(id))
      .flatMap((id) => {
        const other = ahead.find((each) => each.id === id);
        const isLater = other && predecessors(other, ahead).has(slice.id);
        return isLater ? [] : [{ slice: slice.id, other: id, isMissing: !other }];
      }),
  );
}

/** The path or lockfile that keeps two slices from being built at the same time, or null. */
export function sharedBy(a: Pick<Slice, "scope">, b: Pick<Slice, "scope">): string | null {
  const path = scopeOverlap(a.scope, b.scope);
  if (path !== null) return `"${path}"`;
  // Lockfiles are rewritten whole, and one install can touch them all, so they have one owner at a time.
  const [ours, theirs] = [a, b].map(({ scope }) => writablePaths(scope).find(isLockfile));
  return ours && theirs ? `a lockfile ("${ours}" and "${theirs}")` : null;
}

function subIssueFaults(slices: readonly Slice[], subIssues: PlanContext["subIssues"]): string[] {
  const claimed = slices.flatMap(({ issue }) => issue ?? []);
  return slices.flatMap(({ id, issue, title }) => {
    if (issue === null) {
      const twin = subIssues.find(
        (other) => !claimed.includes(other.number) && isSameTitle(other.title, title),
      );
      return twin ? [`${id} would duplicate sub-issue ${twin.number}. Set its issue to ${twin.number}.`] : [];
    }
    if (!subIssues.some(({ number }) => number === issue)) {
      return [`${id} names issue ${issue}, which is not one of the sub-issues given. Set its issue to null.`];
    }
    const isShared = claimed.indexOf(issue) !== claimed.lastIndexOf(issue);
    return isShared
      ? [`${id} shares sub-issue ${issue} with another slice. Leave it to one, and give the other null.`]
      : [];
  });
}
