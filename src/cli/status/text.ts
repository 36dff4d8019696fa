import { count, inWords, timestamp } from "../../core/messages/format.ts";
import type { TaskSummary, TaskView } from "../../core/view/task.ts";
import * as words from "../../core/view/words.ts";
import type { Gates, Overview } from "../../dashboard/board.ts";
import { oneLine, paint } from "../support/terminal.ts";

/** Every text from a ledger reaches the terminal as a row's cell, or through `oneLine`. */
type Row = readonly string[];

const LONGEST_TITLE = 44;
const MOMENTS_LISTED = 10;

export function overviewText({ tasks, ended, unreadable, cost, gates }: Overview, now: number): string {
  const waits = tasks.flatMap((task) =>
    task.waits.flatMap(({ what, on, since, url }): Row[] => [
      [words.nameOf(task), task.title],
      ["", `${what} · ${inWords(on)} · ${words.ago(since, now)}`],
      ...(url ? [["", url]] : []),
    ]),
  );
  const ready = tasks.flatMap((task) =>
    task.slices
      .filter(({ state }) => state === "ready")
      .map(({ id, title }) => [words.nameOf(task), `${id} ${title}`]),
  );
  const unlisted = ended - tasks.filter(({ state }) => state === "done" || state === "stopped").length;
  return paragraphs(
    tasks.length + unreadable.length === 0 && "No tasks yet. Add the label `slicewise` to an issue.",
    section("Needs a person", waits),
    section("Ready to build", ready),
    gates ? gatesText(gates) : false,
    section("Tasks", tasks.map(taskRow), ["Task", "Title", "Merged", "Proven", "Open", "Cost", "Status"]),
    unlisted > 0 && `${count(unlisted, "earlier task")} not listed. Add --all.`,
    section(
      "Cannot be read",
      [...unreadable, ...(gates?.unreadable ?? [])].map((task) => [words.nameOf(task), task.problem]),
    ),
    cost.runs > 0 &&
      `Cost in the last ${words.COST_DAYS} days: ${words.dollars(cost)} · ${words.usage(cost)}`,
  );
}

function gatesText(gates: Gates): string | false {
  if (gates.held === 0) return gates.open > 0 && `${words.gateCounts(gates)}.`;
  const rows = gates.pulls.flatMap((pull): Row[] => [
    [words.nameOf(pull), pull.title ?? ""],
    ["", pull.headline],
    ...pull.holds.flatMap(({ finding, what, who }) =>
      who ? [["", `${finding?.id ?? what}: for ${who} to clear`]] : [],
    ),
  ]);
  const unlisted = gates.held - gates.pulls.length - gates.unreadable.length;
  return section(words.gateCounts(gates), [
    ...rows,
    ...(unlisted > 0 ? [["", `${unlisted} more. Add --all.`]] : []),
  ]);
}

function taskRow(task: TaskSummary): Row {
  const slices = words.slicesToMerge(task.slices);
  const merged = slices.filter(({ state }) => state === "merged");
  return [
    words.nameOf(task),
    shortened(task.title),
    slices.length > 0 ? `${merged.length}/${slices.length}` : "-",
    task.proof.total > 0 ? `${task.proof.proven}/${task.proof.total}` : "-",
    String(Object.values(task.openFindings).reduce((sum, open) => sum + open)),
    words.dollars(task.cost),
    task.resume ? `${task.headline}. ${task.resume}` : task.headline,
  ];
}

export function taskText(task: TaskView, now: number): string {
  const facts: Row[] = [
    ["Status", `${task.headline} · ${words.ago(task.since, now)}`],
    ["Started", `${timestamp(Date.parse(task.startedAt))} by ${task.startedBy}, in ${task.mode} mode`],
    ["Cost", `${words.dollars(task.cost)} · ${words.usage(task.cost)}`],
    ...(task.learnedHosts ? [["Hosts", task.learnedHosts.join(", ") || "None were learned"]] : []),
    ...(task.resume ? [["Next", task.resume]] : []),
    ...(task.url ? [["Issue", task.url]] : []),
  ];
  const slices = task.slices.map(({ id, title, state, note, pull, cost }) => [
    id,
    shortened(title),
    pull ? `#${pull.number}` : "",
    cost.runs > 0 ? words.dollars(cost) : "",
    note ? `${words.SLICE_STATES[state]} · ${note}` : words.SLICE_STATES[state],
  ]);
  const findings = task.findings.map((finding) => [
    finding.id,
    `#${finding.pull}`,
    `${finding.title} (${words.findingOutcome(finding)})`,
  ]);
  return paragraphs(
    section(`${words.nameOf(task)} ${task.title}`, facts),
    section(
      "Needs a person",
      task.waits.map(({ what, on, url }) => [inWords(on), what, url ?? ""]),
    ),
    section(task.isReplanned ? "Slices, under the new plan" : "Slices", slices),
    section(
      `Criteria: ${task.proof.proven} of ${task.proof.total} proven`,
      task.criteria.map(({ id, state, outcome }) => [id, words.CRITERION_STATES[state], outcome]),
    ),
    section("Findings", findings),
    section(
      "Rounds",
      task.rounds.map((round) => [words.roundName(round), words.roundResult(round)]),
    ),
    section(
      "Latest",
      task.timeline.slice(-MOMENTS_LISTED).map(({ at, text }) => [timestamp(Date.parse(at)), text]),
    ),
  );
}

/** Returns false if there are no rows, so that the section is left out. */
function section(heading: string, rows: readonly Row[], columns?: Row): string | false {
  if (rows.length === 0) return false;
  const table = [...(columns ? [columns] : []), ...rows].map((row) => row.map(oneLine));
  const widths: number[] = [];
  for (const row of table)
    for (const [index, cell] of row.entries()) widths[index] = Math.max(widths[index] ?? 0, cell.length);
  const lines = table.map((row, number) => {
    const line = `  ${row.map((cell, index) => cell.padEnd(widths[index] ?? 0)).join("  ")}`.trimEnd();
    return columns && number === 0 ? paint(line, "quiet") : line;
  });
  return [paint(oneLine(heading), "heading"), ...lines].join("\n");
}

function paragraphs(...parts: readonly (string | false)[]): string {
  return parts.filter(Boolean).join("\n\n");
}

function shortened(title: string): string {
  const characters = Array.from(oneLine(title));
  return characters.length > LONGEST_TITLE ? `${characters.slice(0, LONGEST_TITLE - 1).join("")}…` : title;
}
