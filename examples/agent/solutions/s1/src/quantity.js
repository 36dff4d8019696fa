const DECIMAL = /^\d+(\.\d+)?$/;
const FRACTION = /^(?:(\d+) )?(\d+)\/([1-9]\d*)$/;

export function parseQuantity(text) {
  if (DECIMAL.test(text)) return Number(text);
  const fraction = FRACTION.exec(text);
  if (!fraction) throw new Error(`"${text}" is not a quantity. Write a number such as 2, 0.5 or 1/2.`);
  const [, whole = 0, numerator, denominator] = fraction;
  return whole + Number(numerator) / Number(denominator);
}

export function formatQuantity(quantity) {
  return String(Math.round(quantity * 100) / 100);
}
