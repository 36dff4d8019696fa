import { expect, test } from "vitest";
import { api, connect, REPO, sha, useNock } from "./harness.ts";

useNock();

const file = (path: string, id: string, mode = "100644") => ({ path, mode, type: "blob", sha: id, size: 1 });

function serveDiff(before: object[], after: object[], files: object[] = [], truncated = false) {
  const commits = [{ sha: sha("a"), parents: [{ sha: sha("0") }] }];
  api()
    .get(`${REPO}/compare/${sha("b")}...${sha("a")}`)
    .reply(200, { merge_base_commit: { sha: sha("0") }, behind_by: 2, commits, files })
    .get(`${REPO}/git/trees/${sha("0")}?recursive=1`)
    .reply(200, { tree: before, truncated: false })
    .get(`${REPO}/git/trees/${sha("a")}?recursive=1`)
    .reply(200, { tree: after, truncated });
}

test("a diff has modes, blob ids and both sides of a rename, and is read once", async () => {
  serveDiff(
    [
      file("same", "1"),
      file("run.sh", "2"),
      file("old", "3"),
      { path: "dir", mode: "040000", type: "tree", sha: "4" },
    ],
    [
      file("same", "1"),
      file("run.sh", "2", "100755"),
      file("new", "5"),
      { path: "lib", mode: "160000", type: "commit", sha: "6" },
    ],
    [{ filename: "new", previous_filename: "old", status: "renamed", changes: 2, patch: "@@ -1 +1 @@" }],
  );
  const { client } = connect();
  const diff = await client.diff(sha("b"), sha("a"));
  expect(diff).toMatchObject({
    mergeBase: sha("0"),
    behindBy: 2,
    commits: [{ sha: sha("a"), parents: [sha("0")] }],
    isComplete: true,
    files: [
      { path: "lib", before: null, after: { mode: "160000", size: 0 } },
      { path: "new", before: null, after: { sha: "5" }, patch: "@@ -1 +1 @@", renamed: { from: "old" } },
      { path: "old", before: { sha: "3" }, after: null, renamed: { to: "new" } },
      { path: "run.sh", before: { mode: "100644" }, after: { mode: "100755" }, patch: null, renamed: null },
    ],
  });
  expect(diff.files.map(({ lines }) => lines)).toEqual([null, 2, 0, null]);
  expect(await client.diff(sha("b"), sha("a"))).toBe(diff);
  expect((await client.tree(sha("a"))).entries.size).toBe(4);
});

test("a diff is not cut at the 300 files of a comparison", async () => {
  serveDiff(
    [],
    Array.from({ length: 3000 }, (_, index) => file(`f${index}`, "1")),
  );
  expect((await connect().client.diff(sha("b"), sha("a"))).files).toHaveLength(3000);
});

test("a truncated tree makes the diff incomplete, and invents no deletion", async () => {
  serveDiff([file("a", "1"), file("z", "1")], [file("a", "2")], [], true);
  expect(await connect().client.diff(sha("b"), sha("a"))).toMatchObject({
    isComplete: false,
    files: [{ path: "a" }],
  });
});

test("a diff that may be done without is null if GitHub cannot make it, but not if it is forbidden", async () => {
  const compare = `${REPO}/compare/${sha("b")}...${sha("a")}`;
  api()
    .get(compare)
    .reply(404, { message: "No common ancestor." })
    .get(compare)
    .reply(403, { message: "No." });
  const { client } = connect();
  expect(await client.diffIfAny(sha("b"), sha("a"))).toBeNull();
  await expect(client.diffIfAny(sha("b"), sha("a"))).rejects.toThrow("No.");
});

test("a blob keeps its bytes, and neither a failure nor another repository's answer is reused", async () => {
  const path = `${REPO}/git/blobs/${sha("f")}`;
  api().get(path).reply(404).get(path).reply(200, { encoding: "base64", content: "AP\n8=\n" });
  api().get(path.replace("sample", "other")).reply(404);
  const { client, github } = connect();
  await expect(client.blob(sha("f"))).rejects.toMatchObject({ status: 404 });
  await client.blob(sha("f"));
  expect(await client.blob(sha("f"))).toEqual(Uint8Array.of(0, 255));
  const other = github.repository({ id: 501, owner: "owner", name: "other", installationId: 9 });
  await expect(other.blob(sha("f"))).rejects.toMatchObject({ status: 404 });
});

test("a name that can move is never cached", async () => {
  for (const id of ["1", "2"]) {
    api()
      .get(`${REPO}/git/trees/main?recursive=1`)
      .reply(200, { tree: [file("a", id)], truncated: false });
  }
  const { client } = connect();
  await client.tree("main");
  expect((await client.tree("main")).entries.get("a")?.sha).toBe("2");
});
