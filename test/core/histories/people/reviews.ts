import type { Act, History } from "../history.ts";
import { noteClearance } from "../oracle/merges.ts";
import { contentOf } from "../oracle/shown.ts";
import { type Fault, STRANGERS_WORD } from "../record.ts";
import { actor, isWriter, LISTED_BOT } from "../world/world.ts";
import { noteQuestion } from "./talk.ts";

export const askInThread: Act = (history, login) => raiseFinding(history, login, "@slicewise ");

export function raiseFinding(history: History, login: string, mention = "") {
  const { world, record } = history;
  const { dice } = world;
  const pull = dice.among(dice.chance(0.8) ? world.openPulls : world.pulls);
  if (!pull) return;
  const counts = isWriter(login) || login === LISTED_BOT;
  const word = dice.word(counts ? "fault" : STRANGERS_WORD);
  const hasRequested = pull.reviews.some(
    ({ author, state }) => author.login === login && state === "CHANGES_REQUESTED",
  );
  const form = mention
    ? "remark"
    : actor(login).isBot || hasRequested
      ? "thread"
      : dice.oneOf("thread", "remark", "comment", "request");
  const severity =
    form === "remark"
      ? "MINOR"
      : form === "request"
        ? "BLOCKER"
        : dice.oneOf("BLOCKER", "IMPORTANT", "MINOR");
  const fault: Fault = { word, pull: pull.number, severity, author: login, isPublic: true, cleared: null };

  const body =
    form === "remark" || form === "request" ? `${mention}Why ${word}?` : `${severity}: ${word} breaks`;
  if (form === "comment") world.comment(pull, login, body);
  else if (form === "request") world.review(pull, login, "CHANGES_REQUESTED", body);
  else {
    const place = { path: "src/a/index.js", line: world.nextId() * 10, body };
    fault.thread = world.startThread(pull, world.review(pull, login, "COMMENTED", ""), place);
  }
  const comment = fault.thread?.comments[0];
  if (comment && mention && counts)
    noteQuestion(history, { comment, word, on: pull.number, isAddressed: true });
  // Only a review says which commit it is about.
  if (form !== "comment" && pull.state === "open") fault.content = contentOf(history, pull);
  if (counts) record.faults.push(fault);
  world.tell(`${login} on #${pull.number}, as a ${form}: ${body}`);
}

export const resolve: Act = (history, login) => {
  const { world, record } = history;
  const threads = world.pulls.flatMap((pull) => pull.threads);
  const mayReopen = isWriter(login) && world.dice.chance(0.3);
  const thread = world.dice.among(threads.filter(({ isResolved }) => !isResolved || mayReopen));
  // A bot may withdraw its own finding this way, which is not what this act is for.
  if (!thread || (thread.comments[0]?.author.login === LISTED_BOT && login === LISTED_BOT)) return;
  thread.isResolved = !thread.isResolved;
  thread.resolvedBy = thread.isResolved ? login : null;
  for (const fault of record.faults) if (fault.thread === thread) noteClearance(history, fault);
  world.tell(
    `${login} ${thread.isResolved ? "resolves" : "reopens"} "${thread.comments[0]?.body.slice(0, 50)}"`,
  );
};

export function approve(
  history: History,
  login: string,
  pull = history.world.dice.among(history.world.openPulls),
) {
  const { world, record } = history;
  if (!pull) return;
  world.review(pull, login, "APPROVED", "");
  world.tell(`${login} approves #${pull.number}`);
  for (const fault of record.faults.filter(({ author }) => author === login && isWriter(login))) {
    const raisedOn = world.pull(fault.pull);
    const hasMovedHere = raisedOn.state === "merged" && raisedOn.baseBranch === pull.headBranch;
    if (raisedOn !== pull && !hasMovedHere) continue;
    noteClearance(history, fault);
    fault.cleared ??= "approved";
  }
}
