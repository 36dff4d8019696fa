import assert from "node:assert/strict";
import { createHmac, randomUUID } from "node:crypto";
import { once } from "node:events";
import { connect } from "node:net";
import { openDatabase } from "../../src/store/drivers/database.ts";
import { type Figure, percentile, range, secondsFor } from "../rig/figures.ts";
import { Repository } from "../rig/repository.ts";
import { Rig } from "../rig/rig.ts";
import { serveApart } from "../rig/server.ts";

const CONNECTIONS = 32;
const KEYS = 200;
const BODY_BYTES = 16_000;
const ROUNDS = 5;
const ROUND_MS = 1000;

interface Round {
  readonly rate: number;
  /** Other work on the machine changes this less than the rate. It leaves out the wait for the disk. */
  readonly cpuMicroseconds: number;
}

interface Signed {
  readonly body: Buffer;
  readonly signature: string;
}

/** Every delivery is new and wakes a key. GitHub does not answer meanwhile, so that only intake is timed. */
export async function acks(): Promise<Figure[]> {
  let sample: object = {};
  await using rig = await Rig.start({
    time: "real",
    onEvent({ name, payload }) {
      if (name === "issue_comment") sample = payload;
    },
  });
  rig.github.setWebhookUrl(undefined);
  const repository = await Repository.create(rig);
  await repository.comment(await repository.openPull(), "BLOCKER: it loses words");
  const deliveries = range(KEYS).map((index) => signed(sample, index + 1, rig.github.app.webhookSecret));
  rig.github.intercept(() => new Promise(() => {}));

  const bare = await serveApart(rig.appOptions, "bare-probot");
  const rounds = new Map([bare, rig.server].map((server) => [server, [] as Round[]]));
  let acked = 0;
  try {
    for (const round of range(1 + ROUNDS)) {
      for (const [server, results] of rounds) {
        let count = 0;
        const before = await server.usage();
        const seconds = await secondsFor(async () => (count = await flood(server.webhookUrl, deliveries)));
        const cpuSeconds = (await server.usage()).cpuSeconds - before.cpuSeconds;
        if (round > 0) results.push({ rate: count / seconds, cpuMicroseconds: (cpuSeconds * 1e6) / count });
        if (server !== bare) acked += count;
      }
    }
  } finally {
    await Promise.all([bare.close(), rig.server.close()]);
  }
  assert.equal(await storedDeliveries(rig.appOptions.databaseUrl), acked, "Every ack should have its row.");

  const medians = (field: keyof Round): number[] =>
    [...rounds.values()].map((results) =>
      percentile(
        0.5,
        results.map((result) => result[field]),
      ),
    );
  const [baseline = 0, value = 0] = medians("rate");
  const [baselineCost = 0, cost = 0] = medians("cpuMicroseconds");
  return [
    {
      measure: "Webhook acks, each synced to disk",
      unit: "a second",
      value,
      baseline: { value: baseline, of: "a bare Probot" },
      target: { text: "≥ 0.7×", isMet: value / baseline >= 0.7 },
    },
    {
      measure: "The server's CPU time for an ack",
      unit: "µs",
      value: cost,
      baseline: { value: baselineCost, of: "a bare Probot" },
    },
  ];
}

function signed(sample: object, number: number, secret: string): Signed {
  const payload = structuredClone(sample) as { issue: { number: number; body: string } };
  payload.issue.number = number;
  payload.issue.body = "".padEnd(BODY_BYTES - JSON.stringify(payload).length, "Some words. ");
  const body = Buffer.from(JSON.stringify(payload));
  return { body, signature: createHmac("sha256", secret).update(body).digest("hex") };
}

/** Counts the acks of one round. It writes HTTP by hand, since a client library would be the slowest part. */
async function flood(webhookUrl: string, deliveries: readonly Signed[]): Promise<number> {
  const { hostname, host, port, pathname } = new URL(webhookUrl);
  const endAt = performance.now() + ROUND_MS;
  let sent = 0;

  async function keepSending(): Promise<void> {
    const socket = connect({ host: hostname, port: Number(port), noDelay: true }).setEncoding("latin1");
    while (performance.now() < endAt) {
      const { body, signature } = deliveries[sent++ % deliveries.length] as Signed;
      socket.cork();
      socket.write(
        `POST ${pathname} HTTP/1.1\r\nhost: ${host}\r\ncontent-type: application/json\r\n` +
          `content-length: ${body.length}\r\nx-github-event: issue_comment\r\n` +
          `x-github-delivery: ${randomUUID()}\r\nx-hub-signature-256: sha256=${signature}\r\n\r\n`,
      );
      socket.write(body);
      socket.uncork();
      const [reply] = (await once(socket, "data")) as [string];
      assert.match(reply, /^HTTP\/1\.1 200 .*\bok\n/s);
    }
    socket.destroy();
  }
  await Promise.all(range(CONNECTIONS).map(keepSending));
  return sent;
}

async function storedDeliveries(file: string): Promise<number> {
  const db = await openDatabase(file);
  const rows = await db.selectFrom("deliveries").select("id").execute();
  await db.destroy();
  return rows.length;
}
