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

const doubled = (line) =>
  run(["scale", recipe("cake", line), "4"])
    .split("\n")
    .at(-1);

test("a fraction doubles", () => {
  assert.equal(doubled("1/2 tsp salt"), "1 tsp salt");
  assert.equal(doubled("1/8 tsp mace"), "0.25 tsp mace");
});

test("a mixed number doubles", () => {
  assert.equal(doubled("1 1/2 cup sugar"), "3 cup sugar");
  assert.equal(doubled("2 1/4 cup rye"), "4.5 cup rye");
});

test("a fraction over zero is refused", () => {
  assert.throws(() => doubled("1/0 cup oats"));
});
