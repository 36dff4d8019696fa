import assert from "node:assert/strict";
import { test } from "node:test";
import { run } from "../src/cli.js";

test("adds up an ingredient that several recipes need", () => {
  const list = run(["shop", "recipes/pancakes.txt", "recipes/bread.txt"]).split("\n");
  assert.deepEqual(
    list.filter((line) => line.endsWith("eggs")),
    ["4 eggs"],
  );
});

test("lists the ingredients in alphabetical order", () => {
  assert.equal(run(["shop", "recipes/pancakes.txt"]), "2 eggs\n250 g flour\n500 ml milk");
});

test("shows how to use it when no recipe is named", () => {
  assert.throws(() => run(["shop"]), /pantry shop RECIPE/);
});
