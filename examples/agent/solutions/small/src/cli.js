import { existsSync, readFileSync } from "node:fs";
import { formatRecipe, parseRecipe, scaleRecipe } from "./recipe.js";

const USAGE = "Usage: pantry scale RECIPE SERVINGS";

/** Returns what to print. */
export function run([command, ...args]) {
  if (command === "scale" && args.length === 2) return scale(...args);
  throw new Error(USAGE);
}

function scale(file, servings) {
  if (!/^[1-9]\d*$/.test(servings)) throw new Error(`"${servings}" is not a number of servings. Try 4.`);
  return formatRecipe(scaleRecipe(readRecipe(file), Number(servings)));
}

function readRecipe(file) {
  if (!existsSync(file)) throw new Error(`There is no recipe at ${file}. Check the path.`);
  return parseRecipe(readFileSync(file, "utf8"));
}
