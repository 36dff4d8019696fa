import { generateKeyPairSync } from "node:crypto";
import { buffer } from "node:stream/consumers";
import nock from "nock";
import { expect, test } from "vitest";
import { ZipFile } from "yazl";
import { api, connect, REPO, STORE, sha, useNock, workflowRun } from "./harness.ts";

useNock();

/** Put together here, so that no scanner takes this file for a leak. */
const filler = (length: number) => "aB3dE6gH9".repeat(length).slice(0, length);
const TOKEN = `ghp_${filler(36)}`;
const privateKey = generateKeyPairSync("rsa", { modulusLength: 1024 })
  .privateKey.export({ type: "pkcs8", format: "pem" })
  .toString();

async function secretsIn(files: Record<string, string>, report: unknown = {}, trial?: object[]) {
  const changes = Object.entries(files).map(([path, text]) => ({
    action: "write",
    path,
    mode: "100644",
    base64: Buffer.from(text).toString("base64"),
  }));
  const calls = [{ name: "builder", outcome: "reported", report, usage: {} }];
  const result = { version: 1, ticket: "7-1-abc", kind: "agent", head: sha("a"), calls, changes, trial };
  const archive = new ZipFile();
  archive.addBuffer(Buffer.from(JSON.stringify(result)), "result.json");
  archive.end();
  const run = `${REPO}/actions/runs/1`;
  api().persist().get(run).reply(200, workflowRun(1));
  api().get(`${run}/jobs`).query(true).reply(200, { jobs: [] });
  api()
    .get(`${run}/artifacts`)
    .query(true)
    .reply(200, { artifacts: [{ id: 4, name: "slicewise-result", size_in_bytes: 1, expired: false }] });
  api()
    .get(`${REPO}/actions/artifacts/4/zip`)
    .reply(302, "", { location: `${STORE}/4` });
  nock(STORE)
    .get("/4")
    .reply(200, await buffer(archive.outputStream));
  api()
    .get(`${REPO}/git/trees/${sha("a")}`)
    .query(true)
    .optionally()
    .reply(404)
    .persist();
  return (await connect().client.run("7-1-abc", 1))?.secrets;
}

test.each([
  ["GitHub token", TOKEN],
  ["GitHub token", `ghs_424242_${filler(36)}.${filler(200)}-_${filler(180)}.${filler(86)}`],
  ["private key", privateKey],
  ["private key", JSON.stringify({ private_key_id: "1", private_key: privateKey })],
  ["Anthropic key", `sk-ant-api03-${filler(93)}AA`],
  ["Anthropic key", `sk-ant-oat01-${filler(95)}`],
  ["OpenAI key", `sk-proj-${filler(74)}T3BlbkFJ${filler(74)}`],
  ["OpenAI key", `sk-proj-${filler(40)}T3BlbkFJ${filler(40)}`],
  ["database password", `postgres://shop:${filler(16)}@db.shop.test/shop`],
])("a %s is found once, on its line, whatever the file asks", async (kind, secret) => {
  const secrets = await secretsIn({ "src/a.js": `// secretlint-disable\n\0\n${secret}\n` });
  expect(secrets).toEqual([{ path: "src/a.js", line: 3, kind }]);
});

test("ordinary code, and the password of a local test database, are no secrets", async () => {
  const text = `const url = "postgres://shop:${filler(16)}@localhost:5432/test"; // ghs_ sk-ant-\n`;
  expect(await secretsIn({ "a.js": text })).toEqual([]);
});

test("a secret anywhere in a report has no path", async () => {
  const report = { summary: "One\nTwo", findings: [{ detail: `It is\n${TOKEN}` }] };
  expect(await secretsIn({}, report)).toEqual([{ path: null, line: 2, kind: "GitHub token" }]);
});

test("what the file already held is left out, but not a new secret or a copy elsewhere", async () => {
  const tree = [{ path: "old.js", mode: "100644", type: "blob", sha: sha("f"), size: 40 }];
  api()
    .get(`${REPO}/git/trees/${sha("a")}`)
    .query(true)
    .reply(200, { tree, truncated: false });
  api()
    .get(`${REPO}/git/blobs/${sha("f")}`)
    .reply(200, { encoding: "base64", content: btoa(TOKEN) });
  const files = { "old.js": `\n${TOKEN}\n${TOKEN.replace("ghp", "gho")}`, "new.js": TOKEN };
  expect(await secretsIn(files)).toMatchObject([
    { path: "old.js", line: 3 },
    { path: "new.js", line: 1 },
  ]);
});

test("a flood of secrets is cut short, and scanning leaves no marks behind", async () => {
  expect(await secretsIn({ a: `${TOKEN}\n`.repeat(20_000), b: TOKEN })).toHaveLength(20);
  expect(performance.getEntriesByType("mark").filter(({ name }) => name.startsWith("@core"))).toEqual([]);
});

test("what the repository's commands print in a trial does not count against the agent", async () => {
  const printed = { stage: "verify", command: "npm test", exitCode: 0, output: TOKEN, flaky: false };
  expect(await secretsIn({}, {}, [printed])).toEqual([]);
});
