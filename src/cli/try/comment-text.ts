import MarkdownIt from "markdown-it";

const markdown = new MarkdownIt({ html: true });

/** A sheet folds these only to fit one screen, and a terminal has no way to open them. */
const FOLDED_FOR_ROOM = /^<details><summary>(Try it|✅.*)<\/summary>$([^]*?)^<\/details>$/gm;

/** A comment as GitHub shows it at first sight: no hidden markers, folded sections, escapes or diagrams. */
export function commentText(comment: string): string {
  const body = comment.replace(FOLDED_FOR_ROOM, "$1$2");
  const lines = body.split(/\r?\n/);
  const fences = fencesOf(body);
  let depth = 0;
  const shown = lines.flatMap((line, index) => {
    const fence = fences.find(({ start, end }) => start <= index && index < end);
    if (fence) return depth > 0 || fence.language === "mermaid" ? [] : [line];
    const wasFolded = depth > 0 || /^\s*<details\b/.test(line);
    depth += Number(/^\s*<details\b/.test(line)) - Number(depth > 0 && /(?<!\\)<\/details>\s*$/.test(line));
    return wasFolded ? [] : [plainLine(line)];
  });
  return shown
    .join("\n")
    .replace(/\n{3,}/g, "\n\n")
    .trim();
}

/** One line of Markdown without its emphasis, link targets, tags and escapes. Code keeps its backticks. */
export function plainLine(line: string): string {
  const tokens = markdown.parseInline(line, {})[0]?.children ?? [];
  const pieces = tokens.map(({ type, content }) => {
    if (type === "code_inline") return `\`${content}\``;
    if (type === "html_inline") return content.startsWith("<br") ? " " : "";
    return content;
  });
  return pieces.join("");
}

/** Whether the comment offers this command in a code block of its own. */
export function offersCommand(body: string, command: string): boolean {
  return fencesOf(body).some(({ content }) => content.trim() === command);
}

/** The shell command in which Slicewise hands a change to a person, if the comment has one. */
export function patchIn(body: string): string | undefined {
  return fencesOf(body).find(({ language, content }) => language === "diff" && content.endsWith("\nPATCH\n"))
    ?.content;
}

function fencesOf(body: string): { start: number; end: number; language: string; content: string }[] {
  return markdown
    .parse(body, {})
    .flatMap(({ type, map, info, content }) =>
      type === "fence" && map ? [{ start: map[0], end: map[1], language: info.trim(), content }] : [],
    );
}
