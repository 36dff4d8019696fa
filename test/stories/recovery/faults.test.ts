import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import type { Fault } from "../../../src/sandbox/exchange.ts";
import { SELF, type Story, startStory } from "../../support/story/story.ts";
import { planOf } from "../../support/story/toy-agent.ts";
import { outcomeOf, playTask } from "./acts.ts";

const plan = planOf("apple", "pear after s1");
/** To try others: `SEEDS=1,2,3 npx vitest run test/stories/recovery/faults.test.ts`. */
const SEEDS = (process.env.SEEDS ?? "1").split(",").map(Number);

let clean: ReturnType<typeof outcomeOf> | undefined;

async function playCleanly() {
  await using story = await startStory({ plan });
  await playTask(story);
  return await outcomeOf(story);
}

async function expectCleanOutcome(story: Story) {
  clean ??= playCleanly();
  expect(await outcomeOf(story)).toEqual(await clean);
}

/** Numbers from 0 to 1, the same for a seed. */
function seeded(seed: number): () => number {
  let state = seed * 7919;
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
}

test("with no webhook delivered at all, a task ends as it does with them", async () => {
  await using story = await startStory({ plan, polls: true });
  expect(story.webhookUrl).toBeUndefined();
  await playTask(story);
  await expectCleanOutcome(story);
});

/** Puts itself between GitHub and the App, and counts what it does to deliveries. */
async function mistreatWebhooks(story: Story, random: () => number) {
  const url = story.webhookUrl ?? "";
  const counts = { dropped: 0, repeated: 0, reordered: 0 };
  let late: (() => Promise<unknown>)[] = [];

  async function relay(headers: IncomingHttpHeaders, body: string) {
    const kept = Object.entries(headers).filter(([name]) => /^(x-|content-type)/.test(name));
    const send = async () => (await fetch(url, { method: "POST", headers: kept as string[][], body })).text();
    const fate = (["dropped", "repeated", "reordered"] as const)[Math.floor(random() * 10)];
    if (fate) counts[fate]++;
    if (fate === "dropped") return;
    if (fate === "reordered") return void late.push(send);
    const sends = [send, ...(fate === "repeated" ? [send] : []), ...late.reverse()];
    late = [];
    for (const each of sends) await each();
  }

  const server = createServer((request, response) => {
    void text(request)
      .then((body) => relay(request.headers, body))
      .then(
        () => response.end(),
        () => response.destroy(),
      );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  story.github.setWebhookUrl(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
  return counts;
}

test.each(SEEDS)(
  "with 3 in 10 webhooks dropped, repeated or reordered, it ends the same (seed %i)",
  async (seed) => {
    await using story = await startStory({ plan });
    const counts = await mistreatWebhooks(story, seeded(seed));
    await playTask(story);
    await expectCleanOutcome(story);
    expect(Math.min(...Object.values(counts))).toBeGreaterThan(0);
  },
);

const FAULTS: Omit<Fault, "when">[] = [
  {
    status: 403,
    body: { message: "You have exceeded a secondary rate limit" },
    headers: { "retry-after": "30" },
  },
  { status: 429, body: { message: "Too many requests" }, headers: { "retry-after": "5" } },
  { status: 502 },
];

test.each(SEEDS)("with 1 in 10 calls answered 403, 429 or 502, it ends the same (seed %i)", async (seed) => {
  await using story = await startStory({ plan });
  const random = seeded(seed);
  let lostWrites = 0;
  story.github.intercept(({ who, method, route }) => {
    const fault = who === SELF || who === "app" ? FAULTS[Math.floor(random() * 30)] : undefined;
    if (!fault) return undefined;
    const when = random() < 0.5 ? "before" : "after";
    if (when === "after" && method !== "GET" && route !== "/graphql") lostWrites++;
    return { ...fault, when };
  });
  await playTask(story);
  await expectCleanOutcome(story);
  expect(lostWrites).toBeGreaterThan(0);
  expect(story.errors.splice(0).filter((error) => !/rate limit|Server Error/.test(error))).toEqual([]);
});
