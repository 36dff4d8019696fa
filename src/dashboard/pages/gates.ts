import { html } from "hono/html";
import { count } from "../../core/messages/format.ts";
import type { Hold } from "../../core/model/held-pull.ts";
import type { HeldPullView } from "../../core/view/gates.ts";
import { gateCounts, nameOf } from "../../core/view/words.ts";
import type { Gates } from "../board.ts";
import { GATES_PATH, taskPath } from "../paths.ts";
import { frame, pager, type Visit, within } from "./frame.ts";
import {
  type Html,
  link,
  section,
  severity,
  state,
  type Tone,
  unreadableList,
  when,
  withCode,
} from "./parts.ts";

export const HELD_ON_A_PAGE = 20;
const SHOWN_IN_OVERVIEW = 5;

const NO_GATES = html`<div class="notice">
  <h1>No open pull requests</h1>
  <p class="quiet">Every pull request in a repository where the App is installed gets a gate.
    Those that it holds will show here, with who can clear them.</p>
</div>`;

export function gatesPage(gates: Gates, visit: Visit): Html {
  if (gates.open + gates.held === 0) return frame("Gates", visit, NO_GATES);
  const group = (heading: string, pulls: readonly HeldPullView[]): Html | false =>
    pulls.length > 0 &&
    section(heading, "", html`<ul class="panel pulls">${pulls.map((pull) => heldItem(pull, visit))}</ul>`);
  const body = html`<div class="heading"><h1>Gates</h1><p class="quiet">${gateCounts(gates)}</p></div>
    ${gates.held === 0 && html`<p class="panel calm">${state("good", "Every gate is green.")}</p>`}
    ${group("Waiting for a person", gates.pulls.filter(waitsForPerson))}
    ${group(
      "In a task, or waiting for a run or a bot",
      gates.pulls.filter((pull) => !waitsForPerson(pull)),
    )}
    ${unreadableList(gates.unreadable)}
    ${pager(GATES_PATH, visit, Math.ceil(gates.held / HELD_ON_A_PAGE), ["Previous", "Next"])}`;
  return frame(gates.needPerson > 0 ? `(${gates.needPerson}) Gates` : "Gates", visit, body);
}

/** The overview's few lines on the pull requests that wait for a person, outside tasks. */
export function heldSection(gates: Gates, visit: Visit): Html | false {
  const items = gates.pulls
    .filter(waitsForPerson)
    .slice(0, SHOWN_IN_OVERVIEW)
    .map((pull) => html`<li>${lead(pull, visit)}</li>`);
  const all = html`<a class="more" href="${within(GATES_PATH, visit)}">${gateCounts(gates)}. See what holds ${gates.held > 1 ? "each" : "it"}, and who can clear it</a>`;
  return (
    gates.needPerson > 0 &&
    section(
      "Pull requests that need a person",
      gates.needPerson,
      html`<div class="panel"><ul class="pulls">${items}</ul>${all}</div>`,
    )
  );
}

/** A task asks for itself, so its pull requests are not counted again. */
function waitsForPerson({ needsPerson, task }: HeldPullView): boolean {
  return needsPerson && task === null;
}

function toneOf(pull: HeldPullView): Tone {
  return pull.state === "failure" ? "bad" : pull.state === "action_required" ? "attention" : "active";
}

function lead(pull: HeldPullView, visit: Visit): Html {
  const { title, url, author, task, since } = pull;
  const name = nameOf(pull);
  const origin =
    task === null
      ? author !== null && html` · opened by ${author}`
      : html` · in <a href="${within(taskPath({ ...pull, number: task }), visit)}">task #${task}</a>`;
  return html`<p class="what">${title === null ? name : html`<bdi>${link(title, url)}</bdi> <span class="quiet">${name}</span>`}</p>
    <p class="quiet">${state(toneOf(pull), pull.headline)}${origin}${since && html` · first held ${when(since, visit.now)}`}</p>`;
}

function heldItem(pull: HeldPullView, visit: Visit): Html {
  const { holds, unlisted } = pull;
  const rest =
    holds.length === 0
      ? "It has not changed since the server was upgraded. Its gate on GitHub says who can clear it."
      : unlisted > 0 && `${count(unlisted, "more finding")}, listed here as these clear.`;
  return html`<li>${lead(pull, visit)}
    <ul class="holds">${holds.map(holdItem)}${rest && html`<li><p class="quiet">${rest}</p></li>`}</ul>
  </li>`;
}

function holdItem({ what, url, finding, who, how }: Hold): Html {
  const sentence = how.replace(/^an? /, (article) => article.replace("a", "A")).replace(/(?<![.:])$/, ".");
  return html`<li>
    <p>${finding && severity(finding.severity, finding.id)} <bdi>${link(what, url)}</bdi>
      ${finding && html`<span class="quiet">from ${finding.author}</span>`}</p>
    <div>
      <p>${who === null ? html`<span class="quiet">Needs nobody for now</span>` : html`For <b>${who}</b> to clear`}</p>
      ${how !== "" && html`<p class="quiet">${withCode(sentence)}</p>`}
    </div>
  </li>`;
}
