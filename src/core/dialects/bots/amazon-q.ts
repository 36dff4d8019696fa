import { firstText } from "../markers.ts";
import { type Dialect, finding } from "../reading.ts";

const STOP_SIGN = /^(?::stop_sign:|🛑)\s*/u;

/** The bold words after the sign are a category. Its reviews are free-form. */
export const amazonQ: Dialect = {
  name: "amazon-q",
  logins: ["amazon-q-developer[bot]"],
  isRecent: true,
  restatesThreads: true,
  read({ kind, lines }) {
    const first = kind === "inline" ? firstText(lines) : undefined;
    if (!first || !STOP_SIGN.test(first.prose)) return null;
    const title = first.text.replace(STOP_SIGN, "");
    const severity = /^critical\b/i.test(title) ? "BLOCKER" : "IMPORTANT";
    return [finding(first, severity, title, "Amazon Q's stop sign")];
  },
};
