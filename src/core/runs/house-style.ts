/** The repository's way of wording titles and commit subjects. */
import { subjectLine } from "../markdown/write/subject.ts";
import type { Titles } from "../prompts/contexts.ts";
import { conform, type Hint } from "../style/conform.ts";
import { type Style, styleOf } from "../style/style.ts";
import type { Turn } from "../turn/turn.ts";
import { baseBranchOf } from "./base.ts";

export function houseStyle(turn: Turn): Style {
  const { commits } = turn.facts.get("houseStyle", { branch: baseBranchOf(turn) });
  return styleOf(commits, turn.config.commits.style);
}

export function titlesFor(turn: Turn): Titles {
  const { form, examples } = houseStyle(turn);
  return { isConventional: form === "conventional", examples };
}

export function ownerOf({ snapshot }: Turn): string {
  return snapshot.repository.url.split("/").at(-2) ?? "";
}

export function styled(turn: Turn, proposal: string, hint: Hint): string {
  return subjectLine(conform(proposal, houseStyle(turn), hint), ownerOf(turn));
}
