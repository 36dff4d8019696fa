/** Small pieces that the pages share. `html` escapes whatever is put into it, unless that is `html` too. */

import { html } from "hono/html";
import { inWords, timestamp } from "../../core/messages/format.ts";
import { SEVERITIES, type Severity } from "../../core/model/severity.ts";
import type { SliceState } from "../../core/view/slices.ts";
import type { TaskState, TaskSummary, Wait } from "../../core/view/task.ts";
import { type TaskName, webUrl } from "../../core/view/values.ts";
import { ago, nameOf } from "../../core/view/words.ts";

export type Html = ReturnType<typeof html>;

/** How a state is drawn. Each tone has a shape as well as a colour. */
export type Tone = "idle" | "ready" | "active" | "attention" | "good" | "bad";

export const TASK_TONES: Readonly<Record<TaskState, Tone>> = {
  waiting: "attention",
  working: "active",
  stopped: "idle",
  done: "good",
};

export const SLICE_TONES: Readonly<Record<SliceState, Tone>> = {
  proposed: "idle",
  blocked: "idle",
  ready: "ready",
  building: "active",
  review: "active",
  waiting: "attention",
  paused: "idle",
  merged: "good",
  dropped: "idle",
};

export const NOTHING = html`<span class="quiet">–</span>`;

export function state(tone: Tone, text: string): Html {
  return html`<span class="state ${tone}">${text}</span>`;
}

/** Every URL from a ledger becomes a link here, so that only http and https get through. */
export function link(text: string, url: string | null): Html {
  const href = webUrl(url);
  return href ? html`<a href="${href}">${text}</a>` : html`${text}`;
}

/** Plain text in which commands stand in backticks. */
export function withCode(text: string): Html {
  return html`${text.split(/`([^`]+)`/).map((part, index) => (index % 2 === 1 ? html`<code>${part}</code>` : part))}`;
}

export function when(time: string, now: number): Html {
  return html`<time datetime="${time}" title="${timestamp(Date.parse(time))}">${ago(time, now)}</time>`;
}

/** A bar with one segment for each item. The figure beside it says the same in words. */
export function meter(tones: readonly Tone[]): Html {
  return html`<span class="meter" aria-hidden="true">${tones.map((tone) => html`<i class="${tone}"></i>`)}</span>`;
}

export function severity(level: Severity, text: string): Html {
  return html`<span class="severity ${level.toLowerCase()}">${text}</span>`;
}

export function openFindings({ openFindings: open }: TaskSummary): Html[] {
  return SEVERITIES.filter((level) => open[level] > 0).map((level) =>
    severity(level, `${open[level]} ${level.toLowerCase()}`),
  );
}

export function waitItem({ what, on, since, url }: Wait, now: number, task: Html | null): Html {
  return html`<li>
    <div>
      <p class="what">${task ?? what}</p>
      <p class="quiet">${task && html`<b>${what}</b> · `}Asked of <b>${inWords(on)}</b> ${when(since, now)}</p>
    </div>
    ${url && html`<span class="button">${link("Answer on GitHub", url)}</span>`}
  </li>`;
}

export function section(heading: string, aside: string | number, body: Html): Html {
  const id = heading.toLowerCase().replace(/\W+/g, "-");
  return html`<section id="${id}"><h2>${heading} <span class="quiet">${aside}</span></h2>${body}</section>`;
}

export function unreadableList(items: readonly (TaskName & { readonly problem: string })[]): Html | false {
  const list = table(items, [
    { name: "Number", cell: nameOf },
    { name: "Problem", kind: "main", cell: ({ problem }) => problem },
  ]);
  return items.length > 0 && section("Cannot be read", items.length, html`<div class="panel">${list}</div>`);
}

export interface Column<Row> {
  readonly name: string;
  /** `main` takes the spare width, and on a phone a line of its own. */
  readonly kind?: "main" | "figure" | "key" | "list";
  /** The cell's content. A null cell shows as a dash, and is hidden on a phone. */
  readonly cell: (row: Row) => Html | string | null;
}

export function table<Row>(rows: readonly Row[], columns: readonly Column<Row>[]): Html {
  const cells = (row: Row): Html[] =>
    columns.map(({ name, kind, cell }) => {
      const content = cell(row);
      return html`<td class="${kind}${content === null && " blank"}" data-name="${name}">${content ?? NOTHING}</td>`;
    });
  return html`<table>
    <thead><tr>${columns.map(({ name, kind }) => html`<th scope="col" class="${kind}">${name}</th>`)}</tr></thead>
    <tbody>${rows.map((row) => html`<tr>${cells(row)}</tr>`)}</tbody>
  </table>`;
}

/** Shows the first `shown` items, and folds the rest away. */
export function folded<Item>(
  items: readonly Item[],
  shown: number,
  render: (items: readonly Item[]) => Html,
): Html {
  const rest = items.slice(shown);
  if (rest.length < 3) return render(items);
  return html`${render(items.slice(0, shown))}<details><summary>${rest.length} more</summary>${render(rest)}</details>`;
}
