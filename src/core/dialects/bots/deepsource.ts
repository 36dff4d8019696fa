import type { Line } from "../../markdown/read/line.ts";
import { firstText, levelOf, type Levels } from "../markers.ts";
import { type Dialect, finding } from "../reading.ts";

const LEVELS: Levels = { critical: "BLOCKER", major: "IMPORTANT", minor: "MINOR" };

/** The images have no alt text, so only their names tell the level. */
function levelIn({ imageSources }: Line): string | undefined {
  return imageSources
    .map((source) => /\/severity_(?:indicator_)?([a-z]+)\.svg/.exec(source)?.[1])
    .find(Boolean);
}

export const deepsource: Dialect = {
  name: "deepsource",
  logins: ["deepsource-io[bot]"],
  isRecent: true,
  read({ kind, lines }) {
    const line = kind === "inline" ? lines.find(levelIn) : undefined;
    const level = line && levelIn(line);
    const severity = levelOf(LEVELS, level);
    return line && severity
      ? [finding(line, severity, firstText(lines)?.text, `DeepSource's ${level} image`)]
      : [];
  },
};
