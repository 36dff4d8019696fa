import assert from "node:assert/strict";
import { test } from "node:test";
import { run } from "../src/cli.js";

test("names the recipe that is missing", () => {
  assert.throws(() => run(["scale", "recipes/cake.txt", "4"]), /There is no recipe at recipes\/cake\.txt/);
});
