import { html } from "hono/html";
import { count } from "../../core/messages/format.ts";
import type { TaskSummary } from "../../core/view/task.ts";
import { COST_DAYS, dollars, nameOf, usage } from "../../core/view/words.ts";
import type { Overview } from "../board.ts";
import { DASHBOARD_PATH, taskPath } from "../paths.ts";
import { proofMeter, sliceMeter } from "./figures.ts";
import { frame, type Visit, within } from "./frame.ts";
import {
  folded,
  type Html,
  openFindings,
  section,
  state,
  table,
  TASK_TONES,
  waitItem,
  when,
} from "./parts.ts";

export const ENDED_ON_A_PAGE = 20;
const SHOWN = { waits: 8, tasks: 30, ready: 5 };

const WELCOME = html`<div class="notice">
  <h1>No tasks yet</h1>
  <p class="quiet">Add the label <code>slicewise</code> to an issue, in a repository where the App is installed.
    Its plan, slices, findings and cost will show here.</p>
</div>`;

/** The list of tasks. Pages after the first hold only tasks that have ended. */
export function overviewPage(overview: Overview, page: number, visit: Visit): Html {
  const { tasks, ended, unreadable, cost } = overview;
  if (tasks.length + ended + unreadable.length === 0) return frame("Tasks", visit, WELCOME);
  const open = tasks.filter((task) => task.state === "waiting" || task.state === "working");
  const past = tasks.filter((task) => task.state === "done" || task.state === "stopped");
  const waiting = open.filter((task) => task.state === "waiting").length;

  const body = html`<div class="heading">
      <h1>Tasks</h1>
      <p class="quiet">Cost in the last ${COST_DAYS} days: <b>${dollars(cost)}</b> · ${usage(cost)}</p>
    </div>
    ${page === 1 && [needsPerson(open, visit), unreadableTasks(unreadable), underWay(open, visit), ready(open, visit)]}
    ${ended > 0 && section("Ended", ended, html`${past.length > 0 && html`<div class="panel">${taskTable(past, visit)}</div>`}${pager(page, ended)}`)}`;
  return frame(waiting > 0 ? `(${waiting}) Tasks` : "Tasks", visit, body);
}

function needsPerson(tasks: readonly TaskSummary[], visit: Visit): Html {
  const items = tasks.flatMap((task) =>
    task.waits.map((wait) => waitItem(wait, visit.now, taskLink(task, visit))),
  );
  if (items.length === 0) return html`<p class="panel calm">${state("good", "Nothing needs a person.")}</p>`;
  const list = folded(items, SHOWN.waits, (some) => html`<ul>${some}</ul>`);
  return section("Needs a person", items.length, html`<div class="panel waits">${list}</div>`);
}

function underWay(tasks: readonly TaskSummary[], visit: Visit): Html | false {
  const list = folded(tasks, SHOWN.tasks, (some) => taskTable(some, visit));
  return tasks.length > 0 && section("Under way", tasks.length, html`<div class="panel">${list}</div>`);
}

function ready(tasks: readonly TaskSummary[], visit: Visit): Html | false {
  const slices = tasks.flatMap((task) =>
    task.slices.filter((slice) => slice.state === "ready").map((slice) => ({ task, ...slice })),
  );
  const list = folded(slices, SHOWN.ready, (some) =>
    table(some, [
      { name: "Slice", kind: "key", cell: ({ id }) => id },
      { name: "Title", kind: "main", cell: ({ title }) => title },
      {
        name: "Task",
        cell: ({ task }) => html`<a href="${within(taskPath(task), visit)}">${nameOf(task)}</a>`,
      },
    ]),
  );
  const aside = `${count(slices.length, "slice")}, waiting only for a run`;
  return slices.length > 0 && section("Ready to build", aside, html`<div class="panel">${list}</div>`);
}

function unreadableTasks(tasks: Overview["unreadable"]): Html | false {
  const list = table(tasks, [
    { name: "Task", cell: nameOf },
    { name: "Problem", kind: "main", cell: ({ problem }) => problem },
  ]);
  return tasks.length > 0 && section("Cannot be read", tasks.length, html`<div class="panel">${list}</div>`);
}

function taskTable(tasks: readonly TaskSummary[], visit: Visit): Html {
  const about = (task: TaskSummary): Html => html`<p class="what">${taskLink(task, visit)}</p>
    <p class="quiet">${state(TASK_TONES[task.state], task.headline)} · ${when(task.since, visit.now)}</p>`;
  const findings = (task: TaskSummary): Html | null => {
    const badges = openFindings(task);
    return badges.length > 0 ? html`<span class="badges">${badges}</span>` : null;
  };
  return html`<div class="tasks">${table(tasks, [
    { name: "Task", kind: "main", cell: about },
    { name: "Merged", cell: sliceMeter },
    { name: "Proven", cell: proofMeter },
    { name: "Open findings", cell: findings },
    { name: "Cost", kind: "figure", cell: ({ cost }) => (cost.runs > 0 ? dollars(cost) : null) },
  ])}</div>`;
}

function taskLink(task: TaskSummary, visit: Visit): Html {
  return html`<a href="${within(taskPath(task), visit)}"><bdi>${task.title}</bdi></a> <span class="quiet">${nameOf(task)}</span>`;
}

function pager(page: number, ended: number): Html | false {
  const last = Math.ceil(ended / ENDED_ON_A_PAGE);
  const to = (number: number, text: string): Html =>
    html`<a href="${DASHBOARD_PATH}?page=${number}">${text}</a>`;
  return (
    (page > 1 || last > 1) &&
    html`<nav class="pager" aria-label="Pages">
      ${page > 1 && to(Math.min(page - 1, last), "Newer")}
      <span class="quiet">Page ${page} of ${last}</span>
      ${page < last && to(page + 1, "Older")}
    </nav>`
  );
}
