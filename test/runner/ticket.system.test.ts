import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { runTitle } from "../../src/ticket/ticket.ts";
import { agentCall, agentTicket, RUN_ID, reporting, startOrigin } from "./origin.ts";

const runOf = (id: number, ticket: string) => ({
  id,
  display_title: runTitle(ticket),
  created_at: "2026-01-01T00:00:00Z",
});

test("a ticket runs, and leaves nothing behind", async () => {
  await using origin = await startOrigin();
  const { result, passed } = await origin.run(agentTicket(origin.head), {}, reporting);

  expect(passed).toBe(true);
  expect(result).toEqual({
    version: 1,
    ticket: "t1",
    kind: "agent",
    head: origin.head,
    isIsolated: false,
    calls: [{ name: "call", outcome: "reported", report: {}, usage: {} }],
    changes: [],
  });
  expect(await readdir(join(origin.root, "temp"))).toEqual([]);
});

test("a ticket is found though the repository has been renamed", async () => {
  await using origin = await startOrigin();
  const { result } = await origin.run(agentTicket(origin.head), {
    repository: "owner/former-name",
    ticketId: "t2",
  });

  expect(result.reason).toMatch(/The blob holds the agent ticket t1/);
});

test.each([
  ["another id", {}, { ticketId: "t2" }, /inputs name the agent ticket t2/],
  ["another kind", {}, { kind: "verify" }, /inputs name the verify ticket t1/],
  ["a blob input that is a path", {}, { blob: "../../issues" }, /not a git object id/],
  ["a missing blob", {}, { blob: "a".repeat(40) }, /404.*contents: read/],
  ["a newer version", { version: 5 }, {}, /Action is too old.*version 5.*`slicewise init`/],
  ["an older version", { version: 0 }, {}, /Action is newer than the server.*`slicewise init`/],
  ["a malformed ticket", { head: "main" }, {}, /malformed[^]*full commit SHA/],
  ["a commit that is gone", { head: "b".repeat(40) }, {}, /Could not fetch b{40}/],
  ["an unknown agent", { calls: [agentCall({ agent: "constructor" })] }, {}, /no agent named "constructor"/],
  [
    "a write call with company",
    { calls: [agentCall({ access: "write" }), agentCall()] },
    {},
    /write call beside/,
  ],
])("%s is an error, and no agent runs", async (_name, fields, job, reason) => {
  await using origin = await startOrigin();
  const agent = vi.fn(reporting);
  const { result, passed } = await origin.run({ ...agentTicket(origin.head), ...fields }, job, agent);

  expect(result).toMatchObject({ kind: "error", reason: expect.stringMatching(reason) });
  expect(passed).toBe(false);
  expect(agent).not.toHaveBeenCalled();
});

test("a ticket whose content does not match its hash is refused", async () => {
  await using origin = await startOrigin();
  const ticket = agentTicket(origin.head);
  const blob = origin.upload(ticket);
  origin.api.blobs.set(blob, JSON.stringify({ ...ticket, setup: ["true"] }));

  expect((await origin.run(ticket, { blob }, reporting)).result.reason).toMatch(/has the hash/);
});

test("a re-run is a duplicate, and does not pass", async () => {
  await using origin = await startOrigin();
  const agent = vi.fn(reporting);

  const run = await origin.run(agentTicket(origin.head), { runAttempt: 2 }, agent);
  expect(run).toMatchObject({ result: { kind: "duplicate" }, passed: false });
  expect(agent).not.toHaveBeenCalled();
});

test("an earlier run of the ticket makes a duplicate, even on a later page", async () => {
  await using origin = await startOrigin();
  const others = Array.from({ length: 150 }, (_, index) => runOf(RUN_ID - 1 - index, `other-${index}`));
  origin.api.runs.push(runOf(RUN_ID, "t1"), ...others, runOf(1, "t1"));
  const agent = vi.fn(reporting);

  expect((await origin.run(agentTicket(origin.head), {}, agent)).result.kind).toBe("duplicate");
  expect(agent).not.toHaveBeenCalled();
});

test("the first run works, though a later one has the same ticket", async () => {
  await using origin = await startOrigin();
  origin.api.runs.push(runOf(RUN_ID + 1, "t1"), runOf(RUN_ID, "t1"), runOf(1, "t10"));

  expect((await origin.run(agentTicket(origin.head), {}, reporting)).passed).toBe(true);
});

test.each([
  [[403], "error"],
  [[502, 502, 502], "error"],
  [[502], "agent"],
])("listings of runs that answer %j give a result of kind %s", async (statuses, kind) => {
  await using origin = await startOrigin();
  origin.api.listingFailures.push(...statuses);

  expect((await origin.run(agentTicket(origin.head), {}, reporting)).result.kind).toBe(kind);
});

test.each([
  ["API rate limit exceeded for installation.", /403.*rate limit. Try again later/],
  ["Resource not accessible by integration", /403.*`actions: read`/],
])("a 403 that says %j is explained", async (message, reason) => {
  await using origin = await startOrigin();
  Object.assign(origin.api, { listingFailures: [403], failureBody: { message } });

  expect((await origin.run(agentTicket(origin.head), {}, reporting)).result.reason).toMatch(reason);
});
