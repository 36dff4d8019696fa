import { html } from "hono/html";
import { count } from "../../core/messages/format.ts";
import type { TaskSummary } from "../../core/view/task.ts";
import { COST_DAYS, dollars, gateCounts, nameOf, usage } from "../../core/view/words.ts";
import type { Overview } from "../board.ts";
import { DASHBOARD_PATH, taskPath } from "../paths.ts";
import { proofMeter, sliceMeter } from "./figures.ts";
import { frame, pager, type Visit, within } from "./frame.ts";
import { heldSection } from "./gates.ts";
import {
  folded,
  type Html,
  openFindings,
  section,
  state,
  table,
  TASK_TONES,
  unreadableList,
  waitItem,
  when,
  withCode,
} from "./parts.ts";

export const ENDED_ON_A_PAGE = 20;
const SHOWN = { waits: 8, tasks: 30, ready: 5 };

const HOW_TO_START = html`To start one, add the label <code>slicewise</code> to an issue, in a repository where the App is installed.`;

const WELCOME = html`<div class="notice">
  <h1>No tasks yet</h1>
  <p class="quiet">${HOW_TO_START} Its plan, slices, findings and cost will show here, and so will any pull request that a gate holds.</p>
</div>`;

/** What needs a person, and the list of tasks. Pages after the first hold only tasks that have ended. */
export function overviewPage(overview: Overview, visit: Visit): Html {
  const { tasks, ended, unreadable, cost, costOutsideTasks, gates } = overview;
  const hasTasks = tasks.length + ended + unreadable.length > 0;
  if (!hasTasks && cost.runs + (gates?.open ?? 0) === 0) return frame("Overview", visit, WELCOME);
  const open = tasks.filter((task) => task.state === "waiting" || task.state === "working");
  const past = tasks.filter((task) => task.state === "done" || task.state === "stopped");
  const waiting = open.filter((task) => task.state === "waiting").length + (gates?.needPerson ?? 0);

  const present = [
    waiting + unreadable.length === 0 && calm(gates),
    needsPerson(open, visit),
    gates && heldSection(gates, visit),
    unreadableList(unreadable),
    underWay(open, visit),
    ready(open, visit),
    !hasTasks && html`<p class="quiet">There are no tasks. ${HOW_TO_START}</p>`,
  ];
  const pages = pager(DASHBOARD_PATH, visit, Math.ceil(ended / ENDED_ON_A_PAGE), ["Newer", "Older"]);
  const outside =
    costOutsideTasks.runs > 0 &&
    html`<br>Of that, outside tasks: <b>${dollars(costOutsideTasks)}</b> · ${count(costOutsideTasks.runs, "run")}`;
  const body = html`<div class="heading">
      <h1>Overview</h1>
      <p class="quiet cost">Cost in the last ${COST_DAYS} days: <b>${dollars(cost)}</b> · ${usage(cost)}${outside}</p>
    </div>
    ${visit.page === 1 && present}
    ${ended > 0 && section("Ended", ended, html`${past.length > 0 && html`<div class="panel">${taskTable(past, visit)}</div>`}${pages}`)}`;
  return frame(waiting > 0 ? `(${waiting}) Overview` : "Overview", visit, body);
}

function calm(gates: Overview["gates"]): Html {
  const held = gates && gates.open > 0 && html` <span class="quiet">${gateCounts(gates)}.</span>`;
  return html`<p class="panel calm">${state("good", "Nothing needs a person.")}${held}</p>`;
}

function needsPerson(tasks: readonly TaskSummary[], visit: Visit): Html | false {
  const items = tasks.flatMap((task) =>
    task.waits.map((wait) => waitItem(wait, visit.now, taskLink(task, visit))),
  );
  const list = folded(items, SHOWN.waits, (some) => html`<ul>${some}</ul>`);
  return (
    items.length > 0 && section("Needs a person", items.length, html`<div class="panel waits">${list}</div>`)
  );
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

function taskTable(tasks: readonly TaskSummary[], visit: Visit): Html {
  const about = (task: TaskSummary): Html => html`<p class="what">${taskLink(task, visit)}</p>
    <p class="quiet">${state(TASK_TONES[task.state], task.headline)} · ${when(task.since, visit.now)}${task.resume && html` · ${withCode(task.resume)}`}</p>`;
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
