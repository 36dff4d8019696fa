import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { DEFAULT_CONFIG } from "../../src/core/config/schema.ts";
import { termsForVerifying } from "../../src/core/runs/terms.ts";
import { folderOf, RELEASES } from "../release/fixtures.ts";
import { unpackInstalled } from "../release/installed.ts";
import { freePort } from "../support/free-port.ts";
import { commandTicket, type Origin, startOrigin, verifyTicket } from "./origin.ts";
import { outputsOf, plant } from "./programs.ts";
import { runAction } from "./run-action.ts";

const SHOP = "dummy-shop-secret";
const marked = { version: 4 as const, env: ["SHOP"], secrets: ["SHOP"] };
const job = { env: { SHOP }, isolation: "off" };
const transcriptIn = ({ root }: Origin) => join(root, "temp/slicewise-transcripts/call.jsonl");

test("commands and services get a secret variable, and the log and the result do not", async () => {
  await using origin = await startOrigin();
  const commands = ['echo "${#SHOP} $SHOP"; printf %s "$SHOP" | base64'];
  const services = [
    { name: "web", port: await freePort(), run: 'echo "no $SHOP"; exit 1', startSeconds: 30 },
  ];
  const plain = await origin.run(verifyTicket(origin.head, { ...marked, commands }), job);
  const served = await origin.run(verifyTicket(origin.head, { ...marked, commands, services }), job);

  expect(outputsOf(plain.result)).toEqual(["17 ***\n***\n"]);
  expect(outputsOf(served.result).join()).toContain("no ***");
  expect(JSON.stringify([plain, served])).not.toContain(SHOP);
});

test("an agent's prompt and report are masked, and it leaves no transcript unasked", async () => {
  await using origin = await startOrigin();
  const command = `printf '{"report":"%s, in %s prompts"}' "$SHOP" "$(grep -c "$SHOP" || true)"`;
  const ticket = { ...commandTicket(origin.head, command, { prompt: `It is ${SHOP}.` }), ...marked };

  expect((await origin.run(ticket, job)).result.calls[0].report).toBe("***, in 0 prompts");
  expect(existsSync(transcriptIn(origin))).toBe(false);
});

test.each([
  ["its text", 'echo "$SHOP" > notes'],
  ["base64", 'echo "$SHOP" | base64 > notes'],
  ["its name", 'touch "notes-$SHOP"'],
])("a change that holds a secret in %s is refused", async (_name, command) => {
  await using origin = await startOrigin();
  const ticket = commandTicket(
    origin.head,
    `cd "$(grep -o '"workspace":"[^"]*' | cut -c14-)"; ${command}; echo '{"report":{}}'`,
    { access: "write" },
  );
  const { result } = await origin.run({ ...ticket, ...marked }, job);

  expect(result).toMatchObject({
    changes: [],
    calls: [{ reason: expect.stringMatching(/"notes[-*]*" holds.*`secrets`/) }],
  });
});

test("a file that held a secret before can still be changed", async () => {
  await using origin = await startOrigin({ ".env.example": `SHOP=${SHOP}\n` });
  const command = `cd "$(grep -o '"workspace":"[^"]*' | cut -c14-)"; echo A=1 >> .env.example; echo '{"report":{}}'`;
  const { result } = await origin.run(
    { ...commandTicket(origin.head, command, { access: "write" }), ...marked },
    job,
  );

  expect(result).toMatchObject({ changes: [{ path: ".env.example" }], calls: [{ outcome: "reported" }] });
});

test("a value too short to mask stops the job, and a missing one is only mentioned", async () => {
  await using origin = await startOrigin();
  const ticket = verifyTicket(origin.head, { ...marked, commands: ["true"] });

  expect((await origin.run(ticket, { env: { SHOP: "e" } })).result).toMatchObject({
    needsPerson: true,
    reason: expect.stringMatching(/value of SHOP has no line of 8 characters.*under `env`/),
  });
  expect(await origin.run(ticket)).toMatchObject({
    passed: true,
    log: expect.stringContaining("no value for it"),
  });
});

test("a job with a secret variable is isolated or refused, and gets no Docker", async () => {
  await using origin = await startOrigin();
  plant(origin, "broken/bwrap", "#!/bin/sh\nexit 1");
  const env = { SHOP, PATH: `${origin.root}/broken:${process.env.PATH}` };
  const reasonFor = async (terms: object) =>
    (await origin.run(verifyTicket(origin.head, { ...marked, ...terms }), { env })).result.reason;

  expect(await reasonFor({})).toMatch(/^Nothing was run.*a secret variable/);
  expect(await reasonFor({ docker: true })).toMatch(/^Nothing was run: with `docker: true`/);
});

test("a call that fails or is stopped leaves its transcript, masked", async () => {
  await using origin = await startOrigin();
  const terms = { ...marked, transcripts: true };
  await origin.run({ ...commandTicket(origin.head, 'echo "no $SHOP" >&2; exit 3'), ...terms }, job);
  const stop = new AbortController();
  await origin.run(
    { ...commandTicket(origin.head, "true"), ...terms },
    { ...job, signal: stop.signal },
    (_call, place) => {
      place.onEvent({ said: SHOP }, []);
      expect(readFileSync(transcriptIn(origin), "utf8")).toContain('"said"');
      stop.abort();
      throw new Error("stopped");
    },
  );

  const entries = readFileSync(transcriptIn(origin), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(entries.filter((entry) => !entry.log?.startsWith("Starting"))).toMatchObject([
    { prompt: "Do the work." },
    { log: "no ***" },
    { result: { reason: expect.stringMatching(/code 3[^]*no \*{3}$/) } },
    { prompt: "Do the work." },
    { event: { said: "***" } },
    { result: { reason: "The agent crashed: stopped" } },
  ]);
});

test.for(RELEASES)("the Action of %s refuses a ticket with a secret variable", async (release) => {
  await using origin = await startOrigin();
  const { files } = await unpackInstalled(folderOf(release));
  const terms = termsForVerifying(
    { ...DEFAULT_CONFIG, secrets: ["SHOP"] },
    { default: "main", base: "main" },
  );
  const ticket = verifyTicket(origin.head, { ...terms, commands: [`touch ${origin.root}/ran`] });

  expect(
    await runAction(origin, files.get(".github/actions/slicewise/index.cjs") ?? "", ticket),
  ).toMatchObject({
    kind: "error",
    reason: expect.stringMatching(/too old.*version 4.*slicewise init/),
  });
  expect(existsSync(join(origin.root, "ran"))).toBe(false);
});
