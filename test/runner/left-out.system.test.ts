import { expect, test } from "vitest";
import { MAX_LEFT_OUT } from "../../src/ticket/result.ts";
import { scripted } from "./hosted.ts";
import { agentCall, agentTicket, type Files, startOrigin } from "./origin.ts";

async function build(files: Files, script: string, setup: string[] = []) {
  await using origin = await startOrigin(files);
  const ticket = agentTicket(origin.head, { setup, calls: [agentCall({ access: "write" })] });
  const { result } = await origin.run(ticket, {}, scripted(script));
  return { changed: result.changes.map(({ path }: { path: string }) => path), leftOut: result.leftOut };
}

const ignored = (path: string, rule: string) => ({ path, why: "ignored", rule });

test("an ignored file is reported with its rule, unless setup made it and the agent left it alone", async () => {
  const files = { ".gitignore": "# Output\nbuild/\n*.env\n!kept.env\n", "docs/.gitignore": "*.tmp\n" };
  const script =
    "mkdir docs/build; touch docs/build/shop.md docs/é.tmp ':(top)a.env' kept.env; rm build/gone; echo > build/edited";

  expect(await build(files, script, ["mkdir build; touch build/{same,gone,edited}"])).toEqual({
    changed: ["kept.env"],
    leftOut: [
      ignored(":(top)a.env", ".gitignore:3:*.env"),
      ignored("build/edited", ".gitignore:2:build/"),
      ignored("docs/build/shop.md", ".gitignore:2:build/"),
      ignored("docs/é.tmp", "docs/.gitignore:1:*.tmp"),
    ],
  });
});

test("a change that lost nothing has no leftOut", async () => {
  expect(await build({ a: "a" }, "touch b; git status")).toEqual({ changed: ["b"], leftOut: undefined });
});

test("large folders are folded, and what looks written by hand comes before the limit", async () => {
  const script = `mkdir -p build/classes node_modules/{a,b} zz/build
    touch build/classes/{1..50}.js build/notes.txt node_modules/{a,b}/index.js zz/build/shop.md`;
  const files = { ".gitignore": "build/\nnode_modules/\n*.gen.ts\n", "src/index.ts": "" };

  expect((await build(files, script)).leftOut.map(({ path }: { path: string }) => path)).toEqual([
    "build/notes.txt",
    "zz/build/shop.md",
    "build/classes/",
    "node_modules/",
  ]);
  const { leftOut } = await build(files, `${script}; touch src/{1..200}.gen.ts`);
  expect(leftOut).toHaveLength(MAX_LEFT_OUT);
  expect(leftOut.slice(0, 2)).toMatchObject([{ path: "build/notes.txt" }, { path: "zz/build/shop.md" }]);
});

test("files that git never looks at are reported", async () => {
  const script =
    "mkdir -p fixture/.git; touch fixture/.git/HEAD fixture/file cloned/patch; ln -s /usr outside";

  expect(await build({ a: "a" }, script, ["git init -q cloned"])).toEqual({
    changed: ["fixture/file", "outside"],
    leftOut: [{ path: "cloned/patch", why: "submodule" }, ignored("fixture/.git/", "git never tracks .git")],
  });
});

test("line endings that a checkout would not bring back are reported", async () => {
  const files = { ".gitattributes": "* text=auto\n*.bat eol=crlf\n*.raw -text\n", "same.txt": "a\n" };
  const script = String.raw`printf 'a\r\n' | tee new.txt same.txt run.bat data.raw; echo a > plain.txt`;

  expect(await build(files, script)).toEqual({
    changed: ["data.raw", "new.txt", "plain.txt", "run.bat"],
    leftOut: ["new.txt", "same.txt"].map((path) => ({ path, why: "converted", rule: "text=auto" })),
  });
});
