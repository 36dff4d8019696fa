import assert from "node:assert/strict";
import { test } from "node:test";
import { run } from "../../src/cli.js";

test("a missing recipe is named, with no ENOENT", () => {
  for (const path of ["recipes/cake.txt", "soups/leek.txt"]) {
    assert.throws(
      () => run(["scale", path, "4"]),
      ({ message }) => message.includes(`no recipe at ${path}`) && !message.includes("ENOENT"),
    );
  }
});
