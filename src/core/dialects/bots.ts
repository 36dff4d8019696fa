import { amazonQ } from "./bots/amazon-q.ts";
import { augment } from "./bots/augment.ts";
import { claude } from "./bots/claude.ts";
import { codacy } from "./bots/codacy.ts";
import { codeant } from "./bots/codeant.ts";
import { coderabbit } from "./bots/coderabbit.ts";
import { codex } from "./bots/codex.ts";
import { copilot } from "./bots/copilot.ts";
import { cursor } from "./bots/cursor.ts";
import { deepsource } from "./bots/deepsource.ts";
import { devin } from "./bots/devin.ts";
import { ellipsis } from "./bots/ellipsis.ts";
import { gemini } from "./bots/gemini.ts";
import { gitar } from "./bots/gitar.ts";
import { greptile } from "./bots/greptile.ts";
import { kilo } from "./bots/kilo.ts";
import { LABELLING_BOTS } from "./bots/opening-label.ts";
import { qodo } from "./bots/qodo.ts";
import { sentry } from "./bots/sentry.ts";
import { sourcery } from "./bots/sourcery.ts";
import type { Dialect } from "./reading.ts";

const DIALECTS = [
  amazonQ,
  augment,
  claude,
  codacy,
  codeant,
  coderabbit,
  codex,
  copilot,
  cursor,
  deepsource,
  devin,
  ellipsis,
  gemini,
  gitar,
  greptile,
  kilo,
  qodo,
  sentry,
  sourcery,
  ...LABELLING_BOTS,
];

export const KNOWN_REVIEW_BOTS: readonly string[] = DIALECTS.flatMap((dialect) => dialect.logins);

function botName(login: string): string {
  const name = login.toLowerCase().replace(/\[bot\]$/, "");
  // Copilot posts its inline comments and its review under different logins.
  return name === "copilot" ? "copilot-pull-request-reviewer" : name;
}

/** Whether two logins name one bot. The caller must know that both are bots, since a person can be `claude`. */
export function sameBot(a: string, b: string): boolean {
  return botName(a) === botName(b);
}

export function dialectOf(login: string): Dialect | undefined {
  return DIALECTS.find((dialect) => dialect.logins.some((known) => sameBot(known, login)));
}

/** Without `[bot]`, these logins are as likely to belong to a person. */
const COMMON_NAME = /^(?:claude|cursor|sentry)$/i;

export function isBotLogin(author: string): boolean {
  return /\[bot\]$/i.test(author) || (dialectOf(author) !== undefined && !COMMON_NAME.test(author));
}
