import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { agentCall, agentTicket, type Files, reporting, startOrigin } from "./origin.ts";

const lines = (...words: string[]) => `${words.join("\n")}\n`;

async function repair(
  sides: { base: Files; head: Files; from: Files },
  edit: (path: (name: string) => string) => void = () => {},
) {
  await using origin = await startOrigin(sides.base);
  const head = origin.commit(sides.head);
  origin.sh(`git checkout -qb other ${origin.head}`);
  const merge = { from: origin.commit(sides.from), base: origin.head };
  let prompt = "";
  const { result } = await origin.run(
    agentTicket(head, { merge, calls: [agentCall({ access: "write" })] }),
    {},
    (call, place) => {
      prompt = call.prompt;
      edit((name) => join(place.workspace, name));
      return reporting(call, place);
    },
  );
  const changes = result.changes?.map((change: any) => [
    change.path,
    change.base64 ? atob(change.base64) : null,
  ]);
  return { result, prompt, changes: Object.fromEntries(changes ?? []) };
}

test("the agent gets the merge with its markers, and files that one side changed are no change", async () => {
  const seen: Record<string, string> = {};
  const { changes, prompt } = await repair(
    {
      base: {
        clash: "old\n",
        both: lines("1", "2", "3", "4", "5"),
        ours: "old",
        theirs: "old",
        gone: "old",
        same: "old",
      },
      head: { clash: "ours\n", both: lines("one", "2", "3", "4", "5"), ours: "new", same: "new" },
      from: {
        clash: "theirs\n",
        both: lines("1", "2", "3", "4", "five"),
        theirs: "new",
        gone: null,
        "né w": "new",
        same: "new",
      },
    },
    (path) => {
      for (const name of ["clash", "ours", "theirs", "né w"]) seen[name] = readFileSync(path(name), "utf8");
      writeFileSync(path("clash"), "resolved\n");
    },
  );

  expect(seen).toEqual({
    clash: lines("<<<<<<< this branch", "ours", "=======", "theirs", ">>>>>>> incoming"),
    ours: "new",
    theirs: "new",
    "né w": "new",
  });
  expect(changes).toEqual({ both: lines("one", "2", "3", "4", "five"), clash: "resolved\n" });
  expect(prompt).toMatch(/could not merge\n\n {4}"clash": it has conflict markers\.$/);
});

test("undoing what only the incoming side did is a change", async () => {
  const { changes } = await repair(
    { base: { a: "old" }, head: { b: "ours" }, from: { a: "new", c: "new" } },
    (path) => {
      writeFileSync(path("a"), "old");
      rmSync(path("c"));
    },
  );

  expect(changes).toEqual({ a: "old", c: null });
});

test("renames and the repository's merge drivers are not followed, and unmarked conflicts are named", async () => {
  const text = lines("1", "2", "3", "4", "5");
  const { changes, prompt } = await repair({
    base: { ".gitattributes": "* merge=union\n", moved: text, kept: "old", image: "\0old" },
    head: { moved: null, renamed: text, kept: "ours", image: "\0ours", added: "ours\n" },
    from: { moved: `${text}6\n`, kept: null, image: "\0theirs", added: "theirs\n" },
  });

  expect(changes).toEqual({ added: expect.stringContaining("<<<<<<<"), moved: `${text}6\n` });
  expect(prompt).toMatch(
    /"image": both sides.*\n.*"kept": the incoming side deleted.*\n.*"moved": this branch deleted/,
  );
});

test("a file on one side and a directory on the other needs a person", async () => {
  const { result } = await repair({
    base: { a: "a" },
    head: { cart: "file" },
    from: { "cart/index": "file" },
  });

  expect(result).toMatchObject({
    kind: "error",
    needsPerson: true,
    reason: expect.stringContaining('"cart"'),
  });
});
