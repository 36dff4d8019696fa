/** Chooses the rules that read a comment: its bot's dialect or the general ones, and then the config's markers. */
import { withPluginList } from "./bots/claude-plugin.ts";
import { prAgent } from "./bots/pr-agent.ts";
import { isBotLogin } from "./bots.ts";
import { markOf, readLabel } from "./general/labels.ts";
import { readGeneral } from "./general/sections.ts";
import { firstText } from "./markers.ts";
import type { Comment, Dialect, Mark } from "./reading.ts";
import type { TaughtMarkers } from "./taught-markers.ts";

interface Marked {
  readonly dialect: string;
  readonly marks: readonly Mark[];
  /** Lines that were read as the title of a severity section. */
  readonly titles?: readonly number[];
}

/** Reads a label from a bot that has no such marker, but that a repository has told to write one. */
function instructedLabel({ kind, lines, rules }: Comment): Mark[] {
  const first = kind === "inline" ? firstText(lines) : undefined;
  const label = first && readLabel(first, rules);
  const isInstructed = label && (/blocking|^blocker$/i.test(label.typed) || rules.words.isOwn(label.typed));
  return first && isInstructed ? [markOf(first, label, rules)] : [];
}

function readBot(author: string, dialect: Dialect | undefined, comment: Comment): Marked | null {
  const suggestions = prAgent.read(comment);
  if (suggestions) return { dialect: prAgent.name, marks: suggestions };
  const marks = dialect?.read(comment);
  if (!dialect || !marks || (marks.length === 0 && !isBotLogin(author))) return null;
  return {
    dialect: dialect.name,
    marks: marks.length > 0 || dialect.neverRates ? marks : instructedLabel(comment),
  };
}

function readFreeForm(comment: Comment): Marked {
  const { marks, titles } = readGeneral(comment.allLines, comment.rules);
  return { dialect: "general", marks: withPluginList(comment, marks), titles };
}

/** A team's markers decide an inline comment, and their own lines of a summary. */
export function readMarks(
  author: string,
  comment: Comment,
  dialect: Dialect | undefined,
  markers: TaughtMarkers | undefined,
): Marked {
  const own = markers?.read(comment) ?? [];
  if (own.length > 0 && comment.kind === "inline") return { dialect: "config's", marks: own };
  const marked = readBot(author, dialect, comment) ?? readFreeForm(comment);
  if (own.length === 0) return marked;
  const taken = new Set(own.map(({ line }) => line));
  const others = marked.marks.filter(({ line }) => !taken.has(line));
  return { ...marked, dialect: "config's", marks: [...own, ...others] };
}
