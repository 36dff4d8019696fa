import { firstText, HIGH_TO_LOW, levelOf } from "../markers.ts";
import { type Dialect, finding } from "../reading.ts";

const SEVERITY = /Severity: (CRITICAL|HIGH|MEDIUM|LOW)(?:$| \|)/i;

export const sentry: Dialect = {
  name: "sentry",
  logins: ["sentry[bot]"],
  read({ kind, lines }) {
    const first = firstText(lines);
    const end = lines.findIndex((line) => line.comments.includes("BUG_PREDICTION"));
    if (end === -1 && kind !== "inline" && !first?.prose.startsWith("Bug:")) return [];
    // The severity line nearest above `BUG_PREDICTION` counts. Any earlier one is part of the description.
    const above = lines.slice(0, end + 1).toReversed();
    const line = [...above, ...lines.filter(({ fold }) => !fold)].find(({ prose }) => SEVERITY.test(prose));
    const level = SEVERITY.exec(line?.prose ?? "")?.[1];
    const severity = levelOf(HIGH_TO_LOW, level);
    const title = first?.text.replace(/^(?:Potential )?Bug:/i, "").replace(SEVERITY, "");
    return line && severity ? [finding(line, severity, title, `Sentry's severity ${level}`)] : [];
  },
};
