import type { Comment } from "../../../../src/core/model/snapshot.ts";
import type { Act, History } from "../history.ts";
import { actor, APP } from "../world/world.ts";

/** Any writer may edit, hide or delete what the App has posted. */

export const tamper: Act = (history, login) => {
  const { world, record, store } = history;
  const lists: Comment[][] = [...world.issues, ...world.pulls].map(({ comments }) => comments);
  const ours = lists.flat().filter(({ author }) => author.login === APP);
  const newestOffer = ours.find(({ databaseId }) => databaseId === record.offers.at(-1)?.commentId);
  const target = (world.dice.chance(0.6) ? newestOffer : undefined) ?? world.dice.among(ours);
  const list = lists.find((comments) => target && comments.includes(target));
  if (!target || !list) return;

  const how = world.dice.oneOf("edits", "edits", "deletes", "hides");
  const changed =
    how === "deletes" ? [] : [how === "hides" ? hidden(target) : edited(history, target, login)];
  list.splice(list.indexOf(target), 1, ...changed);
  for (const offer of record.offers.filter(({ commentId }) => commentId === target.databaseId)) {
    offer.isTampered = true;
    if (!offer.isAccepted) record.reached.add("offer tampered with");
  }
  record.mayLackEvidence = true;
  // The App cannot know of runs whose trace goes before it has looked.
  if (store.isFirstLook && store.ledger.length > 0) record.awaitsRetry = false;
  world.tell(`${login} ${how} "${target.body.split("\n", 1)[0]?.slice(0, 60)}"`);
};

function hidden(comment: Comment) {
  return { ...comment, isHidden: true };
}

function edited({ world }: History, comment: Comment, login: string) {
  if (!world.firstEdits.has(comment.id)) world.firstEdits.set(comment.id, world.now);
  const body = world.dice.oneOf(
    "Never mind.",
    `${comment.body.split("\n", 1)[0]}\n\nAll fine.`,
    comment.body,
  );
  return { ...comment, body, edit: { at: world.now, by: actor(login) } };
}

/** Deleting a finding's thread does not answer the finding. */
export const deleteThread: Act = ({ world }, login) => {
  const pull = world.dice.among(world.openPulls);
  const ours = pull?.threads.filter(
    ({ isResolved, comments }) => !isResolved && comments[0]?.author.login === APP,
  );
  const thread = world.dice.among(ours ?? []);
  if (!pull || !thread) return;
  pull.threads.splice(pull.threads.indexOf(thread), 1);
  world.tell(`${login} deletes the thread "${thread.comments[0]?.body.slice(0, 50)}"`);
};
