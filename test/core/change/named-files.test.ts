import { expect, test } from "vitest";
import { filesNamedIn } from "../../../src/core/change/named-files.ts";

const FILES = [
  ".gitignore",
  "CHANGELOG.md",
  "HISTORY.rst",
  "Makefile",
  "README.md",
  "app/[id]/page.tsx",
  "build",
  "docs/README.md",
  "docs/first steps.md",
  "src/cart/index.js",
  "src/cart/total.js",
  "src/shop/__init__.py",
  "src/shop/index.js",
];
const tree = {
  entries: new Map(FILES.map((path) => [path, { mode: "100644", sha: path, size: 1 }])),
  isTruncated: false,
};

test.for<[string, ...string[]]>([
  ["add a line to HISTORY.rst", "HISTORY.rst"],
  ["Mention it in history.rst.", "HISTORY.rst"],
  ["see `./src/cart/total.js:12`, and **Makefile**!", "src/cart/total.js", "Makefile"],
  ["(src/cart/total.js#L3-L9) and [this](app/[id]/page.tsx)", "src/cart/total.js", "app/[id]/page.tsx"],
  ["total.js's guard, __init__.py and .gitignore", "src/cart/total.js", "src/shop/__init__.py", ".gitignore"],
  ["shop/index.js", "src/shop/index.js"],
  ["README.md", "README.md"],
  ["> Makefile\n\nonly a -> b in README.md", "README.md"],
  ["update the readme, the Changelog and HISTORY", "README.md", "CHANGELOG.md", "HISTORY.rst"],
  ["`docs/first steps.md` and `build`", "docs/first steps.md", "build"],
  ["put it in a new docs/guide/units.md, or NOTES.txt", "docs/guide/units.md", "NOTES.txt"],
  ["Add it to HISTORY.rst. Don't touch README.md.", "HISTORY.rst"],
  ["It is not sorted! Mend total.js, and add no-cache.md", "src/cart/total.js", "no-cache.md"],
])("%j names its files", ([text, ...paths]) => {
  expect(filesNamedIn(text, tree)).toEqual(paths);
});

test.for([
  "index.js is slow",
  "the build has a history of failing",
  "anything in src/ or src/cart",
  "src/*.js",
  "> see README.md\n\nNo.\n  >> Makefile\n- > `build`\n1. > HISTORY.rst",
  "../secrets.txt, /etc/hosts.txt and .git/config.txt",
  "ro:src/new.js",
  "Don’t touch README.md",
  "Do *NOT* change `Makefile`, or anything that is generated, e.g. HISTORY.rst",
  "README.md must stay as it is",
  "See README.md. Leave the readme alone.",
  "Never change these:\n\n1. README.md\n2. Makefile",
  "Bitte README.md nicht ändern",
  "不要改 README.md",
  "use os.path on Node.js 20.1, e.g. and/or else",
  "https://example.com/a.js or example.com/b.js",
])("%j names none", (text) => {
  expect(filesNamedIn(text, tree)).toEqual([]);
});

test("a pasted listing names only its first twenty files", () => {
  const listing = Array.from({ length: 30 }, (_, index) => `docs/${index}.md`);
  expect(filesNamedIn(listing.join("\n"), tree)).toEqual(listing.slice(0, 20));
});
