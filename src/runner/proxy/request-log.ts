import type { Exchange } from "./exchange.ts";

const LONGEST_QUOTE = 200;

/** The job's log line for one try, such as `Model request 3: 200, 1200 tokens in, 20 out, 2.1 s, req_1`. */
export function requestLine(label: string, tried: Exchange, ms: number, wasAbandoned: boolean): string {
  const { status, tokens, requestId, refusal } = tried;
  const cached = tokens?.cacheRead ? ` (${tokens.cacheRead} cached)` : "";
  const facts = [
    status ?? "no reply",
    tokens &&
      `${tokens.input + tokens.cacheRead + tokens.cacheWrite} tokens in${cached}, ${tokens.output} out`,
    seconds(ms),
    requestId && oneLine(requestId),
  ];
  const trouble = wasAbandoned ? "The agent stopped waiting." : oneLine(refusal?.message ?? "");
  return `${label}: ${facts.filter(Boolean).join(", ")}${trouble && `. ${trouble}`}`;
}

export function waitLine(ms: number): string {
  return `Waiting ${seconds(ms)} before the next try.`;
}

function seconds(ms: number): string {
  return `${Number((ms / 1000).toFixed(1))} s`;
}

function oneLine(text: string): string {
  return text
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim()
    .slice(0, LONGEST_QUOTE);
}
