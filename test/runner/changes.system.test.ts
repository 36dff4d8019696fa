import { existsSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { MAX_CHANGED_BYTES } from "../../src/runner/collect/changes.ts";
import { MAX_CHANGED_FILES } from "../../src/ticket/result.ts";
import { agentCall, agentTicket, reporting, startOrigin, TOKEN } from "./origin.ts";

type Origin = Awaited<ReturnType<typeof startOrigin>>;

/** Runs a call in which the agent's work is a shell script. */
function build(
  origin: Origin,
  script: string,
  { setup = [] as string[], access = "write" as "read" | "write" } = {},
) {
  return origin.run(
    agentTicket(origin.head, { setup, calls: [agentCall({ access })] }),
    {},
    async (call, place) => {
      await execa("bash", ["-ec", script], { cwd: place.workspace, env: place.env, extendEnv: false });
      return reporting(call, place);
    },
  );
}

const write = (path: string, content: string | Buffer, mode = "100644") => ({
  action: "write",
  path,
  mode,
  base64: Buffer.from(content).toString("base64"),
});
const remove = (path: string) => ({ action: "delete", path });

test("edits, modes, links, renames, binary content and odd names survive intact", async () => {
  await using origin = await startOrigin({
    edited: "a",
    moved: "m",
    "run.sh": "r",
    same: "s",
    "dir/x": "x",
    file: "f",
  });
  const { result } = await build(
    origin,
    String.raw`printf b > edited; mv moved renamed; chmod +x run.sh; touch same empty; ln -s ../outside link
     printf '\0\377\r\n' > binary; printf o > $'-odd "é"\n*'
     rm -r dir file; printf d > dir; mkdir file; printf y > file/y`,
  );

  expect(result.changes).toEqual([
    write('-odd "é"\n*', "o"),
    write("binary", Buffer.from([0, 255, 13, 10])),
    write("dir", "d"),
    remove("dir/x"),
    write("edited", "b"),
    write("empty", ""),
    remove("file"),
    write("file/y", "y"),
    write("link", "../outside", "120000"),
    remove("moved"),
    write("renamed", "m"),
    write("run.sh", "r", "100755"),
  ]);
});

test("ignored files stay out, unless the head tracks them", async () => {
  await using origin = await startOrigin({ ".gitignore": "*.log\n", "kept.log": "a" });

  expect((await build(origin, "printf b > kept.log; touch new.log")).result.changes).toEqual([
    write("kept.log", "b"),
  ]);
});

test("what setup made or changed is the agent's only if the agent changed it too", async () => {
  await using origin = await startOrigin({ lock: "head", both: "head", gone: "head", undone: "head" });
  const setup = ["printf setup | tee lock both undone made remade extended; rm gone; git init -q vendored"];
  const script = "printf +agent | tee -a both extended; printf setup > remade; printf head > undone";

  expect((await build(origin, script, { setup })).result.changes).toEqual([
    write("both", "setup+agent"),
    write("extended", "setup+agent"),
  ]);
});

test("setup's ignored files do not become the agent's when it edits .gitignore", async () => {
  await using origin = await startOrigin({ ".gitignore": "deps/\n" });
  const { result } = await build(origin, "rm .gitignore; printf a > deps/own", {
    setup: ["mkdir deps; touch deps/lib"],
  });

  expect(result.changes).toEqual([remove(".gitignore"), write("deps/own", "a")]);
});

test.each([
  ["commits", "git add -A; git -c user.name=agent -c user.email=agent@example.invalid commit -qm Work"],
  ["removes .git", "rm -rf .git"],
  [
    "hides files from its own git",
    "mkdir -p .git/info; echo new > .git/info/exclude; git update-index --assume-unchanged a",
  ],
  [
    "sets up filters and hooks",
    `mkdir -p .git/info .git/hooks; echo '* filter=x' > .git/info/attributes
     printf '#!/bin/sh\ntouch MARK\n' > .git/hooks/post-index-change; chmod +x .git/hooks/*
     git config filter.x.clean 'touch MARK'; git config --global core.fsmonitor 'touch MARK'`,
  ],
])("the change is the same if the agent %s", async (_name, script) => {
  await using origin = await startOrigin({ a: "1" });
  const mark = join(origin.root, "mark");
  const { result } = await build(origin, `printf 2 > a; printf 3 > new; ${script.replaceAll("MARK", mark)}`);

  expect(result.changes).toEqual([write("a", "2"), write("new", "3")]);
  expect(existsSync(mark)).toBe(false);
});

test("a submodule that the head has is no change", async () => {
  await using origin = await startOrigin();
  const identity = "-c user.name=developer -c user.email=developer@example.invalid";
  await execa("sh", ["-c", `git init -q lib && git -C lib ${identity} commit -q --allow-empty -m Start`], {
    cwd: origin.repo,
  });
  const { result } = await build(
    { ...origin, head: origin.commit({}) },
    "git ls-files -s | grep ^160000; touch new",
  );

  expect(result.changes).toEqual([write("new", "")]);
});

test("a read call has no change", async () => {
  await using origin = await startOrigin();

  expect(await build(origin, "touch new", { access: "read" })).toMatchObject({
    passed: true,
    result: { changes: [] },
  });
});

test("a change at the file limit is taken", async () => {
  await using origin = await startOrigin();

  expect((await build(origin, `touch $(seq ${MAX_CHANGED_FILES})`)).result.changes).toHaveLength(
    MAX_CHANGED_FILES,
  );
});

test.each([
  ["too many files", `rm README.md; touch $(seq ${MAX_CHANGED_FILES})`, /more than 500 files/],
  ["too many bytes", `head -c ${MAX_CHANGED_BYTES + 1} /dev/zero > big`, /limit is 12 MiB/],
  ["a nested repository", "git init -q inner", /"inner\/" is a git repository/],
  ["a credential", `echo ${TOKEN} > notes`, /"notes" holds one of the job's credentials/],
])("a change with %s fails the call", async (_name, script, reason) => {
  await using origin = await startOrigin();

  expect(await build(origin, script)).toMatchObject({
    passed: false,
    result: { calls: [{ outcome: "failed", reason: expect.stringMatching(reason) }], changes: [] },
  });
});
