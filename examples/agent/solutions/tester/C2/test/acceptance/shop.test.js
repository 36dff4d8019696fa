import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { run } from "../../src/cli.js";

const folder = mkdtempSync(join(tmpdir(), "pantry-"));
after(() => rmSync(folder, { recursive: true }));

function recipe(name, ...ingredients) {
  const file = join(folder, name);
  writeFileSync(file, [name, "Serves 2", ...ingredients].join("\n"));
  return file;
}

test("the list is added up and sorted", () => {
  const recipes = [recipe("tart", "3 plums", "2 eggs"), recipe("flan", "2 eggs", "1 apple")];
  assert.equal(run(["shop", ...recipes]), "1 apple\n4 eggs\n3 plums");
});
