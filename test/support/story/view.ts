import { readTasks } from "../../../src/cli/status/source.ts";
import { viewTask } from "../../../src/core/view/task.ts";
import type { Story } from "./story.ts";

/** Every task and held pull request, as the running App gives them to `slicewise status`. */
export function overviewOf(story: Story) {
  return readTasks(story.dataFile, (source) =>
    source.overview({ skip: 0, take: Infinity }, story.clock.now()),
  );
}

/** A task as `slicewise status` and the dashboard have it, with each slice's state in one line. */
export async function viewOf(story: Story, number = 1) {
  const [task] = await readTasks(story.dataFile, (source) => source.find(number));
  if (!task) throw new Error(`#${number} is not a task.`);
  const view = viewTask(task, task.entries);
  return { ...view, lanes: view.slices.map(({ state }) => state).join(" ") };
}
