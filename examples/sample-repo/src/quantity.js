const DECIMAL = /^\d+(\.\d+)?$/;

export function parseQuantity(text) {
  if (DECIMAL.test(text)) return Number(text);
  throw new Error(`"${text}" is not a quantity. Write a number such as 2 or 0.5.`);
}

export function formatQuantity(quantity) {
  return String(Math.round(quantity * 100) / 100);
}
