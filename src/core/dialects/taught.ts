/** What a team's config adds to the reading of comments. It is all literal text, and never a pattern. */
import { SEVERITIES, type Severity } from "../model/severity.ts";
import { type OwnLabel, Vocabulary } from "./general/vocabulary.ts";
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

const vocabularies = new WeakMap<Taught, Map<readonly OwnLabel[] | undefined, Vocabulary>>();

/** The standard labels, under a bot's own, under the team's. */
export function vocabularyOf(taught: Taught, labels: readonly OwnLabel[] | undefined): Vocabulary {
  const known = vocabularies.get(taught) ?? new Map<readonly OwnLabel[] | undefined, Vocabulary>();
  const words = known.get(labels) ?? new Vocabulary([...(labels ?? []), ...labelsIn(taught.labels)]);
  vocabularies.set(taught, known.set(labels, words));
  return words;
}
