/** Runs rows through `decide`. This is the only file here that knows the shape of a situation or a decision. */

import { describe, expect, test } from "vitest";
import { decide } from "../../../src/core/decide.ts";
import type { LedgerEvent } from "../../../src/core/ledger/events.ts";
import { kindOfWrite } from "../../../src/core/ledger/names.ts";
import { GATE_CHECK } from "../../../src/core/model/checks.ts";
import type { NamedWrite } from "../../../src/core/model/effects.ts";
import { factKey } from "../../../src/core/model/facts.ts";
import type { Phase } from "../../../src/core/model/labels.ts";
import type { CheckView } from "../../../src/core/model/verdict.ts";
import type { Decision, Situation } from "../../../src/core/turn/decision.ts";
import { after, all, checkOf } from "./changes.ts";
import { type Change, Scene, SELF, TASK, TITLE } from "./scene.ts";

/** What the rules do next. Whatever a row leaves out of the first six must be absent, so no merge goes unnoticed. */
export interface Next {
  phase: Phase | undefined;
  /** The task's headline: `asks` if a person must act, and otherwise `says`. */
  says?: string;
  asks?: string;
  /** Every write and run, but for the status comment and the comment that asks. */
  wants?: string[];
  /** Every event, but for bookkeeping. */
  records?: string[];
  isGateGreen?: boolean;

  /** The rest is checked only where a row gives it. */
  wakesIn?: number | null;
  mergeAwaitsChecks?: boolean;
  /** The states of the App's checks, by the last word of their names. */
  checks?: Record<string, string>;
  /** Part of the ticket of the run that is wanted. */
  ticket?: object;
  /** Part of one of the events. */
  event?: object;
  /** Words in one of the writes, events or checks. */
  mentions?: string;
  /** Words in none of them. */
  omits?: string;
}

type Given = Change | { never: Change[] };
type Row = [name: string, given: Given[], next: Next];

/** Leaves these steps out of the mergeable default. */
export function never(...steps: Change[]): Given {
  return { never: steps };
}

export function table(title: string, mergeable: Change[], rows: Row[]) {
  describe(`${title}`, () => {
    for (const [name, given, { ticket, event, mentions = "", omits, checks = {}, ...expected }] of rows) {
      test(`${name}`, () => {
        const { details, ...next } = whatNext(sceneOf(mergeable, given));
        expect(next).toEqual({
          wakesIn: next.wakesIn,
          mergeAwaitsChecks: next.mergeAwaitsChecks,
          wants: [],
          records: [],
          isGateGreen: false,
          ...expected,
        });
        expect(omits && details.text.includes(omits), omits).toBeFalsy();
        expect(details).toMatchObject({
          checks,
          text: expect.stringContaining(mentions),
          ...(ticket && { ticket }),
          events: expect.arrayContaining([event ?? []].flat().map((part) => expect.objectContaining(part))),
        });
      });
    }
  });
}

/** Decides once, and adds what that records to the ledger. */
export const decided: Change = (scene) => {
  for (const { type, ...data } of decideOn(scene, new Map()).events) scene.record(type, data as never);
};

/** The App has decided once on the scene as it stands, and keeps only the events of this type. */
export function noted(kept: LedgerEvent["type"]): Change {
  return (scene) => {
    const { checks } = scene.pull;
    for (const { type, ...data } of whatNext(scene).details.events)
      if (type === kept) scene.record(type, data as never);
    scene.setPull({ checks });
  };
}

/** The App has noted what bears on its refused writes. */
export const looked = noted("write.circumstances-seen");

/** The App has started its waits, and so much time has passed since. */
export function waited(milliseconds: number): Change {
  return all(noted("wait.started"), after(milliseconds));
}

function sceneOf(mergeable: Change[], given: Given[]): Scene {
  const omitted = given.flatMap((item) => ("never" in item ? item.never : []));
  if (!omitted.every((step) => mergeable.includes(step))) throw new Error("The default has no such step.");
  const scene = new Scene();
  for (const step of mergeable) if (!omitted.includes(step)) step(scene);
  for (const item of given) if (!("never" in item)) item(scene);
  return scene;
}

/** A merge waits until GitHub shows the checks, so a first decision only finds out what they are. */
function whatNext(scene: Scene) {
  const facts = new Map<string, unknown>();
  const shown = checksIn(decideOn(scene, facts));
  // That decision's events are not kept, so the gate's record of them would look like a lost ledger.
  const ours = shown.map((check) => {
    const summary = check.summary.replace(/\n\n<!-- slicewise:record .*$/, "");
    return checkOf(check.name, check.state, { ...check, summary, isOwn: true });
  });
  const kept = scene.pull.checks.filter((old) => !old.isOwn || !shown.some(({ name }) => name === old.name));
  if (scene.showsChecks) scene.setPull({ checks: [...kept, ...ours] });

  const decision = decideOn(scene, facts);
  const { events, writes, wakeAt, mergeAwaitsChecks } = decision;
  const checks = new Map([...shown, ...checksIn(decision)].map(({ name, state }) => [name, state]));
  const status = [...scene.ledger.map(({ event }) => event), ...events].findLast(
    (event) => event.type === "status.changed",
  )!;
  return {
    phase: status.phase,
    [status.waits?.length ? "asks" : "says"]: status.headline,
    // Leaving a queue is sent first, whichever rule asked last.
    wants: writes.flatMap(inWords).sort((a, b) => Number(b === "dequeue") - Number(a === "dequeue")),
    records: events.flatMap(eventInWords),
    isGateGreen: checks.get(GATE_CHECK) === "success",
    wakesIn: wakeAt && wakeAt - scene.now,
    mergeAwaitsChecks,
    details: {
      checks: Object.fromEntries([...checks].map(([name, state]) => [name.split(" ").at(-1), state])),
      ticket: writes.flatMap(({ write }) => (write.kind === "dispatch" ? [write.ticket] : []))[0],
      events,
      text: JSON.stringify([writes, events, shown]),
    },
  };
}

function checksIn({ projections }: Decision): CheckView[] {
  return projections.flatMap((projection) => (projection.kind === "check" ? [projection.check] : []));
}

function decideOn(scene: Scene, facts: Map<string, unknown>): Decision {
  for (;;) {
    const outcome = decide({ ...situationOf(scene), facts });
    if (outcome.kind === "decided") return outcome;
    if (outcome.kind !== "needs-facts") throw new Error("The task's own issue was taken for a pull request.");
    for (const request of outcome.requests) facts.set(factKey(request), scene.answer(request));
  }
}

function situationOf(scene: Scene) {
  const { ledger, config, now, pull, otherPulls, branches, mergeMethods } = scene;
  const url = "https://github.test/acme/app";
  const main = { defaultBranch: "main", defaultHead: branches.get("main")! };
  const issue = { databaseId: 1, number: TASK, url, title: TITLE, body: "", isOpen: true, edit: null };
  return {
    number: TASK,
    ledger,
    snapshot: {
      repository: { url, ...main, configFiles: [], configBlob: null, mergeMethods },
      issues: [
        { ...issue, labels: ["slicewise"], comments: scene.taskComments, timeline: [], withheld: [] },
        ...scene.subIssues,
      ],
      pulls: [pull, ...otherPulls],
      branches: new Map([...branches].filter(([name]) => name !== "main")),
      mayChangeConfig: false,
    },
    signals: [],
    config,
    configProblems: [],
    self: SELF,
    listeningSince: 0,
    now,
    nonce: "nonce",
  } satisfies Omit<Situation, "facts">;
}

function inWords({ name, write }: NamedWrite): string[] {
  switch (write.kind) {
    case "merge":
      return [`${write.method} #${write.pull} at ${write.sha}`];
    case "enqueue":
      return [`enqueue ${write.sha}`];
    case "sync":
      return [`sync from ${write.from}`];
    case "retitle":
      return [`retitle to ${write.title}`];
    case "rerun-failed-jobs":
      return [`rerun ${write.runId}`];
    case "dispatch": {
      const { ticket } = write;
      return [`run ${ticket.kind === "agent" ? ticket.calls[0]!.role : ticket.kind} on ${ticket.head}`];
    }
    case "comment":
      return ["status", "ask"].includes(kindOfWrite(name)) ? [] : [`comment: ${kindOfWrite(name)}`];
    default:
      return [write.kind];
  }
}

const BOOKKEEPING = [
  "rerun.requested",
  "write.circumstances-seen",
  "posts.noted",
  "status.changed",
  "ticket.issued",
  "ticket.panel-set",
  "write.queued",
  "comment.handled",
  "thread.resolved",
  "finding.fix-noted",
];

function eventInWords(event: LedgerEvent): string[] {
  if (event.type === "finding.raised") return [`${event.finding.severity}: ${event.finding.title}`];
  if (event.type === "finding.cleared") return [`${event.id} ${event.clearance.how}`];
  if (event.type === "ticket.settled") return [`run ${event.outcome}`];
  if (event.type === "verification.finished")
    return [
      event.verification.passed ? "verification passed" : `verification failed: ${event.verification.note}`,
    ];
  // Every lane that asks nobody has the first of these waits, and most rows about checks have another.
  if ("occasion" in event && /^(?:moving|checks|absent|title)\//.test(event.occasion)) return [];
  return BOOKKEEPING.includes(event.type) ? [] : [event.type];
}
