/** Ledgers written event by event, for what is shown of them. Stories check that real ones read the same. */

import type { EventData, LedgerEvent } from "../../src/core/ledger/events.ts";
import type { Plan } from "../../src/core/model/plan.ts";
import type { Store } from "../../src/store/store.ts";
import { verdict } from "../store/fixtures.ts";
import { planOf } from "../support/story/toy-agent.ts";

export const GITHUB = "https://github.example/owner/words";

export const started = (title = "More words", label = "slicewise"): LedgerEvent => ({
  type: "task.started",
  by: "maintainer",
  label,
  title,
  body: "",
  eventId: "1",
});

export const adopted = (plan: Plan, landing: "task-branch" | "trunk" = "task-branch"): LedgerEvent[] => [
  { type: "plan.drafted", plan },
  {
    type: "plan.adopted",
    by: "maintainer",
    landing,
    defaultBranch: "main",
    isLone: plan.slices.length === 1,
  },
];

export const opened = (lane: string, number: number, url = `${GITHUB}/pull/${number}`): LedgerEvent => ({
  type: "write.done",
  name: lane === "landing" ? "pull/task/0" : `pull/${lane}`,
  receipt: { number, url },
});

export const merged = (pull: number): LedgerEvent => ({
  type: "pull.merged",
  pull,
  head: "a",
  commit: "b",
  by: "slicewise[bot]",
  openGate: null,
});

/** Still running without `usd`; with null, of unknown cost. */
export function run(job: string, activity: string, usd?: number | null): LedgerEvent[] {
  const ticket = { id: job, job, activity, head: "a", tier: "medium" as const, capUsd: 5, findings: [] };
  const cost = { inputTokens: 900, outputTokens: 100, minutes: 2, usd: usd ?? 0, isComplete: usd !== null };
  const settlement = { id: job, outcome: "done" as const, reason: "", url: null };
  const events: LedgerEvent[] = [
    { type: "ticket.issued", ...ticket },
    { type: "ticket.settled", ...settlement, cost: { ...cost, assumedUsd: usd === null ? 5 : 0 } },
  ];
  return usd === undefined ? events.slice(0, 1) : events;
}

export function raised(
  id: string,
  pull: number,
  fields: Partial<EventData<"finding.raised">["finding"]> = {},
): LedgerEvent {
  const severity = ({ B: "BLOCKER", I: "IMPORTANT", M: "MINOR" } as const)[id[0] as "B" | "I" | "M"];
  const nowhere = { path: null, line: null, url: null, threadId: null, comment: null, cause: null };
  const words = { author: "developer", title: "It is wrong", detail: "" };
  return {
    type: "finding.raised",
    finding: { id, pull, severity, source: "writer", ...words, ...nowhere, ...fields },
  };
}

export function verified(pull: number, exitCodes: Record<string, number>): LedgerEvent {
  const commands = Object.entries(exitCodes).map(([command, exitCode]) => ({
    stage: "verify" as const,
    command,
    exitCode,
    output: "",
    flaky: false,
  }));
  const passed = commands.every(({ exitCode }) => exitCode === 0);
  return {
    type: "verification.finished",
    verification: { pull, head: "a", passed, note: "", commands, url: "" },
  };
}

export function audited(pull: number, verdicts: Record<string, boolean>): LedgerEvent {
  const evidence = Object.entries(verdicts).map(([criterion, isProven]) => ({
    criterion,
    isProven,
    evidence: "I looked.",
  }));
  const nothing = { files: [], raised: [], anchored: [], judged: [], opinions: [] };
  return {
    type: "round.finished",
    round: { pull, kind: "audit", head: "a1b2c3d4", fingerprint: "f", epoch: 0, evidence, ...nothing },
  };
}

type Wait = NonNullable<EventData<"status.changed">["waits"]>[number];

export const waiting = (headline: string, fields: Partial<Wait> = {}): LedgerEvent => ({
  type: "status.changed",
  headline,
  phase: "review",
  waits: [{ headline, occasion: "people", lane: null, logins: [], askedAt: null, ...fields }],
});

/** A task in flight, with this text in every place that people or agents write, and this address in every link. */
export function taskFullOf(text: string, url: string): LedgerEvent[] {
  const plan = planOf("apple", "pear", "plum after s1", "fig after s2");
  for (const slice of plan.slices) slice.title = text;
  for (const criterion of plan.criteria) Object.assign(criterion, { outcome: text, command: text });
  return [
    started(text),
    { type: "write.done", name: "status/1", receipt: { url } },
    ...adopted(plan),
    ...run("s1/build/new", text, 1.25),
    opened("s1", 6, url),
    merged(6),
    ...run("s2/build/new", text, null),
    opened("s2", 7, url),
    audited(7, {}),
    ...["B1", "I1", "M1", "M2"].map((id) => raised(id, 7, { title: text, path: text, author: text, url })),
    { type: "finding.cleared", id: "M2", clearance: { how: "waived", by: "maintainer", reason: text } },
    { type: "uat.deferred", by: "maintainer", text, url },
    waiting(text, { lane: "s2", logins: ["developer"], askedAt: url }),
  ];
}

/** The most slices that a plan may have, each after up to two earlier ones. */
export function largestPlan(): Plan {
  const blockers = (index: number) =>
    [...new Set([index - 4, index - 3 - (index % 7)])].filter((id) => id > 0);
  return planOf(
    ...Array.from({ length: 30 }, (_, index) =>
      [
        `word${index + 1}`,
        blockers(index)
          .map((id) => `s${id}`)
          .join(),
      ]
        .filter(Boolean)
        .join(" after "),
    ),
  );
}

export async function addTask(
  store: Store,
  number: number,
  events: LedgerEvent[],
  { repository = 1, at = Date.now() } = {},
) {
  const name = repository === 1 ? "words" : `words-${repository}`;
  await store.repositories.see({ id: repository, owner: "owner", name, installationId: 1 }, at);
  const key = { repository, number };
  await store.ledger.append(key, { after: await store.ledger.read(key), events, at });
}

/** An open pull request that one finding holds, with this text wherever people write. */
export async function addHeld(
  store: Store,
  number: number,
  text = "It is wrong",
  url = `${GITHUB}/pull/${number}`,
) {
  const key = { repository: 1, number };
  const finding = { id: "B1", severity: "BLOCKER", author: text } as const;
  const holds = [{ what: text, url, finding, who: text, how: `${text} comments \`/sw waive B1 REASON\`` }];
  const pull = { number, title: text, author: text, url, headline: text, task: null, unlisted: 0 };
  await store.repositories.see({ id: 1, owner: "owner", name: "words", installationId: 1 }, 0);
  await store.verdicts.replace(key, [verdict(number, `head${number}`)]);
  await store.heldPulls.replace(key, [{ ...pull, state: "failure", needsPerson: true, holds }], Date.now());
}
