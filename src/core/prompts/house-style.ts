import type { Titles } from "./contexts.ts";
import { data, type Part, record, section } from "./layout.ts";

/** What an agent is told if it words a title, a commit or a pull request. */

const CONVENTIONAL =
  "This repository uses conventional commits, so write each title and subject as `type(scope): description`. Release notes and version numbers may be made from them: choose the type for what users get, give a scope only as the history does, and put `!` before the colon if the change breaks something.";

export function titleStyle({ isConventional, examples }: Titles): Part {
  if (!isConventional && examples.length === 0) return null;
  return section(
    "Titles and commit subjects",
    isConventional
      ? CONVENTIONAL
      : "Word each title and subject as this repository does, with any prefix that it uses.",
    examples.length === 0 ? null : record("recent subjects", examples),
  );
}

export function pullTemplate(template: string | null): Part {
  if (template === null) return null;
  return section(
    "The pull request template",
    "Slicewise fills this in from your report. It keeps the headings, names the issue, and ticks no box.",
    data("template", template),
  );
}

export function templateAnswersField(template: string | null): string {
  return template === null
    ? "`templateAnswers`: null."
    : "`templateAnswers`: for each heading of the template that you can answer from what you know, the `heading` as it is written there and a short `answer`. Your `summary` already answers the one that asks for a description. Leave out checklists and issue numbers.";
}
