import { isFromBeforeUpgrade } from "../commands/parse/of-comment.ts";
import { causeKey, causeName } from "../ledger/names.ts";
import { unclearBlocker } from "../messages/findings.ts";
import { type Comment, commentsOn, type Pull } from "../model/snapshot.ts";
import type { Turn } from "../turn/turn.ts";
import { standingsOf } from "./authors.ts";
import { findingsOn, raise } from "./findings.ts";
import { isInEcho } from "./readings.ts";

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
  for (const email of emails.filter(({ author }) => standingOf(author) === "writer")) {
    const { id, author, url } = email;
    const titles = blockersIn(turn, email);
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

/** An upgrade turns no pull request red, so an older e-mail has only those that a reading of it as typed finds. */
function blockersIn(turn: Turn, email: Comment): readonly string[] {
  const titles = email.original?.unclearBlockers ?? [];
  const isOlder = isFromBeforeUpgrade({ createdAt: email.edit?.at ?? email.createdAt }, turn.situation);
  return isOlder ? titles.filter((title) => isInEcho(turn, email, { severity: "BLOCKER", title })) : titles;
}
