/** One line of the table. */
export interface Figure {
  readonly measure: string;
  readonly unit: string;
  readonly value: number;
  /** What else was counted, by unit. */
  readonly counts?: Readonly<Record<string, number>>;
  readonly baseline?: { readonly value: number; readonly of: string };
  readonly target?: { readonly text: string; readonly isMet: boolean };
  /** A target that is known to be missed records the highest value that is accepted. */
  readonly recordedLimit?: number | undefined;
}

/** A known miss is shown as one. Only a new miss, or falling behind a recorded limit, is a regression. */
export function verdictOf({ value, target, recordedLimit }: Figure): { text: string; isRegression: boolean } {
  if (!target) return { text: "", isRegression: false };
  if (target.isMet) return { text: "met", isRegression: false };
  if (recordedLimit === undefined) return { text: "MISSED", isRegression: true };
  return value <= recordedLimit
    ? { text: `known miss, within the recorded ${recordedLimit}`, isRegression: false }
    : { text: `MISSED, and behind the recorded ${recordedLimit}`, isRegression: true };
}

export function ratioOf({ value, baseline }: Figure): number | undefined {
  return baseline && value / baseline.value;
}

export function atMost(limit: number, value: number, unit = ""): Figure["target"] {
  return { text: `≤ ${limit}${unit}`, isMet: value <= limit };
}

/** Takes the percentile by nearest rank, so the result is one of the values. */
export function percentile(share: number, values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1] ?? Number.NaN;
}

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

export function range(length: number): number[] {
  return Array.from({ length }, (_item, index) => index);
}

export async function secondsFor(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}
