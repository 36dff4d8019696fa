import type { Line } from "../../markdown/read/line.ts";
import { type Badge, badges, markerLines, permalinkPath, PRIORITIES, titleAt } from "../markers.ts";
import { type Dialect, finding } from "../reading.ts";

function badgesOf(line: Line): Badge[] {
  return badges(line, PRIORITIES, / Badge$/i);
}

export const codex: Dialect = {
  name: "codex",
  logins: ["chatgpt-codex-connector[bot]"],
  read: (comment) =>
    markerLines(comment, (line) => badgesOf(line).length > 0).flatMap(([line, index]) => {
      const path = permalinkPath(comment.lines[index - 1]?.text);
      const title = titleAt(comment.lines, index);
      return badgesOf(line)
        .slice(0, 1)
        .map(({ severity, alt }) => finding(line, severity, title, `Codex's ${alt}`, path));
    }),
};
