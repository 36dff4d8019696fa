/** What a team's config adds to the reading of comments. It is all literal text, and never a pattern. */
import { SEVERITIES, type Severity } from "../model/severity.ts";
import type { OwnLabel } from "./general/vocabulary.ts";
import { settingFor } from "./listed.ts";

type Labels = Readonly<Partial<Record<Severity | "none", readonly string[]>>>;
export type Markers = Labels & { readonly fixed?: readonly string[] };

export interface Taught {
  readonly labels: Labels;
  readonly markers: Readonly<Record<string, Markers>>;
  /** By a bot's login, or for `writers`. */
  readonly unlabelled: Readonly<Record<string, Severity>>;
}

export const NOTHING_TAUGHT: Taught = { labels: {}, markers: {}, unlabelled: {} };

/** Mildest first, so that the worst decides for a label that is listed twice. */
export function labelsIn(labels: Labels): OwnLabel[] {
  return (["none", ...SEVERITIES.toReversed()] as const).flatMap((name) =>
    (labels[name] ?? []).map((typed): OwnLabel => [typed, name === "none" ? null : name]),
  );
}

export function unlabelledSeverity(
  { unlabelled }: Taught,
  author: string,
  isBot: boolean,
): Severity | undefined {
  const { writers, ...bots } = unlabelled;
  return isBot ? settingFor(bots, author) : writers;
}
