/** The charts. Bars are sized by SVG attributes, since the content security policy allows no `style`. */

import { html } from "hono/html";
import { count, percentage, usd } from "../../core/messages/format.ts";
import { type BotShare, decided, TREND_WEEKS, type Trends, type Week } from "../../core/view/trends.ts";
import { dollars } from "../../core/view/words.ts";
import { frame, type Visit } from "./frame.ts";
import { type Column, type Html, section, table } from "./parts.ts";

/** A percentage of fewer findings than this would suggest more than is known. */
const FEWEST_FOR_A_SHARE = 10;
/** In percent of a column. What is left above the tallest bar is for its figure, and the mark of an unknown cost. */
const TALLEST_BAR = 68;
const UNKNOWN_MARK = 12;

const DAY_AND_MONTH = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short", timeZone: "UTC" });

const ENDINGS = [
  ["actedOn", "Acted on", "acted"],
  ["dropped", "Dropped", "dropped"],
  ["leftOpen", "Left open", "left"],
] as const;

export function trendsPage({ weeks, bots }: Trends, visit: Visit): Html {
  const body = html`<div class="heading"><h1>Trends</h1><p class="quiet">The last ${TREND_WEEKS} weeks, from Monday in UTC</p></div>
    ${section("Tasks landed by week", "", html`<div class="panel">${landings(weeks)}</div>`)}
    ${section("Findings acted on, by bot", "", html`<div class="panel">${shares(bots)}</div>`)}`;
  return frame("Trends", visit, body);
}

function asTable(rows: Html): Html {
  return html`<details><summary>The same figures as a table</summary>${rows}</details>`;
}

function landings(weeks: readonly Week[]): Html {
  const landed = weeks.reduce((sum, week) => sum + week.landed, 0);
  if (landed === 0) return html`<p class="calm quiet">No task has landed in these weeks.</p>`;
  const unpriced = weeks.reduce((sum, week) => sum + week.unpriced, 0);
  const mostTasks = Math.max(...weeks.map((week) => week.landed));
  const mostUsd = Math.max(...weeks.map(({ cost }) => cost.knownUsd));
  const label = `${count(landed, "task")} landed in ${TREND_WEEKS} weeks, and at most ${mostTasks} in one. The table below has each week's count and cost.`;

  const tasks = weeks.map((week) => column(week.landed / mostTasks, String(week.landed), false));
  const costs = weeks.map(({ landed: any, cost }) => {
    // A lower bound is never rounded up.
    const whole = cost.usd === null ? Math.floor : Math.round;
    const known = cost.knownUsd >= 10 ? `$${whole(cost.knownUsd)}` : usd(cost.knownUsd);
    const figure = cost.usd !== null ? known : cost.knownUsd > 0 ? `≥${known}` : "?";
    return column(cost.knownUsd / (mostUsd || 1), any > 0 ? figure : "–", cost.usd === null);
  });
  const nameOf = ({ start }: Week): string => DAY_AND_MONTH.format(new Date(start));
  const isLast = (week: Week): boolean => week === weeks.at(-1);
  return html`<div class="chart" role="img" aria-label="${label}">
      <p>Tasks</p><div class="weeks landed">${tasks}</div>
      <p>What those tasks cost</p><div class="weeks spent">${costs}</div>
      <div class="weeks axis">${weeks.map((week) => html`<span>${nameOf(week)}${isLast(week) && html`<br>so far`}</span>`)}</div>
    </div>
    <p class="quiet legend">
      <span>A task's whole cost counts in the week that it landed. Stopped tasks are not counted.</span>
      ${unpriced > 0 && html`<span><i class="unknown"></i>Unknown: ${count(unpriced, "task")} had a run that reported no price.</span>`}
      <span class="narrow">The chart has the last six weeks, and the table all.</span>
    </p>
    ${asTable(
      table(weeks.toReversed(), [
        { name: "Week of", kind: "main", cell: (week) => `${week.start}${isLast(week) ? ", so far" : ""}` },
        { name: "Landed", kind: "figure", cell: (week) => String(week.landed) },
        { name: "Cost", kind: "figure", cell: (week) => (week.landed > 0 ? dollars(week.cost) : null) },
        {
          name: "Of unknown cost",
          kind: "figure",
          cell: (week) => (week.unpriced > 0 ? String(week.unpriced) : null),
        },
      ]),
    )}`;
}

function percent(value: number): string {
  return `${Number(value.toFixed(2))}%`;
}

/** `share` is of the tallest bar. An open-ended bar gets a dashed mark on top, whose height means nothing. */
function column(share: number, figure: string, isOpenEnded: boolean): Html {
  const height = share > 0 ? Math.max(1, share * TALLEST_BAR) : 0;
  const top = 100 - height - (isOpenEnded ? UNKNOWN_MARK : 0);
  return html`<svg>
    ${isOpenEnded && html`<rect class="unknown" x="18%" width="64%" y="${percent(top)}" height="${percent(UNKNOWN_MARK)}" />`}
    <rect x="18%" width="64%" y="${percent(100 - height)}" height="${percent(height)}" />
    <text x="50%" y="${percent(top)}" dy="-5">${figure}</text>
  </svg>`;
}

function shareText(share: BotShare): string {
  const all = decided(share);
  if (all === 0) return "None has ended yet";
  const figures = `${share.actedOn.toLocaleString("en-US")} of ${all.toLocaleString("en-US")}`;
  return all < FEWEST_FOR_A_SHARE
    ? `${figures}, too few to compare`
    : `${percentage(share.actedOn, all)} · ${figures}`;
}

function shares(bots: readonly BotShare[]): Html {
  if (bots.length === 0)
    return html`<p class="calm quiet">No listed bot has raised a finding in these weeks.</p>`;
  const rows = bots.map(
    (share) => html`<bdi>${share.bot}</bdi>${stack(share)}<span>${shareText(share)}</span>`,
  );
  const figure = (field: Exclude<keyof BotShare, "bot">, name: string): Column<BotShare> => ({
    name,
    kind: "figure",
    cell: (share) => share[field].toLocaleString("en-US"),
  });
  return html`<div class="chart bots" role="img" aria-label="Each bot's share of findings acted on. The table below has the figures.">${rows}</div>
    <p class="quiet legend">
      <span><i class="acted"></i>Acted on: fixed, or its thread resolved</span>
      <span><i class="dropped"></i>Dropped: waived, dismissed, withdrawn or disputed</span>
      <span><i class="left"></i>Left open</span>
      <span>A finding counts once its pull request has merged or closed.</span>
    </p>
    ${asTable(
      table(bots, [
        { name: "Bot", kind: "main", cell: ({ bot }) => bot },
        { name: "Share", cell: shareText },
        ...ENDINGS.map(([field, name]) => figure(field, name)),
        figure("undecided", "On open pull requests"),
      ]),
    )}`;
}

function stack(share: BotShare): Html {
  const all = decided(share);
  let start = 0;
  const parts = ENDINGS.filter(([field]) => share[field] > 0).map(([field, , tone]) => {
    const width = (100 * share[field]) / all;
    start += width;
    return html`<rect class="${tone}" x="${percent(start - width)}" width="${percent(width)}" height="100%" />`;
  });
  return html`<svg class="${all < FEWEST_FOR_A_SHARE ? "few" : ""}">${parts}</svg>`;
}
