import { count, usd } from "./format.ts";

export interface Estimate {
  /** The caps of all the calls ahead. */
  readonly capUsd: number;
  /** Null until the repository has had a build and a review of known cost. */
  readonly history: {
    readonly low: number;
    readonly typical: number;
    readonly high: number;
    readonly runs: number;
    /** How many issues and pull requests those runs were for. */
    readonly tasks: number;
  } | null;
}

export function estimateLine({ capUsd, history }: Estimate): string {
  const caps = `Their caps add up to ${usd(capUsd)}.`;
  if (!history) return `This repository has no history yet from which to estimate their dollars. ${caps}`;
  const { low, typical, high, runs, tasks } = history;
  const range = usd(low) === usd(high) ? "" : ` (${usd(low)} to ${usd(high)})`;
  return `They typically cost ${usd(typical)}${range}, going by ${count(runs, "run")} of ${count(tasks, "task")} in this repository. ${caps}`;
}
