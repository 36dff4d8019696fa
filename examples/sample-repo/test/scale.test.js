import assert from "node:assert/strict";
import { test } from "node:test";
import { run } from "../src/cli.js";
import { parseRecipe } from "../src/recipe.js";

test("scales every ingredient to the number of servings", () => {
  const printed = run(["scale", "recipes/pancakes.txt", "6"]);
  assert.equal(printed, "Pancakes\nServes 6\n\n375 g flour\n750 ml milk\n3 eggs");
});

test("refuses a number of servings that makes no sense", () => {
  assert.throws(() => run(["scale", "recipes/pancakes.txt", "0"]), /not a number of servings/);
});

test("names the line that is not an ingredient", () => {
  assert.throws(() => parseRecipe("Toast\nServes 1\nsome bread"), /"some bread" is not an ingredient/);
});
