import { readFileSync } from "node:fs";
import { formatIngredient, formatRecipe, parseRecipe, scaleRecipe } from "./recipe.js";
import { shoppingList } from "./shopping.js";

const USAGE = "Usage: pantry scale RECIPE SERVINGS\n       pantry shop RECIPE...";

/** Returns what to print. */
export function run([command, ...args]) {
  if (command === "scale" && args.length === 2) return scale(...args);
  if (command === "shop" && args.length > 0) return shop(args);
  throw new Error(USAGE);
}

function scale(file, servings) {
  if (!/^[1-9]\d*$/.test(servings)) throw new Error(`"${servings}" is not a number of servings. Try 4.`);
  return formatRecipe(scaleRecipe(readRecipe(file), Number(servings)));
}

function shop(files) {
  return shoppingList(files.map(readRecipe)).map(formatIngredient).join("\n");
}

function readRecipe(file) {
  return parseRecipe(readFileSync(file, "utf8"));
}
