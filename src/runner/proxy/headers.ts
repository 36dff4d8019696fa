/** Only listed headers cross the proxy, since some gateways let a header choose where the key is sent. */

import type { IncomingHttpHeaders } from "node:http";

const IN_REQUESTS = [
  /^(accept|content-type|user-agent|x-stainless-.*)$/,
  /^(x-app|(anthropic|x-claude-code)-.*)$/,
  /^(originator|(session|thread|x-client-request)-id|openai-beta|x-(codex|openai-internal)-.*)$/,
];

/** A newer CLI may need a new header, but none that chooses where a request goes or who pays for it. */
const STEERS = /workspace|-org|account|project|profile|billing|tier|region|residency|geo|url|host|key|auth/;

const REQUEST_IDS = ["request-id", "x-request-id", "x-amzn-requestid", "apim-request-id"];

const IN_REPLIES = [
  /^(content-type|x-codex-turn-state)$/,
  /^(retry-after(-ms)?|x-should-retry|(anthropic|x)-ratelimit-.*)$/,
];

export function requestHeaders(headers: IncomingHttpHeaders): Record<string, string> {
  const passed = Object.entries(headers).filter(
    ([name]) => IN_REQUESTS.some((rule) => rule.test(name)) && !STEERS.test(name),
  );
  return Object.fromEntries(passed.map(([name, value]) => [name, String(value)]));
}

export function replyHeaders(headers: Headers): Record<string, string> {
  return Object.fromEntries(
    [...headers].filter(([name]) => REQUEST_IDS.includes(name) || IN_REPLIES.some((rule) => rule.test(name))),
  );
}

export function requestIdIn(headers: Headers): string | null {
  return REQUEST_IDS.map((name) => headers.get(name)).find(Boolean) ?? null;
}
