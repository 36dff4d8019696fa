import assert from "node:assert/strict";
import { test } from "node:test";
import { run } from "../src/cli.js";
import { formatIngredient, parseRecipe } from "../src/recipe.js";
import { shoppingList } from "../src/shopping.js";

test("adds up amounts given in different metric units", () => {
  const list = run(["shop", "recipes/pancakes.txt", "recipes/bread.txt"]);
  assert.equal(list, "4 eggs\n1.25 kg flour\n1.1 l milk\n2 tsp yeast");
});

test("keeps a weight apart from a volume", () => {
  const recipe = parseRecipe("Glaze\nServes 1\n100 g honey\n50 ml honey");
  assert.deepEqual(shoppingList([recipe]).map(formatIngredient), ["100 g honey", "50 ml honey"]);
});
