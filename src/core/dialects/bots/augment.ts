import { firstText, HIGH_TO_LOW, levelOf } from "../markers.ts";
import { type Dialect, finding } from "../reading.ts";

const SEVERITY = /^Severity: (\w+)$/i;

export const augment: Dialect = {
  name: "augment",
  logins: ["augmentcode[bot]"],
  isRecent: true,
  read({ kind, lines }) {
    if (kind !== "inline") return [];
    const line = lines.findLast(({ prose }) => SEVERITY.test(prose));
    const severity = levelOf(HIGH_TO_LOW, SEVERITY.exec(line?.prose ?? "")?.[1]);
    const title = firstText(lines.filter((other) => other !== line))?.text;
    return line && severity ? [finding(line, severity, title, `Augment's ${line.text} line`)] : null;
  },
};
