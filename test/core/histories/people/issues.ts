import type { Act, History } from "../history.ts";
import { EDITED_WORD } from "../record.ts";
import { actor, isWriter } from "../world/world.ts";

export function closeOrReopen(
  { world, record }: History,
  login: string,
  issue = world.dice.among(world.issues),
) {
  // Anyone's closing the task stops it, so a stranger's doing so is an act of its own.
  if (!issue || (issue === world.task && issue.isOpen && !isWriter(login))) return;
  world.change(issue, login, issue.isOpen ? "closed" : "reopened");
  world.tell(`${login} ${issue.isOpen ? "reopens" : "closes"} #${issue.number}`);
  if (issue !== world.task || !isWriter(login)) return;
  if (issue.isOpen) record.isStopped = false;
  else record.stop();
}

export const strangerClosesTask: Act = ({ world, record }) => {
  if (!world.task.isOpen) return;
  world.change(world.task, "visitor", "closed");
  world.tell("visitor closes the task");
  record.stop();
};

export const toggleLabel: Act = ({ world, record }, login) => {
  const { task, setting } = world;
  const isRemoval = task.labels.includes(setting.label);
  world.change(task, login, isRemoval ? "unlabeled" : "labeled", setting.label);
  world.tell(`${login} ${isRemoval ? "removes" : "adds"} the label ${setting.label}`);
  if (!isWriter(login)) return;
  record.isLabelledAnew ||= !isRemoval && record.wasRestored;
  if (isRemoval) record.stop();
  else if (task.isOpen) Object.assign(record, { isStarted: true, isStopped: false });
};

export const editTask: Act = ({ world }, login) => {
  Object.assign(world.task, {
    body: world.dice.word(EDITED_WORD),
    edit: { at: world.now, by: actor(login) },
  });
  world.tell(`${login} edits the task`);
};
