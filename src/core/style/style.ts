import type { Config } from "../config/schema.ts";
import { visiblePlainText } from "../markdown/visible/visible.ts";
import type { PastCommit } from "../model/facts.ts";
import { type Case, caseOf, parseHeader, STANDARD_TYPES } from "./header.ts";

/** How a repository words its titles and commit subjects. */
export interface Style {
  /** `free` means that the history follows no convention. `plain` means that the config forbids a type prefix. */
  readonly form: "conventional" | "plain" | "free";
  /** The standard types, and any other that the history keeps using. */
  readonly types: readonly string[];
  /** The case of a description's first letter, or null if the history does not agree on one. */
  readonly firstLetter: Case | null;
  /** Real subjects in this form, newest first. */
  readonly examples: readonly string[];
}

const MAX_EXAMPLES = 10;
const LONGEST_EXAMPLE = 120;
/** A repository that has just taken the convention up is judged by this many of its newest subjects. */
const NEWEST = 10;
const FEWEST_FOR_A_HABIT = 5;
const MOST = 0.8;

/**
 * Subjects that git, GitHub, release tools and `slicewise init` write, which say nothing of a repository's
 * style.
 */
const AUTOMATIC =
  /^(?:Merge |Revert "|Initial commit$|(?:ci: )?(?:install|set up) Slicewise$|(?:fixup|squash)! |(?:release:? |version )?v?\d+\.\d+\S*$)/i;

/**
 * The types that prove the convention. `docs:` and `test:` do not, since they may only name an area, like
 * `net/http:`.
 */
const TELLING_TYPE = /^(?:feat|fix|chore|refactor|perf)\b/;

export function styleOf(commits: readonly PastCommit[], setting: Config["commits"]["style"]): Style {
  const subjects = subjectsOf(commits);
  const isConventional = setting === "auto" ? followsConvention(subjects) : setting === "conventional";
  if (!isConventional) {
    const examples = subjects.filter((subject) => setting === "auto" || !hasType(subject, STANDARD_TYPES));
    return {
      form: setting === "plain" ? "plain" : "free",
      types: STANDARD_TYPES,
      firstLetter: usualCase(examples),
      examples: firstExamples(examples),
    };
  }

  const used = subjects.flatMap((subject) => parseHeader(subject)?.type ?? []);
  const repeated = used.filter((type, index) => /^[a-z]+$/.test(type) && used.indexOf(type) < index);
  const types = [...new Set([...STANDARD_TYPES, ...repeated])];
  const examples = subjects.filter((subject) => hasType(subject, types));
  const descriptions = examples.map((subject) => parseHeader(subject)?.description ?? "");
  const isUpper = share(descriptions, (text) => caseOf(text) === "upper") >= MOST;
  return {
    form: "conventional",
    types,
    firstLetter: isUpper ? "upper" : "lower",
    examples: firstExamples(examples),
  };
}

/**
 * The subjects to learn from. Bots have a style of their own, so theirs count only if no person has written
 * any.
 */
function subjectsOf(commits: readonly PastCommit[]): string[] {
  const written = commits.filter(({ subject }) => subject !== "" && !AUTOMATIC.test(subject));
  const byPeople = written.filter(({ isByBot }) => !isByBot);
  return (byPeople.length > 0 ? byPeople : written).map(({ subject }) => subject.replace(/ \(#\d+\)$/, ""));
}

function followsConvention(subjects: readonly string[]): boolean {
  const isStandard = (subject: string): boolean => hasType(subject, STANDARD_TYPES);
  return (
    subjects.some((subject) => isStandard(subject) && TELLING_TYPE.test(subject)) &&
    (share(subjects, isStandard) > 0.5 || share(subjects.slice(0, NEWEST), isStandard) >= MOST)
  );
}

function hasType(subject: string, types: readonly string[]): boolean {
  return types.includes(parseHeader(subject)?.type ?? "");
}

function usualCase(subjects: readonly string[]): Case | null {
  const cases = subjects.flatMap((subject) => caseOf(subject) ?? []);
  if (cases.length < FEWEST_FOR_A_HABIT) return null;
  return cases.find((one) => share(cases, (other) => other === one) >= MOST) ?? null;
}

function share<Item>(items: readonly Item[], holds: (item: Item) => boolean): number {
  return items.filter(holds).length / Math.max(1, items.length);
}

function firstExamples(subjects: readonly string[]): string[] {
  // Agents read these, and a subject may be the title of a stranger's pull request.
  const visible = subjects.map((subject) => visiblePlainText(subject).text);
  return [...new Set(visible)].filter(({ length }) => length <= LONGEST_EXAMPLE).slice(0, MAX_EXAMPLES);
}
