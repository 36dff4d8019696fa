import type { Line } from "../../markdown/read/line.ts";
import { bare } from "../general/ornament.ts";
import { firstText, HIGH_TO_LOW, levelOf, type Levels } from "../markers.ts";
import { type Dialect, finding } from "../reading.ts";

const LEVELS: Levels = { ...HIGH_TO_LOW, major: "IMPORTANT", minor: "MINOR" };
const LEVEL = /^(?:Severity Level ?:|(?:\w+ ){1,2}Review ?[–—:-]) ?(\w+)/i;

function levelIn({ prose, role, bold }: Line): string | undefined {
  const level = role !== "text" || bold.length > 0 ? LEVEL.exec(bare(prose))?.[1] : undefined;
  return levelOf(LEVELS, level) && level;
}

/** `Suggestion:` opens a finding of any level, so it decides only where no level is given. */
export const codeant: Dialect = {
  name: "codeant",
  logins: ["codeant-ai[bot]"],
  isRecent: true,
  read({ kind, lines }) {
    const line = kind === "inline" ? lines.find(levelIn) : undefined;
    const level = line && levelIn(line);
    const severity = levelOf(LEVELS, level);
    const title = firstText(lines.filter((other) => other !== line))?.text.replace(/^Suggestion: ?/i, "");
    return line && severity ? [finding(line, severity, title, `CodeAnt's level ${level}`)] : null;
  },
};
