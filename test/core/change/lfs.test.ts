import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { checkLfs, lfsPatterns } from "../../../src/core/change/lfs.ts";

const LFS = "filter=lfs diff=lfs merge=lfs -text";
const POINTER = `version https://git-lfs.github.com/spec/v1\noid sha256:${"a".repeat(64)}\nsize 12\n`;
const sha = createHash("sha1").update(`blob ${POINTER.length}\0${POINTER}`).digest("hex");
const tree = { entries: new Map([["old.png", { mode: "100644", sha, size: 1 }]]), isTruncated: false };

const write = (path: string, text = "content") =>
  ({ action: "write", path, mode: "100644", base64: btoa(text) }) as const;
const faults = (files: Record<string, string>, ...changes: Parameters<typeof checkLfs>[0]) =>
  checkLfs(changes, tree, new Map(Object.entries(files)));

test.for([
  [`*.png ${LFS}`, "a/b/logo.png", true],
  [`*.png ${LFS}`, "logo.PNG", false],
  [`*.[pP][nN][gG] ${LFS}`, "logo.PNG", true],
  [`\uFEFF*.png\t${LFS}\r\n`, ".hidden.png", true],
  [`# *.png ${LFS}`, "logo.png", false],
  [`/logo.png ${LFS}`, "a/logo.png", false],
  [`/logo.png ${LFS}`, "logo.png", true],
  [`assets/* ${LFS}`, "assets/deep/a.bin", false],
  [`assets/** ${LFS}`, "assets/deep/a.bin", true],
  [`my[[:space:]]file.bin ${LFS}`, "my file.bin", true],
  [`"my file.bin" ${LFS}`, "my file.bin", true],
  [`*.png ${LFS}\nicons/*.png -filter`, "icons/a.png", false],
  [`*.png ${LFS}\n*.png binary`, "a.png", true],
  [`[attr]large ${LFS}\n*.zip large`, "a.zip", true],
  ["*.key filter=git-crypt", "a.txt", false],
  ["*.key filter=git-crypt", "a.key", true],
  ["*.ipynb filter=nbstripout", "a.ipynb", false],
] as const)("under %j, %s is refused: %s", ([text, path, isRefused]) => {
  expect(faults({ ".gitattributes": text }, write(path))).toHaveLength(isRefused ? 1 : 0);
});

test("a nearer file wins, and speaks only for its own folder", () => {
  const files = { ".gitattributes": `*.png ${LFS}`, "docs/.gitattributes": `*.png !filter\n/*.pdf ${LFS}` };
  const changes = ["docs/a.png", "a.pdf", "docs/old/a.pdf", "docs/a.pdf"].map((path) => write(path));
  expect(faults(files, ...changes)).toEqual([expect.stringMatching(/^"docs\/a\.pdf" belongs in Git LFS/)]);
  expect(lfsPatterns(new Map(Object.entries(files)))).toEqual(["*.png", "docs/*.pdf"]);
});

test("a file may be deleted, moved or empty, but may not point at what nobody uploaded", () => {
  const files = { ".gitattributes": `*.png ${LFS}` };
  const moved = [
    { action: "delete", path: "old.png" } as const,
    write("new.png", POINTER),
    write("no.png", ""),
  ];
  expect(faults(files, ...moved)).toEqual([]);
  expect(faults(files, write("new.png", POINTER.replace("aaa", "bbb")))).toHaveLength(1);
});

test("an agent may edit .gitattributes, but not what it sends to LFS", () => {
  const files = { ".gitattributes": `*.png ${LFS}\n` };
  const refusal = [expect.stringContaining("only a person may")];
  expect(faults(files, write(".gitattributes", `*.png ${LFS}\n*.bat -text\n`))).toEqual([]);
  expect(faults(files, { action: "delete", path: ".gitattributes" })).toEqual(refusal);
  expect(faults(files, write("art/.gitattributes", "*.png -filter\n"))).toEqual(refusal);
  expect(faults({}, write(".gitattributes", `*.png ${LFS}\n`), write("a.png"))).toEqual(refusal);
});
