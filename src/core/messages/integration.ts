import { inline } from "../markdown/write/defuse.ts";
import type { Plan } from "../model/plan.ts";
import { inWords } from "./format.ts";

/** A plan's integration points, or those of one slice. A slice's own `integration` names no owner that code checked. */
export function integrationLines(
  { integrationPoints, slices }: Pick<Plan, "integrationPoints" | "slices">,
  only?: string,
): string[] {
  const points = (integrationPoints ?? [])
    .filter(({ owner, consumers }) => only === undefined || [owner, ...consumers].includes(only))
    .map(({ owner, consumers, contract }) => {
      const users = consumers.length > 0 ? ` for ${inline(inWords(consumers))}` : "";
      return `**From ${inline(owner)}${users}:** ${inline(contract, 1000)}`;
    });
  const unchecked = slices
    .filter(({ id }) => only === undefined || id === only)
    .flatMap(({ id, integration }) =>
      integration.map((text) => `${only ? "" : `${id}: `}${inline(text, only ? 1000 : undefined)}`),
    );
  return [...points, ...unchecked];
}

export interface LooseContract {
  readonly slice: string;
  readonly other: string;
  readonly isMissing: boolean;
}

export function looseContract({ slice, other, isMissing }: LooseContract): string {
  const doubt = isMissing ? "which is not in the plan" : "but neither waits for the other";
  return `⚠️ An integration point of ${slice} names ${other}, ${doubt}.`;
}
