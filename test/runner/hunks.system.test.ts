import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import type { Hunk, HunkSearch, TriedHunk } from "../../src/ticket/hunks.ts";
import { need } from "../support/need.ts";
import { type Files, type Origin, startOrigin, verifyTicket } from "./origin.ts";

/** The head's `count` lines from `start`, which replace the base's lines `before`. */
function hunk(
  path: string,
  start: number,
  count = 1,
  before = { start: 1, count: 0 },
  basePath = path,
): Hunk {
  return { path, basePath, before, after: { start, count } };
}

interface Options extends Partial<HunkSearch> {
  readonly setup?: string[];
  readonly commands?: string[];
}

async function search(origin: Origin, change: Files, proof: string, hunks: Hunk[], options: Options = {}) {
  const { setup = [], commands = [], ...terms } = options;
  const ticket = verifyTicket(origin.commit(change), {
    setup,
    commands,
    proof: { base: origin.head, testFiles: [], command: proof },
    hunkSearch: { command: proof, hunks, share: 0, leastSeconds: 600, ...terms },
  });
  const { result, passed } = await origin.run(ticket, { isolation: "off" });
  const outcomes = result.hunks?.map(({ after, outcome }: TriedHunk) => `${after.start} ${outcome}`);
  return { outcomes, passed, result };
}

const THREE = { list: "a\nb\nc\n" };
const EACH = [hunk("list", 1), hunk("list", 2), hunk("list", 3)];

test("each hunk is taken back alone, and the workspace is the head again after it", async () => {
  await using origin = await startOrigin({ "old.sh": "x\n\xe9\ny", "lib/gone": "gone\n" });
  const change = { "old.sh": null, "new.sh": "x\nz\ny", "lib/gone": null, list: "a\nb\nc\nd\n" };
  const seen = join(origin.root, "seen");
  const proof = "grep -q z new.sh && test -x new.sh";
  const { outcomes, passed, result } = await search(
    origin,
    change,
    proof,
    [
      hunk("list", 2, 2),
      hunk("lib/gone", 1, 0, { start: 1, count: 1 }),
      hunk("list", 3),
      hunk("new.sh", 2, 1, { start: 2, count: 1 }, "old.sh"),
    ],
    {
      setup: ["chmod +x *.sh"],
      command: `echo $(ls) : $(cat list new.sh lib/gone) >> ${seen}; ${proof}`,
    },
  );

  expect([outcomes, passed]).toEqual([["2 unneeded", "1 unneeded", "2 needed"], true]);
  expect(readFileSync(seen, "utf8").trimEnd().split("\n")).toEqual([
    "list new.sh : a d x z y",
    "lib list new.sh : a b c d x z ygone",
    "list new.sh : a b c d x é y",
    "list new.sh : a b c d x z y",
  ]);
  expect(result.commands).toHaveLength(3);
});

test("Python's bytecode never stands in for a version of the same size", async (context) => {
  need(context, "python3", "--version");
  await using origin = await startOrigin({ "m.py": "a = 0\nb = 0\nc = 0\n" });
  const hunks = [1, 2, 3].map((start) => hunk("m.py", start, 1, { start, count: 1 }));
  const proof = "python3 -S -c 'import m; assert m.a and m.c'";
  const { outcomes } = await search(origin, { "m.py": "a = 1\nb = 1\nc = 1\n" }, proof, hunks);
  expect(outcomes).toEqual(["1 needed", "2 unneeded", "3 needed"]);
});

test.for([
  ["m.py", "if 1:\n  print('a')\nelse: # Never.\n  print('b')\n", "python3"],
  ["m.sh", "if true; then\n  echo a\nelse\n  echo b\nfi\n", "bash"],
] as const)("a block that is emptied in %s is no syntax error", async ([path, text, program], context) => {
  need(context, program, "--version");
  await using origin = await startOrigin();
  const proof = `${program} ${path} | grep -x a`;
  const { outcomes } = await search(origin, { [path]: text }, proof, [hunk(path, 2), hunk(path, 4)]);
  expect(outcomes).toEqual(["2 needed", "4 unneeded"]);
});

test("with no proof, the base is set up before the criteria are tried on it", async () => {
  await using origin = await startOrigin({ list: "a\n" });
  const commands = ["grep a built", "grep b built"];
  const onBase = { base: origin.head, commands };
  const ticket = verifyTicket(origin.commit(THREE), { setup: ["cp list built"], commands, onBase });
  const { result } = await origin.run(ticket, { isolation: "off" });
  expect(result.heldOnBase).toEqual(["grep a built"]);
});

test.for<[string, string, Options, string[] | undefined, boolean?]>([
  ["no time is given", "grep a list", { leastSeconds: 0 }, []],
  [
    "the time is a share of verification's",
    "grep a list",
    { leastSeconds: 0, share: 10_000 },
    ["1 needed", "2 unneeded", "3 unneeded"],
  ],
  ["verification fails", "grep a list", { commands: ["false"] }, undefined, false],
  [
    "the proof reads only what setup built",
    "grep a built",
    { setup: ["cat list > built || true"] },
    ["1 unclear", "2 unclear", "3 unclear"],
  ],
  [
    "the proof needs the file, but none of its lines",
    "test -s list",
    {},
    ["1 unneeded", "2 unneeded", "3 unneeded"],
  ],
  [
    "a try leaves something that fails the later ones",
    "test -f list; grep b list || touch broken; test ! -e broken",
    {},
    ["1 unneeded", "2 unclear", "3 unclear"],
  ],
  [
    "the proof is flaky",
    "test -e again || { touch again; false; }; grep a list",
    {},
    ["1 unclear", "2 unclear", "3 unclear"],
  ],
  [
    "a command has rewritten the file",
    "grep a list",
    { commands: ["echo more >> list"] },
    ["1 unclear", "2 unclear", "3 unclear"],
  ],
])("when %s", async ([, proof, options, expected, passes = true]) => {
  await using origin = await startOrigin();
  const { outcomes, passed } = await search(origin, THREE, proof, EACH, options);
  expect([outcomes, passed]).toEqual([expected, passes]);
});

test("a try that hangs is stopped, and the rest go on", async () => {
  await using origin = await startOrigin();
  const proof = "grep b list; grep a list || sleep 600";
  const { outcomes, passed } = await search(origin, THREE, proof, EACH, { leastSeconds: 15 });
  expect([outcomes, passed]).toEqual([["1 unclear", "2 needed", "3 unneeded"], true]);
});

test("nothing is written through a link that a try leaves, and the verification stands", async () => {
  await using origin = await startOrigin();
  const outside = join(origin.root, "outside");
  mkdirSync(outside);
  const proof = `test -f src/list; grep a src/list || { rm -r src; ln -s ${outside} src; }`;
  const { outcomes, passed } = await search(origin, { "src/list": "a\n" }, proof, [hunk("src/list", 1)]);
  expect([outcomes, passed, readdirSync(outside)]).toEqual([["1 unclear"], true, []]);
});
