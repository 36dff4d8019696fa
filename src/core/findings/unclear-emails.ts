import { causeKey, causeName } from "../ledger/names.ts";
import { unclearBlocker } from "../messages/findings.ts";
import { commentsOn, type Pull } from "../model/snapshot.ts";
import type { Turn } from "../turn/turn.ts";
import { standingsOf } from "./authors.ts";
import { findingsOn, raise } from "./findings.ts";

/**
 * Raises a system blocker for each writer's e-mail with a BLOCKER that may be theirs or a quoted message's. It
 * does not lapse, because anyone with write access can edit or delete the e-mail.
 */
export function observeUnclearEmails(turn: Turn, pull: Pull): void {
  const emails = commentsOn(pull).filter(({ original }) => original?.unclearBlockers.length);
  const standingOf = standingsOf(
    turn,
    emails.map(({ author }) => author),
  );
  for (const { id, author, url, original } of emails.filter(
    (email) => standingOf(email.author) === "writer",
  )) {
    const titles = original?.unclearBlockers ?? [];
    const cause = causeName("email", causeKey.unclearEmail(id, titles.length));
    const findings = findingsOn(turn.state, [pull.number]);
    // An older release read more of an e-mail, and may have raised these as the writer's.
    const raised = findings.filter(({ comment }) => comment?.id === id).map(({ title }) => title);
    if (titles.every((title) => raised.includes(title)) || findings.some((one) => one.cause === cause))
      continue;
    const ours = { source: "slicewise", author: turn.situation.self } as const;
    raise(turn, {
      pull: pull.number,
      severity: "BLOCKER",
      ...ours,
      url,
      cause,
      ...unclearBlocker(author.login),
    });
  }
}
