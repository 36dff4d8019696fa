const LONGEST_TITLE = 72;

/** GitHub's limit for the body of an issue or a comment. */
export const LONGEST_POST = 65_536;

export interface IssueText {
  readonly title: string;
  readonly body: string;
}

/** The first line is the title. If that must be shortened, the body keeps all of it. */
export function issueFrom(text: string): IssueText {
  const [first = "", ...rest] = text.trim().split(/\r?\n/);
  const title = first.replace(/^#+ /, "").trim();
  if (title.length <= LONGEST_TITLE) return { title, body: rest.join("\n").trim() };
  const start = title.slice(0, LONGEST_TITLE - 1).replace(/\s+\S*$|\p{Surrogate}$/u, "");
  return { title: `${start}…`, body: text.trim() };
}
