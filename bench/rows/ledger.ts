import assert from "node:assert/strict";
import type { Entry, LedgerEvent } from "../../src/core/ledger/events.ts";
import { type JobName, writeName } from "../../src/core/ledger/names.ts";
import { openStore } from "../../src/store/store.ts";
import { atMost, type Figure, percentile, range, secondsFor } from "../rig/figures.ts";
import { Repository } from "../rig/repository.ts";
import { Rig } from "../rig/rig.ts";
import { neverEnds } from "./load.ts";

const COMMANDS = 20;
const ROUNDS = 3;
const COST = { inputTokens: 1000, outputTokens: 100, usd: 0, isComplete: true, minutes: 1 };

/** What one more run adds to a ledger. */
function eventsOfRun(index: number): LedgerEvent[] {
  const [id, activity] = [`1-${index}-earlier`, `Reading part ${index} of the code`];
  const name = writeName.dispatch(id);
  const url = `https://github.example/owner/words/actions/runs/${index}`;
  return [
    {
      type: "ticket.issued",
      id,
      job: id as JobName,
      activity,
      head: "0".repeat(40),
      tier: "small",
      capUsd: 1,
      findings: [],
    },
    { type: "write.intended", name, marker: `marker${index}` },
    { type: "write.done", name, receipt: { id: String(index), url } },
    { type: "status.changed", headline: activity },
    { type: "ticket.settled", id, outcome: "done", reason: "", url, cost: COST },
  ];
}

class LongTask {
  readonly seconds: number[] = [];
  peakMegabytes = 0;
  readonly #rig: Rig;
  readonly #repository: Repository;

  private constructor(rig: Rig, repository: Repository) {
    this.#rig = rig;
    this.#repository = repository;
  }

  /** A task under way, whose ledger is filled up with finished runs while the server is stopped. */
  static async start(rig: Rig, events: number): Promise<LongTask> {
    const repository = await Repository.create(rig);
    const key = { repository: repository.id, number: await repository.openIssue(["slicewise"]) };
    await rig.rest();
    await rig.server.close();
    const store = await openStore(rig.appOptions.databaseUrl);
    const after: readonly Entry[] = await store.ledger.read(key);
    const more = range(Math.ceil((events - after.length) / eventsOfRun(0).length)).flatMap(eventsOfRun);
    await store.ledger.append(key, { after, events: more, at: Date.now() });
    await store.close();
    return new LongTask(rig, repository);
  }

  /** A new server reads the ledger from disk, and obeys some commands. */
  async measure(): Promise<void> {
    const rig = this.#rig;
    await rig.startServer();
    this.seconds.push(
      await secondsFor(async () => {
        for (const index of range(COMMANDS)) {
          const dollars = 100 + this.seconds.length * COMMANDS + index;
          const requests = await rig.requestsFor(() => this.#repository.comment(1, `/sw budget $${dollars}`));
          const isShown = requests.some(({ requestBody }) =>
            JSON.stringify(requestBody ?? "").includes(`$${dollars}`),
          );
          assert.ok(isShown, "The status comment should show the new budget.");
        }
      }),
    );
    this.peakMegabytes = Math.max(this.peakMegabytes, (await rig.server.usage()).peakMegabytes);
    await rig.server.close();
  }
}

export async function ledger(): Promise<Figure[]> {
  await using one = await Rig.start({ time: "real", executeRun: () => neverEnds });
  await using other = await Rig.start({ time: "real", executeRun: () => neverEnds });
  const [short, long] = [await LongTask.start(one, 1000), await LongTask.start(other, 10_000)];
  for (const _round of range(ROUNDS)) for (const task of [short, long]) await task.measure();

  const [baseline, value] = [percentile(0.5, short.seconds), percentile(0.5, long.seconds)];
  const of = "1,000 events";
  return [
    {
      measure: "10,000 ledger events in a task: time",
      unit: "s",
      value,
      baseline: { value: baseline, of },
      target: atMost(12, value / baseline, "×"),
    },
    {
      measure: "10,000 ledger events in a task: the server's peak memory",
      unit: "MB",
      value: long.peakMegabytes,
      baseline: { value: short.peakMegabytes, of },
      target: atMost(300, long.peakMegabytes, " MB"),
    },
  ];
}
