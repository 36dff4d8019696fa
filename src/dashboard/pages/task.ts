import { html } from "hono/html";
import { LANDING } from "../../core/ledger/names.ts";
import { RUN_OUTCOMES, short, some, timestamp } from "../../core/messages/format.ts";
import type { CriterionState } from "../../core/view/criteria.ts";
import type { FindingView, RunView } from "../../core/view/records.ts";
import type { SliceView } from "../../core/view/slices.ts";
import type { TaskView } from "../../core/view/task.ts";
import type { Moment } from "../../core/view/timeline.ts";
import * as words from "../../core/view/words.ts";
import { DASHBOARD_PATH } from "../paths.ts";
import { figures, phases } from "./figures.ts";
import { frame, type Visit, within } from "./frame.ts";
import { sliceGraph } from "./graph.ts";
import {
  folded,
  type Html,
  link,
  section,
  severity,
  SLICE_TONES,
  state,
  table,
  TASK_TONES,
  type Tone,
  waitItem,
  when,
  withCode,
} from "./parts.ts";

const SHOWN = { criteria: 12, findings: 12, rounds: 6, runs: 6, moments: 16 };

const CRITERION_TONES: Readonly<Record<CriterionState, Tone>> = {
  planned: "idle",
  built: "ready",
  proven: "good",
  failing: "bad",
  doubted: "attention",
};

const RUN_TONES: Readonly<Record<RunView["outcome"], Tone>> = {
  running: "active",
  done: "good",
  failed: "bad",
  doubted: "bad",
  outage: "attention",
  dropped: "idle",
};

export function taskPage(task: TaskView, visit: Visit): Html {
  const { now } = visit;
  const waits = html`<div class="panel waits"><ul>${task.waits.map((wait) => waitItem(wait, now, null))}</ul></div>`;
  const body = html`<div class="heading">
      <div>
        <p class="quiet"><a href="${within(DASHBOARD_PATH, visit)}">Overview</a> / ${link(words.nameOf(task), task.url)}</p>
        <h1>${task.title}</h1>
        <p class="quiet">
          ${state(TASK_TONES[task.state], task.state === "waiting" ? "Needs a person" : task.headline)} ·
          Started by ${task.startedBy} ${when(task.startedAt, now)}${task.mode !== "full" && `, in ${task.mode} mode`}
        </p>
      </div>
      ${phases(task)}
    </div>
    ${task.waits.length > 0 && waits}
    ${task.resume && html`<p class="panel calm">${withCode(task.resume)}</p>`}
    ${figures(task)}
    ${slices(task)}
    <div class="columns">
      <div>${[findings(task), goal(task), criteria(task), rounds(task, now), runs(task)]}</div>
      ${timeline(task)}
    </div>`;
  return frame(`${task.title} · ${words.nameOf(task)}`, visit, body);
}

/** A section that lists `items`, or nothing if there are none. */
function list<Item>(
  heading: string,
  items: readonly Item[],
  shown: number,
  render: (items: readonly Item[]) => Html,
): Html | false {
  return (
    items.length > 0 &&
    section(heading, items.length, html`<div class="panel">${folded(items, shown, render)}</div>`)
  );
}

function slices(task: TaskView): Html | false {
  const after = ({ id, blockedBy }: SliceView): string | null =>
    id === LANDING ? "all" : blockedBy.join(", ") || null;
  const about = ({ title, state: standing, note, isLeftOut, blockedBy }: SliceView): Html =>
    html`${title}${note && (standing !== "blocked" || isLeftOut || blockedBy.length === 0) && html`<p class="quiet">${note}</p>`}`;
  const rows = table(task.slices, [
    { name: "Slice", kind: "key", cell: ({ id }) => id },
    { name: "Title", kind: "main", cell: about },
    { name: "State", cell: (slice) => state(SLICE_TONES[slice.state], words.SLICE_STATES[slice.state]) },
    { name: "After", kind: "list", cell: after },
    { name: "Pull request", cell: ({ pull }) => pull && link(`#${pull.number}`, pull.url) },
    {
      name: "Open findings",
      kind: "list",
      cell: ({ openFindings }) => some(openFindings, 5).join(", ") || null,
    },
    { name: "Rounds", kind: "figure", cell: (slice) => (slice.rounds > 0 ? String(slice.rounds) : null) },
    { name: "Cost", kind: "figure", cell: ({ cost }) => (cost.runs > 0 ? words.dollars(cost) : null) },
  ]);
  const body = html`<div class="panel">${sliceGraph(task.slices)}${rows}</div>`;
  const aside = `${words.slicesToMerge(task.slices).length}${task.isReplanned ? ", under a new plan that is not yet accepted" : ""}`;
  return task.slices.length > 0 && section("Slices", aside, body);
}

function findings(task: TaskView): Html | false {
  const about = (item: FindingView): Html => html`${link(item.title, item.url)}
    <p class="quiet">#${item.pull} · ${item.author}${item.place && html` · <code>${item.place}</code>`}${item.state !== "open" && ` · ${words.findingOutcome(item)}`}</p>`;
  const standing = ({ state: is, severity: level }: FindingView): Html => {
    if (is === "open") return severity(level, level.toLowerCase());
    return is === "cleared" ? state("good", "Cleared") : state("idle", "Left");
  };
  return list("Findings", task.findings, SHOWN.findings, (items) =>
    table(items, [
      { name: "Id", kind: "key", cell: ({ id }) => id },
      { name: "Finding", kind: "main", cell: about },
      { name: "State", cell: standing },
    ]),
  );
}

function criteria(task: TaskView): Html | false {
  return list("Criteria", task.criteria, SHOWN.criteria, (items) =>
    table(items, [
      { name: "Id", kind: "key", cell: ({ id }) => id },
      {
        name: "What must hold",
        kind: "main",
        cell: (item) => html`${item.outcome}<p class="quiet"><code>${item.command}</code></p>
          ${item.state === "doubted" && html`<p class="quiet">${item.evidence}</p>`}`,
      },
      {
        name: "State",
        cell: (item) => state(CRITERION_TONES[item.state], words.CRITERION_STATES[item.state]),
      },
    ]),
  );
}

function goal(task: TaskView): Html | false {
  return task.goal !== null && section("Goal", "", html`<p class="panel goal">${task.goal}</p>`);
}

function rounds(task: TaskView, now: number): Html | false {
  return list("Rounds", task.rounds.toReversed(), SHOWN.rounds, (items) =>
    table(items, [
      {
        name: "Round",
        kind: "main",
        cell: (round) =>
          html`${words.roundName(round)} <span class="quiet">· ${words.roundResult(round)}</span>`,
      },
      { name: "Commit", cell: ({ head }) => html`<code>${short(head)}</code>` },
      { name: "Ended", kind: "figure", cell: ({ at }) => when(at, now) },
    ]),
  );
}

function runs(task: TaskView): Html | false {
  return list("Runs", task.runs.toReversed(), SHOWN.runs, (items) =>
    table(items, [
      { name: "Run", kind: "main", cell: ({ activity, url }) => link(activity, url) },
      { name: "Outcome", cell: ({ outcome }) => state(RUN_TONES[outcome], RUN_OUTCOMES[outcome]) },
      { name: "Tier", cell: ({ tier }) => tier },
      {
        name: "Tokens",
        kind: "figure",
        cell: ({ cost }) => (cost?.tokens ? cost.tokens.toLocaleString("en-US") : null),
      },
      { name: "Cost", kind: "figure", cell: ({ cost }) => cost && words.dollars(cost) },
    ]),
  );
}

function timeline(task: TaskView): Html {
  const render = (moments: readonly Moment[]): Html =>
    html`<ol class="timeline">${moments.map(({ at, kind, text, url }, index) => {
      const [day, time] = timestamp(Date.parse(at)).split(" ");
      const isNewDay = !moments[index - 1]?.at.startsWith(day ?? "");
      return html`${isNewDay && html`<li class="day">${day}</li>`}
      <li class="${kind}"><time datetime="${at}">${time}</time><span>${link(text, url)}</span></li>`;
    })}</ol>`;
  return section(
    "Timeline",
    "latest first, in UTC",
    html`<div class="panel">${folded(task.timeline.toReversed(), SHOWN.moments, render)}</div>`,
  );
}
