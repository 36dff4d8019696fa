import { readDocument } from "../read/document.ts";
import { blockTokens } from "../read/tokens.ts";
import { disarm, disarmCommands, disarmMarkup, head, longestHead } from "./disarm.ts";

const NOTICE = "_This message was cut to fit GitHub's size limit._";

/** A line this long is cut in the middle, since dropping it whole would lose too much. */
const LONG_LINE = 500;

/** Splits off the one-line HTML comments that end a message: they are how it is found again. */
function splitMarkers(body: string): { text: string; markers: string } {
  const lines = body.trimEnd().split("\n");
  const end = lines.findLastIndex((line) => line !== "" && !/^<!--[^>]*-->$/.test(line)) + 1;
  return { text: lines.slice(0, end).join("\n"), markers: lines.slice(end).join("\n").trim() };
}

/** What closes the fence, comment or `<pre>` that would swallow text added below. */
export function blockCloser(text: string): string {
  const last = blockTokens(`${text}\n\nend`).at(-1);
  if (last?.type === "fence") return `\n${last.markup}`;
  if (last?.type === "html_comment") return "\n-->";
  return last?.type === "html_pre" ? "\n</pre>" : "";
}

function closed(start: string): string {
  const lastBreak = start.lastIndexOf("\n");
  const lines = start.slice(0, Math.max(0, lastBreak));
  const partial = start.slice(lastBreak + 1);
  // Half a code span is no longer code, so what it held must be made safe again.
  const rest = partial.length < LONG_LINE ? "" : `\n${disarmCommands(disarmMarkup(disarm(`${partial}…`)))}`;
  const kept = (lines + rest).trim();
  const text = kept + blockCloser(kept);
  const folds = readDocument(`${text}\n\nend`).lines.at(-1)?.fold?.depth ?? 0;
  return text + "\n\n</details>".repeat(folds);
}

/** Cuts a whole message to a UTF-8 size, closes what the cut left open, and keeps its closing markers. */
export function fit(body: string, maxBytes: number): string {
  if (Buffer.byteLength(body) <= maxBytes) return body;
  const { text, markers } = splitMarkers(body.replace(/\r\n?/g, "\n"));
  const ending =
    [`${NOTICE}\n\n${markers}`.trim(), NOTICE, "…"].find((end) => Buffer.byteLength(end) <= maxBytes) ?? "";
  let room = maxBytes - Buffer.byteLength(ending) - 2;
  for (let step = 16; room > 0; step *= 4) {
    const limit = room;
    const kept = closed(longestHead(head(text, limit), (start) => Buffer.byteLength(start) <= limit));
    const message = `${kept}\n\n${ending}`.trimStart();
    const excess = Buffer.byteLength(message) - maxBytes;
    if (excess <= 0) return message;
    room -= Math.max(step, Math.min(excess, Math.ceil(room / 2)));
  }
  return ending;
}
