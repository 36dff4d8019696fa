import { createHash } from "node:crypto";
import { buffer } from "node:stream/consumers";
import nock from "nock";
import { describe, expect, test } from "vitest";
import { ZipFile } from "yazl";
import { MAX_RESULT_BYTES } from "../../src/ticket/result.ts";
import { api, connect, REPO, STORE, sha, useNock, VISITOR, workflowRun } from "./harness.ts";

useNock();

const TICKET = "7-1-abc";
const RESULT = { version: 1, ticket: TICKET, kind: "verify", head: sha("a"), commands: [] };
const RUNS = `${REPO}/actions/runs`;

const FORGERIES: [string, object][] = [
  ["a person's", { actor: VISITOR }],
  ["another event's", { event: "push" }],
  ["another workflow's", { path: ".github/workflows/other.yml" }],
  ["another ticket's", { display_title: "Slicewise 7-2-abc" }],
];

function zip(files: Record<string, string | Buffer>) {
  const archive = new ZipFile();
  for (const [name, content] of Object.entries(files)) archive.addBuffer(Buffer.from(content), name);
  archive.end();
  return buffer(archive.outputStream);
}

const zipped = (result: unknown) => zip({ "result.json": JSON.stringify(result) });
const artifact = (fields = {}) => ({
  id: 40,
  name: "slicewise-result",
  size_in_bytes: 10,
  expired: false,
  ...fields,
});

function serveList(runs: object[]) {
  api().get(`${REPO}/actions/workflows/slicewise.yml/runs`).query(true).reply(200, { workflow_runs: runs });
}

function serveFinished(id: number, artifacts: object[], jobs: object[] = []) {
  api().persist().get(`${RUNS}/${id}`).reply(200, workflowRun(id));
  api().get(`${RUNS}/${id}/jobs`).query(true).reply(200, { jobs });
  api().get(`${RUNS}/${id}/artifacts`).query(true).reply(200, { artifacts });
}

function serveDownload(archive: Buffer, status = 200) {
  api()
    .get(`${REPO}/actions/artifacts/40/zip`)
    .reply(302, "", { location: `${STORE}/40?signature=1` });
  nock(STORE, { badheaders: ["authorization"] })
    .get("/40?signature=1")
    .reply(status, archive);
}

const readResult = async () => (await connect().client.run(TICKET, 1))?.result;

describe("which run counts", () => {
  test("the earliest that this App dispatched for the ticket", async () => {
    const queued = { status: "queued", path: ".github/workflows/slicewise.yml@refs/heads/main" };
    serveList([
      workflowRun(9, queued),
      workflowRun(8, queued),
      ...FORGERIES.map(([, fields], id) => workflowRun(id, fields)),
    ]);
    expect(await connect().client.run(TICKET, null)).toMatchObject({ id: 8, status: "queued", result: null });
  });

  test.each(FORGERIES)("%s run is not read by its id", async (_name, fields) => {
    api().get(`${RUNS}/1`).reply(200, workflowRun(1, fields));
    expect(await connect().client.run(TICKET, 1)).toBeNull();
  });

  test("a run that has no title yet is still read by its id, until it ends", async () => {
    api()
      .get(`${RUNS}/1`)
      .reply(200, workflowRun(1, { display_title: "Slicewise", status: "pending" }));
    api()
      .get(`${RUNS}/1`)
      .reply(200, workflowRun(1, { status: "in_progress" }));
    const { client } = connect();
    expect(await client.run(TICKET, 1)).toMatchObject({ status: "queued" });
    expect(await client.run(TICKET, 1)).toMatchObject({ status: "running" });
  });

  test("404 is no run, and 500 is no answer", async () => {
    api().get(`${RUNS}/1`).reply(404).get(`${RUNS}/1`).reply(500);
    const { client } = connect();
    expect(await client.run(TICKET, 1)).toBeNull();
    await expect(client.run(TICKET, 1)).rejects.toMatchObject({ status: 500 });
  });

  test("a rerun has no result", async () => {
    api()
      .get(`${RUNS}/1`)
      .reply(200, workflowRun(1, { run_attempt: 2, status: "in_progress" }));
    expect(await connect().client.run(TICKET, 1)).toMatchObject({ status: "completed", result: null });
  });

  test("nor has a run that is rerun while it is read", async () => {
    api()
      .get(`${RUNS}/1`)
      .reply(200, workflowRun(1))
      .get(`${RUNS}/1`)
      .reply(200, workflowRun(1, { run_attempt: 2 }));
    api().get(`${RUNS}/1/jobs`).query(true).reply(200, { jobs: [] });
    api()
      .get(`${RUNS}/1/artifacts`)
      .query(true)
      .reply(200, { artifacts: [artifact()] });
    serveDownload(await zipped(RESULT));
    expect(await readResult()).toBeNull();
  });

  test("a duplicate gives way to the earliest run", async () => {
    serveFinished(2, [artifact()]);
    serveDownload(await zipped({ version: 1, ticket: TICKET, kind: "duplicate" }));
    serveList([workflowRun(2), workflowRun(1, { status: "in_progress" })]);
    expect(await connect().client.run(TICKET, 2)).toMatchObject({ id: 1, status: "running" });
  });
});

describe("a finished run", () => {
  test("has its jobs, billed minutes and result, and is read once", async () => {
    const archive = await zipped(RESULT);
    const times = { started_at: "2026-03-02T12:00:00Z", completed_at: "2026-03-02T12:01:01Z" };
    const jobs = [
      { name: "verify", conclusion: "success" },
      { name: "agent", conclusion: "skipped" },
    ];
    const digest = `sha256:${createHash("sha256").update(archive).digest("hex")}`;
    serveFinished(
      1,
      [artifact({ digest })],
      jobs.map((job) => ({ ...job, ...times })),
    );
    serveDownload(archive);
    const { client } = connect();
    const run = await client.run(TICKET, 1);
    expect(run).toMatchObject({
      status: "completed",
      conclusion: "success",
      jobs,
      minutes: 2,
      result: RESULT,
    });
    expect(await client.run(TICKET, 1)).toBe(run);
  });

  test("may hold a file near the size limit", async () => {
    const change = {
      action: "write",
      path: "a",
      mode: "100644",
      base64: "A".repeat(MAX_RESULT_BYTES - 1000),
    };
    serveFinished(1, [artifact()]);
    serveDownload(await zipped({ ...RESULT, kind: "agent", calls: [], changes: [change] }));
    expect((await readResult())?.kind).toBe("agent");
  });

  test.each([
    ["absent", []],
    ["expired", [artifact({ expired: true })]],
    ["of another name", [artifact({ name: "coverage" })]],
  ])("has no result if the artifact is %s", async (_name, artifacts) => {
    serveFinished(1, artifacts);
    expect(await readResult()).toBeNull();
  });

  test("has no result if the artifact goes before it is fetched", async () => {
    serveFinished(1, [artifact()]);
    api().get(`${REPO}/actions/artifacts/40/zip`).reply(410);
    expect(await readResult()).toBeNull();
  });

  test("is not blamed for an outage of the artifact store", async () => {
    serveFinished(1, [artifact()]);
    serveDownload(Buffer.alloc(0), 503);
    await expect(readResult()).rejects.toThrow("answered 503");
  });
});

describe("a malformed result", () => {
  const malformed = (reason: RegExp) => ({ kind: "malformed", reason: expect.stringMatching(reason) });

  async function understated() {
    const archive = await zip({ "result.json": JSON.stringify(RESULT) + " ".repeat(10_000) });
    const sizeInDirectory = archive.lastIndexOf("PK\x01\x02") + 24;
    archive.writeUInt32LE(100, sizeInDirectory);
    return archive;
  }

  test.each([
    ["two artifacts", [artifact(), artifact({ id: 41 })], /2 artifacts named slicewise-result/],
    [
      "a declared size past the limit",
      [artifact({ size_in_bytes: MAX_RESULT_BYTES + 1 })],
      /larger than 20 MB/,
    ],
  ])("%s, found with no download", async (_name, artifacts, reason) => {
    serveFinished(1, artifacts);
    expect(await readResult()).toEqual(malformed(reason));
  });

  test("a wrong digest", async () => {
    serveFinished(1, [artifact({ digest: "sha256:00" })]);
    serveDownload(await zipped(RESULT));
    expect(await readResult()).toEqual(malformed(/does not match the digest/));
  });

  test.each<[string, () => Buffer | Promise<Buffer>, RegExp]>([
    ["a download past the limit", () => Buffer.alloc(MAX_RESULT_BYTES + 1), /larger than 20 MB/],
    [
      "a file past the limit",
      () => zip({ "result.json": Buffer.alloc(MAX_RESULT_BYTES + 1) }),
      /larger than 20 MB/,
    ],
    ["a file larger than it says", understated, /not a valid zip/],
    ["no zip", () => Buffer.from("text"), /not a valid zip/],
    ["an empty zip", () => zip({}), /result.json and nothing else/],
    ["two files", () => zip({ "result.json": JSON.stringify(RESULT), more: "" }), /and nothing else/],
    ["another file", () => zip({ "other.json": JSON.stringify(RESULT) }), /and nothing else/],
    ["no JSON", () => zip({ "result.json": "Looks good!" }), /not valid JSON/],
    ["no version", () => zipped(null), /no version/],
    ["a wrong field", () => zipped({ ...RESULT, head: "main" }), /head: must be a full commit SHA/],
    [
      "an endless list",
      () => zipped({ ...RESULT, commands: Array(10_001).fill(0) }),
      /more than 10,000 items/,
    ],
    ["another ticket's", () => zipped({ ...RESULT, ticket: "7-2-abc" }), /another ticket/],
  ])("%s", async (_name, archive, reason) => {
    serveFinished(1, [artifact()]);
    serveDownload(await archive());
    expect(await readResult()).toEqual(malformed(reason));
  });

  test.each([
    [2, /newer than the server.*version 2.*Update the Slicewise server/],
    [0, /too old.*version 0.*`slicewise init`/],
  ])("of version %i needs a person", async (version, reason) => {
    serveFinished(1, [artifact()]);
    serveDownload(await zipped({ version }));
    expect(await readResult()).toEqual({ ...malformed(reason), needsPerson: true });
  });
});

describe("a run's screenshots", () => {
  const png = (size: number) => Buffer.concat([Buffer.from("89504e470d0a1a0a", "hex"), Buffer.alloc(size)]);
  const read = (...names: string[]) => connect().client.screenshots(1, names);
  function serve(archive: Buffer, status = 200) {
    const artifacts = [artifact({ id: 41 }), artifact({ name: "slicewise-screenshots" })];
    api().get(`${RUNS}/1/artifacts`).query(true).reply(200, { artifacts });
    serveDownload(archive, status);
  }

  test("are those that were asked for, are pictures, and fit in a ticket or are copies", async () => {
    const large = png(3 * 1024 * 1024);
    serve(
      await zip({
        "c.png": png(1),
        "b.png": Buffer.from(large).fill(1, 100),
        "a.jpg": large,
        "copy.png": large,
        "text.png": "text",
        "other.png": png(1),
      }),
    );
    const pictures = await read("a.jpg", "b.png", "text.png", "missing.png", "c.png", "copy.png");
    expect([...pictures].map(([name, { type }]) => `${name} ${type}`)).toEqual([
      "a.jpg png",
      "c.png png",
      "copy.png png",
    ]);
  });

  test("are none if the archive is damaged", async () => {
    serve(Buffer.from("no zip"));
    expect(await read("a.png")).toEqual(new Map());
  });

  test("are asked for again after a failed download", async () => {
    serve(Buffer.alloc(0), 500);
    await expect(read("a.png")).rejects.toThrow("500");
  });
});
