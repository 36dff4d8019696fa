import { receiptOf } from "../ledger/state.ts";
import { visibleMarkdown } from "../markdown/visible/visible.ts";
import type { AnsweredSheet } from "../prompts/contexts.ts";
import type { Turn } from "../turn/turn.ts";
import { cut } from "./omissions.ts";

const LONGEST_SHEET = 12_000;
/** A sheet ends with its commands' output, which is of older code and so only takes room. */
const OUTPUTS = /^<details><summary>Output[^]*/m;

/** The acceptance sheet that a writer had last been shown when they raised the newest of these findings. */
export function sheetAnsweredBy(
  { state, snapshot, situation }: Turn,
  ids: readonly string[],
): AnsweredSheet | null {
  const finding = [...state.findings.values()].findLast(
    ({ id, source }) =>
      ids.includes(id) &&
      (source === "writer" || state.requestedFixes.some(({ findingId }) => findingId === id)),
  );
  const sheet = state.offers.findLast(
    ({ name, pull }) => pull === finding?.pull && (receiptOf(state, name)?.seq ?? Infinity) < finding.seq,
  );
  if (!sheet) return null;
  const comment = snapshot.pulls
    .find(({ number }) => number === sheet.pull)
    ?.comments.find(({ databaseId }) => databaseId === receiptOf(state, sheet.name)?.id);
  const isAsPosted =
    comment && !comment.isHidden && (comment.edit?.by.login ?? situation.self) === situation.self;
  return {
    head: sheet.head,
    text: isAsPosted ? cut(visibleMarkdown(comment.body.replace(OUTPUTS, "")).text, LONGEST_SHEET) : null,
  };
}
