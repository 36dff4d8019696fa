import { expect, test } from "vitest";
import { ignoredBy } from "../../../src/core/change/ignored.ts";
import { isByProduct, isMeant, worthTelling } from "../../../src/core/change/left-out.ts";
import { planOf } from "../../support/story/toy-agent.ts";

const slice = { ...planOf("apple").slices[0]!, scope: ["src/", "docs/build/shop.md"], testFiles: [] };

test.for([
  ["docs/build/shop.md", "ignored", "refused once"],
  ["docs/build/", "ignored", "refused once"],
  ["src/logo.png", "lfs", "refused once"],
  ["src/coverage/report.ts", "ignored", "told"],
  ["src/generated/", "ignored", "told"],
  ["notes.log", "ignored", "told"],
  ["src/main.cs", "converted", "told"],
  ["vendor/zlib/out-1234.txt", "submodule", "told"],
  ["src/__pycache__/", "ignored", "passed over"],
  ["src/main.o", "ignored", "passed over"],
  ["Cargo.lock", "ignored", "passed over"],
  ["dist/", "ignored", "passed over"],
] as const)("%s, left out as %s, is %s", ([path, why, outcome]) => {
  const told = worthTelling([{ path, why }], slice).length > 0 ? "told" : "passed over";
  expect(isMeant({ path, why }, slice, "") ? "refused once" : told).toBe(outcome);
});

test.for([
  ["full/index.js", "ignored", true],
  ["notes.log", "ignored", false],
  ["src/coverage/report.ts", "ignored", false],
  ["src/generated/", "ignored", false],
  ["docs/build/", "ignored", false],
  ["vendor/zlib/out.txt", "submodule", false],
] as const)("%s, left out as %s, is a by-product: %s", ([path, why, expected]) => {
  expect(isByProduct({ path, why }, slice, "Adds notes.log.")).toBe(expected);
});

test.for([
  ["docs/build/shop.md", ".gitignore"],
  ["docs/build/", ".gitignore"],
  ["docs/Build/shop.md", undefined],
  ["docs/dist/a.js", undefined],
  ["test/a.log", undefined],
  ["test/a.tmp", "test/.gitignore"],
  ["test/", undefined],
] as const)("%s is ignored by %s", ([path, file]) => {
  const texts = { ".gitignore": "\uFEFFbuild/\r\n/dist\r\n*.log\r\n", "test/.gitignore": "!*.log\n*.tmp\n" };
  expect(ignoredBy(path, new Map(Object.entries(texts)))).toBe(file);
});
