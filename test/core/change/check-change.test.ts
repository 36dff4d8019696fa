import { expect, test } from "vitest";
import { checkChange } from "../../../src/core/change/check-change.ts";
import type { FileChange } from "../../../src/ticket/result.ts";

const MODES = {
  "src/a.js": "100644",
  "src/lib/b.js": "100644",
  "src/link": "120000",
  "src/vendor": "160000",
  "other.js": "100644",
};
const entries = new Map(Object.entries(MODES).map(([path, mode]) => [path, { mode, sha: "0", size: 1 }]));

const write = (path: string, mode = "100644", bytes = 1): FileChange => ({
  action: "write",
  path,
  mode,
  base64: Buffer.alloc(bytes).toString("base64"),
});
const remove = (path: string): FileChange => ({ action: "delete", path });

function check(changes: FileChange[], isTruncated = false) {
  const scope = ["src/", ".github/"];
  return checkChange({ changes, scope, config: { protected: ["*.pem"] }, tree: { entries, isTruncated } });
}

const LIMIT = 5 * 1024 * 1024;

test.each([
  ["nothing", []],
  [
    "an edit, an executable and a deletion",
    [write("src/a.js"), write("src/run", "100755"), remove("src/lib/b.js")],
  ],
  ["an odd name", [write("src/what? [ü] *.txt")]],
  ["a change of letter case", [write("src/A.js"), remove("src/a.js")]],
  ["a file that becomes a directory", [remove("src/a.js"), write("src/a.js/index.js")]],
  ["a directory that becomes a file", [write("src/lib"), remove("src/lib/b.js")]],
  ["a file at the size limit", [write("src/big", "100644", LIMIT)]],
])("accepts %s", (_name, changes) => {
  expect(check(changes)).toEqual([]);
});

test.each([
  ["a path that climbs out", [write("src/../other.js")], "outside the repository"],
  ["a path in .git", [write("src/.git/hooks/pre-commit")], "git's own directory"],
  ["a trailing slash", [write("src/new/")], "empty"],
  ["a repeated path", [write("src/a.js"), remove("src/a.js")], "more than once"],
  ["a write out of scope", [write("other.js")], "outside the slice's writable scope"],
  ["a deletion out of scope", [remove("other.js")], "outside the slice's writable scope"],
  ["a protected path in scope", [write(".github/workflows/ci.yml")], "is protected"],
  ["a path that the config protects", [write("src/key.pem")], "is protected"],
  ["a new symlink", [write("src/new", "120000")], "would be a symbolic link"],
  ["a new submodule", [write("src/new", "160000")], "would be a submodule"],
  ["any other mode", [write("src/new", "104755")], 'has the mode "104755"'],
  ["a write over a symlink", [write("src/link")], "is a symbolic link"],
  ["a write through a symlink", [write("src/LINK/x")], "which is a symbolic link"],
  ["a write over a submodule", [write("src/vendor")], "is a submodule"],
  ["a write into a submodule", [write("src/vendor/x")], "which is a submodule"],
  ["deleting a submodule", [remove("src/vendor")], "is a submodule"],
  ["a file under a file", [write("src/a.js/x")], "which is a file"],
  ["a file over a directory", [write("src/lib")], "is a directory"],
  ["a twin in another letter case", [write("src/A.js")], 'the same file as "src/a.js"'],
  ["deleting what is not there", [remove("src/gone.js")], "no such file"],
  ["deleting a directory", [remove("src/lib")], "no such file"],
  ["an oversize file", [write("src/big", "100644", LIMIT + 1)], "larger than 5 MiB"],
])("refuses %s", (_name, changes, reason) => {
  expect(check(changes)).toEqual([expect.stringContaining(reason)]);
});

test("gives every reason, also for new files that clash with each other", () => {
  expect(check([write("src/x"), write("src/x/y"), write("z", "120000")])).toEqual([
    expect.stringMatching(/^"src\/x" is a directory/),
    expect.stringMatching(/^"src\/x\/y" is under/),
    expect.stringMatching(/^"z" is outside/),
    expect.stringMatching(/^"z" would be a symbolic link/),
  ]);
});

test("fails closed on a tree that it cannot see whole", () => {
  expect(check([write("src/a.js")], true)).toEqual([
    expect.stringContaining("more files than GitHub will list"),
  ]);
});
