import { formatQuantity, parseQuantity } from "./quantity.js";

const INGREDIENT = /^(\d[\d./ ]*) (?:(g|kg|ml|l|tsp|tbsp|cup) )?(.+)$/;

export function parseRecipe(text) {
  const [title, servesLine = "", ...ingredients] = text
    .split("\n")
    .map((line) => line.trim().replace(/\s+/g, " "))
    .filter(Boolean);
  const serves = /^Serves ([1-9]\d*)$/.exec(servesLine);
  if (!serves) throw new Error('A recipe starts with its title, and then a line such as "Serves 4".');
  return { title, serves: Number(serves[1]), ingredients: ingredients.map(parseIngredient) };
}

function parseIngredient(line) {
  const match = INGREDIENT.exec(line);
  if (!match) throw new Error(`"${line}" is not an ingredient. Write it like "250 g flour".`);
  const [, quantity, unit = null, name] = match;
  return { quantity: parseQuantity(quantity), unit, name };
}

export function scaleRecipe(recipe, serves) {
  const factor = serves / recipe.serves;
  const ingredients = recipe.ingredients.map((item) => ({ ...item, quantity: item.quantity * factor }));
  return { ...recipe, serves, ingredients };
}

export function formatIngredient({ quantity, unit, name }) {
  return [formatQuantity(quantity), unit, name].filter(Boolean).join(" ");
}

export function formatRecipe({ title, serves, ingredients }) {
  return [title, `Serves ${serves}`, "", ...ingredients.map(formatIngredient)].join("\n");
}
