/** Everything that the recipes need, added up and in alphabetical order. */
export function shoppingList(recipes) {
  const totals = new Map();
  for (const item of recipes.flatMap((recipe) => recipe.ingredients)) {
    const key = `${item.name} ${item.unit}`;
    totals.set(key, { ...item, quantity: item.quantity + (totals.get(key)?.quantity ?? 0) });
  }
  return [...totals.values()].sort((a, b) => a.name.localeCompare(b.name));
}
