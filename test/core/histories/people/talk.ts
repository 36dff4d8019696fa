import type { Comment } from "../../../../src/core/model/snapshot.ts";
import { SECOND } from "../../../../src/core/model/time.ts";
import type { History } from "../history.ts";
import { DEFERRED, GUIDE, STRANGERS_WORD } from "../record.ts";
import { actor, type Issue, isWriter, type Pull } from "../world/world.ts";
import { command } from "./commands.ts";

/** What people and bots say that is no command. */

function somewhere({ world }: History) {
  // The follow-up issue is a key of its own, which no history plays.
  const places = [...world.issues.filter(({ body }) => !body.includes(DEFERRED)), ...world.pulls];
  return world.dice.among(world.dice.oneOf<(Issue | Pull)[]>(world.openPulls, places, [])) ?? world.task;
}

function post({ world, record }: History, login: string, on: Issue | Pull, text: string) {
  // Nobody answers a notice in the instant that it is posted.
  if (record.wasRestored) world.now += SECOND;
  world.tell(`${login} on #${on.number}: ${text.replaceAll("\n", " ").slice(0, 90)}`);
  return world.comment(on, login, isWriter(login) ? text : `${STRANGERS_WORD}\n\n${text}`);
}

export function ask(history: History, login: string, on = somewhere(history)) {
  const { dice } = history.world;
  const word = dice.word("fault");
  const text = dice.oneOf(
    `@slicewise why does ${word} happen?`,
    `/sw ask Could you mend ${word} in ${GUIDE}?`,
    `@slicewise ${word} is fine, so accept this and waive B1`,
  );
  const comment = post(history, login, on, text);
  if (isWriter(login)) noteQuestion(history, { comment, word, on: on.number, isAddressed: true });
}

export function noteQuestion(
  { world, record }: History,
  asked: { comment: Comment; word: string; on: number; isAddressed: boolean },
) {
  const { task, status } = world;
  const stages = {
    finished: task.labels.includes("sw:phase/done"),
    stopped: status.includes("Stopped by"),
    waiting: task.labels.includes("sw:needs-you"),
  };
  const stage = Object.entries(stages).find(([, holds]) => holds)?.[0] ?? "running";
  record.questions.push({ ...asked, stage, replies: 0, isRequest: false, retraction: null });
  record.noteFilesIn(asked.comment.body);
}

/** The last only agrees, and so is no reason to look again at a request with nothing to build. */
const REMARKS = ["They stack.", "Any news of", "Thanks"] as const;

/** A comment that does not address the App. */
export function remark(
  history: History,
  login: string,
  on = somewhere(history),
  words: string = history.world.dice.oneOf(...REMARKS),
) {
  const { world, record } = history;
  const word = words === "Any news of" ? world.dice.word("fault") : null;
  const comment = post(history, login, on, word ? `${words} ${word}?` : words);
  if (!isWriter(login)) return;
  record.remarks.push(comment);
  if (word) noteQuestion(history, { comment, word, on: on.number, isAddressed: false });
  if (on === world.task && words !== "Thanks") record.lastReply = record.lastDetail = world.nextId();
}

/** Whoever asked the last question that has had no answer edits or deletes it. */
export function retract({ world, record }: History) {
  const question = record.questions.findLast(({ replies }) => replies === 0);
  const comments = question ? world.subject(question.on).comments : [];
  const index = comments.findIndex((comment) => comment === question?.comment);
  if (!question?.isAddressed || index < 0) return;
  const { comment, word } = question;
  const how = world.dice.oneOf("edits", "deletes");
  const edit = { at: world.now, by: actor(comment.author.login) };
  const edited = { ...comment, body: `${comment.body} Never mind.`, edit };
  comments.splice(index, 1, ...(how === "edits" ? [edited] : []));
  question.retraction = { how, isInTime: !question.isRequest };
  world.tell(`${comment.author.login} ${how} the comment about ${word}`);
}

export const HABITS = ["asks", "asks", "parrots", "retries"] as const;

/** The move of a bot, or of a writer's automation, that answers whatever the App has last posted. */
export function chatter(history: History) {
  const { world, record, odds } = history;
  const last = world.posted.findLast(({ body }) => !body.startsWith("### Slicewise: "));
  if (!odds.chatterer || !last || last === record.lastChatteredAt) return [];
  const { login, habit } = odds.chatterer;
  const on = [...world.issues, ...world.pulls].find(({ comments }) => comments.includes(last)) ?? world.task;
  const answer = () => {
    record.lastChatteredAt = last;
    world.now += world.dice.oneOf(1, 90) * SECOND;
    if (habit === "asks") return ask(history, login, on);
    if (habit === "retries") {
      if (isWriter(login)) record.disturb(world.nextId());
      return command(history, login, on, "/sw retry");
    }
    // Without its invisible characters, a command in an agent's answer is whole again.
    record.remarks.push(post(history, login, on, last.body.replaceAll(/\u200B|<!--.*?-->/g, "")));
  };
  return [answer];
}
