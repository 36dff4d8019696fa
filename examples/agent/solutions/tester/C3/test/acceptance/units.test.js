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

test("the sample recipes need 1.25 kg flour and 1.1 l milk", () => {
  assert.match(run(["shop", "recipes/pancakes.txt", "recipes/bread.txt"]), /^1\.25 kg flour\n1\.1 l milk$/m);
});

test("grams add to kilograms, and never to millilitres", () => {
  const list = run(["shop", recipe("jam", "2 kg honey", "40 ml honey"), recipe("glaze", "500 g honey")]);
  assert.deepEqual(list.split("\n").sort(), ["2.5 kg honey", "40 ml honey"]);
});
