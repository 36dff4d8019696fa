/** One line of the table. */
export interface Figure {
  readonly measure: string;
  readonly unit: string;
  readonly value: number;
  readonly baseline?: { readonly value: number; readonly of: string };
  readonly target?: { readonly text: string; readonly isMet: boolean };
}

export function ratioOf({ value, baseline }: Figure): number | undefined {
  return baseline && value / baseline.value;
}

export function atMost(limit: number, value: number, unit = ""): Figure["target"] {
  return { text: `≤ ${limit}${unit}`, isMet: value <= limit };
}

/** By nearest rank. */
export function percentile(share: number, values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1] ?? Number.NaN;
}

export function range(length: number): number[] {
  return Array.from({ length }, (_item, index) => index);
}

export async function secondsFor(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}
