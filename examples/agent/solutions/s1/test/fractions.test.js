import assert from "node:assert/strict";
import { test } from "node:test";
import { formatRecipe, parseRecipe, scaleRecipe } from "../src/recipe.js";

function doubled(ingredient) {
  const recipe = parseRecipe(`Biscuits\nServes 2\n${ingredient}`);
  return formatRecipe(scaleRecipe(recipe, 4)).split("\n").at(-1);
}

test("reads a fraction", () => {
  assert.equal(doubled("1/2 tsp salt"), "1 tsp salt");
  assert.equal(doubled("3/4 cup oats"), "1.5 cup oats");
});

test("refuses a fraction over zero", () => {
  assert.throws(() => doubled("1/0 cup oats"), /"1\/0" is not a quantity/);
});
