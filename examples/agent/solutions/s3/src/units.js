const METRIC = [
  { small: "g", large: "kg" },
  { small: "ml", large: "l" },
];

/** 1 kg becomes 1000 g, so that amounts can be added. */
export function toSmallUnit(item) {
  const units = METRIC.find(({ large }) => large === item.unit);
  return units ? { ...item, quantity: item.quantity * 1000, unit: units.small } : item;
}

/** 1250 g becomes 1.25 kg, and 250 g stays as it is. */
export function toHandyUnit(item) {
  const units = METRIC.find(({ small }) => small === item.unit);
  return units && item.quantity >= 1000
    ? { ...item, quantity: item.quantity / 1000, unit: units.large }
    : item;
}
