import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test, type TestContext } from "vitest";
import { MAX_CHANGED_BYTES } from "../../src/runner/collect/changes.ts";
import { asking, HOLDS_NO_TOKEN, pin, scripted, startHost } from "./hosted.ts";
import { agentCall, agentTicket, startOrigin, verifyTicket } from "./origin.ts";
import { need, needBubblewrap } from "../support/need.ts";

const TRACK = "git lfs install --local; git lfs track '*.bin'";
const WITH_LFS = asking({ lfs: true });
const calls = [agentCall({ access: "write" })];

async function startWithLfs(context: TestContext, script = "printf one > a.bin; printf two > b.bin") {
  need(context, "git-lfs", "version");
  const host = await startHost();
  return { ...host, head: await host.shop.commit(`${TRACK}; ${script}`) };
}

const contents = (result: any) =>
  Object.fromEntries(result.changes.map(({ path, base64 }: any) => [path, base64 ? atob(base64) : null]));

test("LFS files are real, in a submodule and on the proof's base too, and git status is clean", async (context) => {
  const host = await startWithLfs(context);
  const pinned = await (await host.repository("lib")).commit(`${TRACK}; printf lib > c.bin`);
  const base = await host.shop.commit(pin("lib", "../lib", pinned));
  const head = await host.shop.commit("git checkout -qb topic; printf ONE > a.bin; printf TWO > b.bin");
  const commands = ["touch a.bin; git status --porcelain --ignored", HOLDS_NO_TOKEN];
  const proof = { base, testFiles: ["b.bin"], command: "cat *.bin lib/*.bin; grep -q ONE a.bin" };
  const ticket = verifyTicket(head, { ...asking({ lfs: true, submodules: true }), commands, proof });

  expect(await host.run(ticket)).toMatchObject({ passed: true, outputs: ["", "", "oneTWOlib", "ONETWOlib"] });
  const { outputs } = await host.run(verifyTicket(head, { commands: ["cat a.bin"] }));
  expect(outputs[0]).toMatch(/^version https:\/\/git-lfs/);
});

test("an agent's work at an LFS path comes back as content, or is left out", async (context) => {
  const host = await startWithLfs(
    context,
    `for name in edited rewritten removed untouched; do printf $name > $name.bin; done; head -c ${MAX_CHANGED_BYTES + 1} /dev/zero > large.bin`,
  );
  const script = `printf new | tee edited.bin added.bin; printf rewritten > rewritten.bin; rm removed.bin
    touch large.bin; echo more | cat large.bin - > larger.bin; echo unsent | git lfs clean > pointer.bin`;
  const { result } = await host.run(agentTicket(host.head, { ...WITH_LFS, calls }), {}, scripted(script));

  expect(contents(result)).toEqual({ "added.bin": "new", "edited.bin": "new", "removed.bin": null });
  expect(result.leftOut).toEqual(
    ["larger.bin", "pointer.bin"].map((path) => ({ path, why: "lfs", rule: "filter=lfs" })),
  );
});

test("submodules and LFS work under isolation, where a submodule token puts a job", async (context) => {
  needBubblewrap(context);
  const host = await startWithLfs(context);
  const pinned = await (await host.repository("lib", { isPrivate: true })).commit("printf lib > file");
  const head = await host.shop.commit(pin("lib", "../lib", pinned));
  const setup = ['test -z "$(git status --porcelain)" && cat a.bin lib/file > ~/seen'];
  const ticket = agentTicket(head, { ...asking({ lfs: true, submodules: true }), setup, calls });
  const variables = { SLICEWISE_SUBMODULE_TOKEN: host.token, SLICEWISE_ISOLATION: "with-secrets" };
  const { result, log } = await host.run(ticket, variables, scripted("cp ~/seen b.bin; touch lib/new"));

  expect(log).toContain("under bubblewrap");
  expect([contents(result), result.leftOut]).toEqual([
    { "b.bin": "onelib" },
    [{ path: "lib/new", why: "submodule" }],
  ]);
});

test("untouched LFS files are no change, even if the agent removes their attribute", async (context) => {
  const host = await startWithLfs(context);
  const ticket = agentTicket(host.head, { ...WITH_LFS, calls });
  const { result } = await host.run(ticket, {}, scripted("rm .gitattributes"));

  expect([contents(result), result.leftOut]).toEqual([{ ".gitattributes": null }, undefined]);
});

test("without `lfs`, a pointer may move, and new content comes back as it is", async (context) => {
  const host = await startWithLfs(context);
  const script = "mv a.bin moved.bin; printf new > b.bin";
  const { result } = await host.run(agentTicket(host.head, { calls }), {}, scripted(script));

  expect(contents(result)).toEqual({
    "a.bin": null,
    "b.bin": "new",
    "moved.bin": await host.shop.sh("git show HEAD:a.bin; echo"),
  });
});

test("a merge never mixes two pointers, and brings the incoming side's content", async (context) => {
  const host = await startWithLfs(context);
  const head = await host.shop.commit("git checkout -qb topic; printf ours > a.bin");
  const from = await host.shop.commit("git checkout -q main; printf theirs | tee a.bin b.bin");
  const ticket = agentTicket(head, { ...WITH_LFS, calls, merge: { from, base: host.head } });
  const { result } = await host.run(ticket, {}, scripted("cat a.bin b.bin > seen"));

  expect(contents(result)).toEqual({ seen: "ourstheirs" });
  expect(result.calls[0].report.prompt).toContain('"a.bin": both sides changed it');
});

test("only the base's .lfsconfig counts", async (context) => {
  const host = await startWithLfs(
    context,
    "printf one > a.bin; printf two > b.bin; git config -f .lfsconfig lfs.fetchexclude b.bin",
  );
  let requests = 0;
  const elsewhere = createServer((_request, response) => response.writeHead(404).end(String(++requests)));
  await once(elsewhere.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void elsewhere.close());
  const url = `http://127.0.0.1:${(elsewhere.address() as AddressInfo).port}`;
  const head = await host.shop.commit(
    `git checkout -qb topic; rm .lfsconfig .git/hooks/pre-push; git config core.hooksPath /dev/null; git config -f .lfsconfig lfs.url ${url}`,
  );
  const { outputs } = await host.run(
    verifyTicket(head, { ...WITH_LFS, commands: ["cat a.bin b.bin", HOLDS_NO_TOKEN] }),
  );

  expect([outputs, requests]).toEqual([[expect.stringMatching(/^oneversion /), ""], 0]);
});

test("content that was never uploaded needs a person", async (context) => {
  const host = await startWithLfs(context, "printf one > a.bin; git config core.hooksPath /dev/null");

  expect((await host.run(verifyTicket(host.head, WITH_LFS))).result).toMatchObject({
    needsPerson: true,
    reason: expect.stringContaining("git lfs push --all origin"),
  });
});

test("a runner without git-lfs says so", async () => {
  await using origin = await startOrigin();
  const PATH = join(origin.root, "bin");
  mkdirSync(PATH);
  symlinkSync(execFileSync("sh", ["-c", "command -v git"], { encoding: "utf8" }).trim(), join(PATH, "git"));

  expect((await origin.run(verifyTicket(origin.head, WITH_LFS), { env: { PATH } })).result).toMatchObject({
    needsPerson: true,
    reason: expect.stringContaining("this runner has no git-lfs"),
  });
});
