import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import type { AgentAdapter } from "../../src/runner/agents/adapter.ts";
import { hostServing } from "../../src/runner/services/health.ts";
import { WAS_REPLACED } from "../../src/runner/workspace/workspace.ts";
import type { CommandRun } from "../../src/ticket/result.ts";
import type { Service } from "../../src/ticket/services.ts";
import type { VerifyTicket } from "../../src/ticket/ticket.ts";
import { freePort } from "../support/free-port.ts";
import { needBubblewrap } from "../support/need.ts";
import { agentCall, agentTicket, startOrigin, verifyTicket } from "./origin.ts";

/** Servers read their answer once, as real ones do their code. */
const serving = (answer: string, onRequest = "") => `const answer = "${answer}";
require("node:http").createServer((request, response) => {
  ${onRequest}
  response.end(answer);
}).listen(process.env.PORT, "127.0.0.1");
`;
const OLD = serving("old");
const NEW = serving("new");
const CRASHES = 'console.error("No such table: items"); process.exit(3);';
const DIES = serving("old", 'if (request.url === "/answer") return process.exit(4);');
const DIES_ONCE = serving(
  "new",
  'const fs = require("node:fs"); if (!fs.existsSync("died")) { fs.writeFileSync("died", ""); process.exit(4); }',
);

const asks = (port: number, answer: string) =>
  `node -e 'require("node:http").get("http://127.0.0.1:${port}/answer", (reply) => reply.on("data", (text) => process.exit(+(text != "${answer}"))))'`;
const web = (port: number, more: Partial<Service> = {}): Service => ({
  name: "web",
  port,
  run: "node server.js",
  startSeconds: 60,
  ...more,
});
const inBrief = ({ stage, exitCode, isOutage, without, flaky }: CommandRun) =>
  [stage, exitCode ?? "-", isOutage && "outage", without && `without ${without.join()}`, flaky && "flaky"]
    .filter((part) => part !== undefined && part !== false)
    .join(" ");

async function provided(port: number, status = 200) {
  const server = createServer((_request, response) => response.writeHead(status).end("provided"));
  await once(server.listen(port, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return server;
}

async function verify(
  [before, after]: readonly (string | null)[],
  fields: (port: number, base: string) => Partial<VerifyTicket> | Promise<Partial<VerifyTicket>>,
  isolation = "off",
) {
  await using origin = await startOrigin({ README: "Web", ...(before && { "server.js": before }) });
  const head = origin.commit({ "server.js": after ?? null });
  const port = await freePort();
  const ticket = verifyTicket(head, {
    version: 4,
    services: [web(port)],
    ...(await fields(port, origin.head)),
  });
  const { result, passed } = await origin.run(ticket, { isolation });
  return { result, passed, port, runs: result.commands.map(inBrief) };
}

const proving = (port: number, base: string) => ({
  proof: { base, testFiles: [], command: asks(port, "new") },
});

test.for<[string, (string | null)[], string[]]>([
  ["each side of a proof is served its own code", [OLD, NEW], ["proof-base 1", "proof-head 0"]],
  ["a crash at start that the base does not have is the change's", [OLD, CRASHES], ["service 3"]],
  ["a crash that the base has too is an outage", [CRASHES, `${CRASHES} // changed`], ["service 3 outage"]],
  ["a change under which the service keeps dying is at fault", [OLD, DIES], ["service 4"]],
  ["a service that dies once is restarted", [OLD, DIES_ONCE], ["proof-base 1", "proof-head 0 flaky"]],
  ["a death under the base's proof is no proof", [DIES, NEW], ["service 4 outage", "proof-head 0"]],
  [
    "a new service is proven against a base without it",
    [null, NEW],
    ["proof-base 1 without web", "proof-head 0"],
  ],
  ["so is the fix of a crash at start", [CRASHES, NEW], ["proof-base 1 without web", "proof-head 0"]],
  ["a new service that crashes is the change's fault", [null, CRASHES], ["service 3"]],
  ["so is one that the change deletes", [OLD, null], ["service 1"]],
])("%s", async ([, versions, expected]) => {
  const { runs, passed, port } = await verify(versions, proving);
  expect(runs).toEqual(expected);
  expect(passed).toBe(!expected[0]?.startsWith("service"));
  expect(await hostServing(port)).toBeUndefined();
});

const PATHLESS = serving("old", 'if (request.url === "/health") response.statusCode = 404;');
const FAILS_ON_BASE = "! grep -qs old server.js";

test.for<[string, (string | null)[], string[], string]>([
  ["the server, where the base's crashes", [CRASHES, null], [], "service 1 outage"],
  ["the server, where the base cannot be set up", [OLD, null], [FAILS_ON_BASE], "service 1 outage"],
  ["a server that lacked only its health path", [PATHLESS, null], [], "service 1"],
  ["the health path", [OLD, PATHLESS], [], "service -"],
])("a change cannot pass by deleting %s", async ([, versions, setup, expected]) => {
  const { runs, passed } = await verify(versions, (port, base) => ({
    services: [web(port, { health: "/health", startSeconds: versions.includes(PATHLESS) ? 5 : 60 })],
    setup,
    commands: ["true"],
    comparesWith: base,
  }));
  expect(runs).toContain(expected);
  expect(passed).toBe(false);
});

test("a server that detaches itself and keeps its port is an outage that says so", async () => {
  const port = await freePort();
  const detaching = `if (process.argv[2]) {
    ${serving("new", 'if (request.url === "/quit") process.exit();')}
    process.send("up");
  } else require("node:child_process").fork(__filename, ["child"], { detached: true, stdio: "ignore" })
    .on("message", () => process.exit(0));`;
  onTestFinished(() =>
    fetch(`http://127.0.0.1:${port}/quit`).then(
      () => {},
      () => {},
    ),
  );
  const { result, passed } = await verify([OLD, detaching], (_port, base) => ({
    services: [web(port)],
    ...proving(port, base),
  }));
  expect(passed).toBe(false);
  expect(result.commands).toContainEqual(
    expect.objectContaining({ isOutage: true, output: expect.stringContaining("in the foreground") }),
  );
});

test("a service that leaves a link in place of the workspace as it stops voids the runs", async () => {
  const swaps = `${NEW}process.on("SIGTERM", () => {
    const [fs, dir] = [require("node:fs"), __dirname];
    fs.renameSync(dir, dir + "-moved");
    fs.symlinkSync(dir + "-moved", dir);
    process.exit();
  });`;
  const onHead = await verify([OLD, swaps], () => ({ commands: ["true"] }));
  expect(onHead.result.commands).toMatchObject([{ exitCode: null, output: `[${WAS_REPLACED}]` }]);
  const onBase = await verify([swaps.replace('"new"', '"old"'), NEW], proving);
  expect(onBase.runs).toEqual(["proof-base -", "proof-head 0"]);
});

test("a health command's output is masked before it is cut, or shown to an agent", async () => {
  await using origin = await startOrigin({ "server.js": OLD });
  const secret = "s3cret-of-the-database";
  const health = { command: 'echo "$DB_PASSWORD"; printf %0290d 0; false' };
  const ticket = verifyTicket(origin.head, {
    version: 4,
    env: ["DB_PASSWORD"],
    secrets: ["DB_PASSWORD"],
    services: [{ name: "db", port: await freePort(), health, startSeconds: 0.1 }],
  });
  const env = { PATH: process.env.PATH, DB_PASSWORD: secret };
  const { result } = await origin.run(ticket, { isolation: "off", env });
  expect(result.commands[0].output).toContain("its health command failed");
  expect(result.commands[0].output).not.toContain(secret.slice(-8));
});

test("a dead service is named with its last output, and with no proof the ticket names the commit to compare", async () => {
  const { result } = await verify([OLD, CRASHES], (_port, base) => ({
    commands: ["true"],
    comparesWith: base,
  }));
  expect(result.commands).toEqual([
    {
      stage: "service",
      service: "web",
      command: "node server.js",
      exitCode: 3,
      output: "[The service web exited with 3 as it started.]\nNo such table: items",
      flaky: false,
    },
  ]);
});

test("with no commit to compare, a crash is an outage, and a service that is yet to be written holds nothing up", async () => {
  expect((await verify([OLD, CRASHES], () => ({ commands: ["true"] }))).runs).toEqual(["service 3 outage"]);
  const unwritten = await verify([OLD, OLD], (port, base) => ({
    services: [web(port, { run: "node later.js" })],
    commands: ["true", "false"],
    comparesWith: base,
  }));
  expect(unwritten.runs).toEqual(["verify 0 without web", "verify 1 without web"]);
});

test.for<[string, Service["health"], string]>([
  ["an open port", undefined, "nothing listens on port"],
  ["a command", { command: "echo Not yet; false" }, "its health command failed: Not yet"],
])("%s is waited for only so long", async ([, health, reason]) => {
  const { runs, result } = await verify([OLD, NEW], (port) => ({
    services: [web(port, { run: "sleep 600", startSeconds: 0.1, health })],
    commands: ["true"],
  }));
  expect(runs).toEqual(["service - outage"]);
  expect(result.commands[0].output).toContain(`was not healthy within 0.1 s: ${reason}`);
});

test.for([
  [200, "verify 0"],
  [302, "verify 0"],
  [503, "service - outage"],
] as const)("a health path that answers %i gives: %s", async ([status, expected]) => {
  const { runs } = await verify([OLD, NEW], async (port) => {
    await provided(port, status);
    return { services: [{ name: "api", port, health: "/health", startSeconds: 0.1 }], commands: ["true"] };
  });
  expect(runs).toEqual([expected]);
});

test("a server that lacks its health path is left running, since the task may be to add that", async () => {
  const lacking = serving("new", 'if (request.url === "/health") response.statusCode = 404;');
  const { runs } = await verify([OLD, lacking], (port) => ({
    services: [web(port, { health: "/health", startSeconds: 5 })],
    commands: [asks(port, "new")],
  }));
  expect(runs).toEqual(["verify 0 without web"]);
});

test("a port that takes a connection only to close it is not up", async () => {
  const port = await freePort();
  (await provided(port)).on("connection", (socket) => socket.destroy());
  expect(await hostServing(port)).toBeUndefined();
});

test("a service that the workflow provides is only checked, and is an outage whenever it is down", async () => {
  const db = (port: number) => ({ name: "db", port, startSeconds: 0.1 });
  const up = await verify([OLD, NEW], async (port) => {
    await provided(port);
    return { services: [db(port)], commands: [asks(port, "provided")] };
  });
  expect(up.runs).toEqual(["verify 0"]);

  const down = await verify([OLD, NEW], (port, base) => ({ services: [db(port)], ...proving(port, base) }));
  expect(down.runs).toEqual(["service - outage"]);
  expect(down.result.commands[0].output).toMatch(
    /db, which the workflow is to provide,.* nothing listens on port/,
  );

  const lost = await verify([OLD, NEW], async (port, base) => {
    const server = await provided(port);
    server.on("request", () => server.close());
    return { services: [db(port)], commands: [asks(port, "other"), "true"], comparesWith: base };
  });
  expect(lost.runs).toEqual(["service - outage", "verify 1"]);
});

test("a port that is taken is an outage, since its server would answer for the commit", async () => {
  const { runs, result } = await verify([OLD, NEW], async (port, base) => {
    await provided(port);
    return proving(port, base);
  });
  expect(runs).toEqual(["service - outage"]);
  expect(result.commands[0].output).toContain("is in use");
});

test("under isolation, the base's criteria and each hunk that is taken back get a service of their own", async (context) => {
  needBubblewrap(context);
  const hunk = (start: number, count: number) => ({
    path: "server.js",
    basePath: "server.js",
    before: { start, count },
    after: { start, count: 1 },
  });
  const confined = `${NEW}require("node:assert").throws(() => require("node:fs").readdirSync("../../../repo"));\n`;
  const { result, runs, port } = await verify(
    [OLD, confined],
    (at, base) => ({
      ...proving(at, base),
      onBase: { base, commands: [asks(at, "old")] },
      hunkSearch: { command: asks(at, "new"), hunks: [hunk(1, 1), hunk(6, 0)], share: 0, leastSeconds: 100 },
    }),
    "on",
  );
  expect(runs).toEqual(["proof-base 1", "proof-head 0"]);
  expect(result.heldOnBase).toEqual([asks(port, "old")]);
  expect(result.hunks.map(({ outcome }: { outcome: string }) => outcome)).toEqual(["needed", "unneeded"]);
  expect(await hostServing(port)).toBeUndefined();
});

test("under a restricted network, commands reach a service, which itself reaches only what is listed", async (context) => {
  needBubblewrap(context);
  const [listed, unlisted] = [await freePort(), await freePort()];
  await Promise.all([provided(listed), provided(unlisted)]);
  const calling = `const reaches = (port) => new Promise((resolve) =>
    require("node:http").get({ host: "127.0.0.1", port }, () => resolve("yes")).on("error", () => resolve("no")));
  require("node:http").createServer(async (_request, response) =>
    response.end([await reaches(${listed}), await reaches(${unlisted})].join())).listen(process.env.PORT, "localhost");`;
  const { runs, port, result } = await verify(
    [OLD, calling],
    (at, base) => ({
      network: { mode: "restricted", hosts: [] },
      services: [
        { name: "db", port: listed, startSeconds: 60 },
        web(at, { health: { command: `${asks(at, "old")} || ${asks(at, "yes,no")}` } }),
      ],
      commands: ["true", asks(listed, "provided")],
      proof: { base, testFiles: [], command: asks(at, "yes,no") },
    }),
    "on",
  );
  expect(runs).toEqual(["verify 0", "verify 0", "proof-base 1", "proof-head 0"]);
  expect(result.commands.map(({ reached }: CommandRun) => reached)).toEqual([[], ["db"], ["web"], ["web"]]);
  expect(await hostServing(port)).toBeUndefined();
});

/** A builder whose calls write these servers in turn. */
async function build(before: string | null, servers: string[], service = web) {
  await using origin = await startOrigin({ README: "Web", ...(before && { "server.js": before }) });
  const port = await freePort();
  const prompts: string[] = [];
  const runAgent: AgentAdapter = async ({ name, prompt }, { workspace }) => {
    writeFileSync(join(workspace, "server.js"), servers[prompts.push(prompt) - 1]!);
    return { name, outcome: "reported", report: { status: "DONE" }, usage: { usd: 0.1 } };
  };
  const proof = { ...proving(port, origin.head).proof, addsChangedTests: false };
  const ticket = agentTicket(origin.head, {
    services: [service(port)],
    calls: [agentCall({ access: "write" })],
    trial: { commands: [proof.command], proof },
  });
  const { result } = await origin.run(ticket, {}, runAgent);
  return { result, prompts, runs: (result.trial ?? []).map(inBrief) };
}

test("a builder that breaks the service is called again with its output, and its trial is served afresh", async () => {
  const { prompts, runs } = await build(OLD, [CRASHES, NEW]);
  expect(prompts[0]).toMatch(/## Services[^]*web: localhost:\d+, by: node server\.js/);
  expect(prompts[1]).toMatch(/This service had to stay up:[^]*No such table: items/);
  expect(runs).toEqual(["verify 0", "proof-base 1"]);
});

test("a builder's second try is held against the base's service, and not against its first", async () => {
  expect((await build(OLD, [CRASHES, `${CRASHES} // again`])).runs).toEqual(["service 3"]);
});

test("a builder is told of a service that does not start, and is not called again for it", async () => {
  const { prompts, runs, result } = await build(CRASHES, [`${CRASHES} // changed`]);
  expect(prompts).toEqual([expect.stringMatching(/These did not start[^]*No such table: items/)]);
  expect(runs).toEqual(["service 3 outage"]);
  expect(result.changes).toHaveLength(1);
});

test("no builder is paid for while the workflow's service is down", async () => {
  const { prompts, result } = await build(OLD, [NEW], (port) => ({ name: "db", port, startSeconds: 0.1 }));
  expect(prompts).toEqual([]);
  expect(result.calls).toMatchObject([
    { outcome: "outage", reason: expect.stringContaining("The service db"), usage: { usd: 0 } },
  ]);
});
