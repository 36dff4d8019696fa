/**
 * Makes untrusted text safe as a title or a commit's subject. No Markdown renders there and no command is read,
 * but tools parse every character, so only what would really take effect is altered.
 */
import { GAP, head, oneLine } from "./disarm.ts";

/** GitHub's limit on a title. */
const LONGEST_TITLE = 256;

const CLOSING =
  /(?<![a-z\d])(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)(?:\s*:\s*|\s+)(?=(?:[\w.-]{1,100}\/[\w.-]{1,100})?#\d|gh-\d|(?:https?:\/\/)?[^\s/]{1,100}\/[^\s/]{1,100}\/[^\s/]{1,100}\/(?:issues|pull)\/\d)/gi;
const MENTION = /(?<![a-z\d])@(?=([a-z\d][\w-]*)(\/[a-z\d])?)/gi;
const SKIPPED =
  "(?:ci|cd|actions|azp|azurepipelines|travis|appveyor|circle(?:ci)?|netlify|vercel|deploy|release)";
const SKIPS_CI = new RegExp(
  String.raw`\[(?=\s*(?:skip[\s_-]*${SKIPPED}|${SKIPPED}[\s_-]*skip|no[\s_-]*ci)\s*\])|\*\*\*(?=NO_CI)`,
  "gi",
);

/** Slicewise recognises its own writes by such an HTML comment, in commit messages too. */
const OWN_MARKER = /<(?=!--\s*slicewise)/gi;

/** A title is the body of GitHub's own merge commit, where it could pass for a trailer. */
const TRAILER = /^(?=(?:(?:skip|request)-checks|release-as)\s*:|[a-z]+(?:-[a-z]+)+\s*:.*<.*@.*>)./i;

/** Turns `fix: #1` into `fix: issue #1`, which closes nothing, and keeps `fix:` intact as a commit type. */
export function withoutClosing(text: string): string {
  return text.replace(CLOSING, "$&issue ");
}

/**
 * Makes one safe line. `@scope/name` can notify only a team of the repository's `owner`, so under any other
 * scope it is left alone as a package's name.
 */
export function subjectLine(text: string, owner: string, maxLength = LONGEST_TITLE): string {
  const line = withoutClosing(head(oneLine(text), 2 * maxLength))
    .replace(MENTION, (at, account: string, path: string | undefined) =>
      path && account.toLowerCase() !== owner.toLowerCase() ? at : at + GAP,
    )
    .replace(SKIPS_CI, `$&${GAP}`)
    .replace(OWN_MARKER, `$&${GAP}`)
    .replace(TRAILER, `$&${GAP}`);
  if (line.length <= maxLength) return line;
  // A cut through `@scope/name` would leave a mention.
  return `${head(line, maxLength - 1)
    .replace(/@[\w-]*\/?$/, "")
    .trimEnd()}…`;
}
