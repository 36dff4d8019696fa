import type { Config } from "../config/schema.ts";
import { code, codeInTable, inline, prose } from "../markdown/defuse.ts";
import type { Cost } from "../model/events.ts";
import type { Criterion, Plan, Slice } from "../model/plan.ts";
import type { Progress } from "../model/progress.ts";
import type { PlanObjection } from "../model/reports.ts";
import type { State } from "../model/state.ts";
import { changes, sliceGraph } from "./plan-shape.ts";
import {
  blocks,
  bullets,
  bulletsOf,
  count,
  folded,
  inWords,
  link,
  mention,
  name,
  section,
  some,
  spending,
  table,
  toCopy,
  usd,
  verbatim,
} from "./format.ts";

export const SCOUTING = "Reading the code";
export const POSTING_PLAN: Progress = { headline: "Posting the plan" };

export const SCOPING = "Scoping the change";
export const DRAFTING = "Writing the plan";
export const REVISING = "Revising the plan";
export const REVIEWING_PLAN = "Reviewing the plan";
export const NEEDS_SEVERAL_SLICES = "This needs more than one slice";

export function promoted(why: string): string {
  return `${why}, which is too much for \`slicewise:light\`. It is now a full task, and a plan follows for you to accept.`;
}

export function superseded(url: string): string {
  return `> **Superseded** by ${link("a later version", url)}.`;
}

export function awaitingAcceptance(url: string): Progress {
  const advice = `Read ${link("the plan", url)}, then comment \`/uat accept\`, or \`/uat fix\` and what to change.`;
  return { headline: "Waiting for the plan to be accepted", ask: { occasion: "plan", advice, askedAt: url } };
}

export interface PlanOffer {
  readonly labeller: string;
  readonly number: number;
  readonly plan: Plan;
  /** The last version that people were shown. */
  readonly previous: Plan | null;
  readonly objections: readonly PlanObjection[];
  readonly replanReasons: readonly string[];
  /** The ids of the slices that are already built. */
  readonly merged: readonly string[];
  readonly interview: State["interview"];
  /** Those whose comments the agents were not shown. */
  readonly unheard: readonly string[];
  readonly unplannedIssues: readonly number[];
  readonly overlaps: readonly { readonly task: number; readonly path: string }[];
  readonly requestedChanges: readonly { readonly by: string; readonly text: string }[];
  readonly needsAcceptance: boolean;
  readonly config: Config;
  readonly rounds: number | "unlimited";
  readonly usdLimit: number;
  readonly spent: Cost;
}

/** What a person consents to (the scopes and the commands) comes before anything that a cut could take. */
export function planComment(offer: PlanOffer): string {
  const { plan, objections, number } = offer;
  const serious = objections.filter(({ severity }) => severity !== "MINOR");
  const notes = objections.filter(({ severity }) => severity === "MINOR");
  const decision = blocks(
    `${mention(offer.labeller)} this plan needs your decision. To have it built:`,
    toCopy("/uat accept"),
    "To change it, comment `/uat fix` and what you want instead.",
  );
  return blocks(
    `## Plan${number > 1 ? `, version ${number}` : ""}: ${count(plan.slices.length, "slice")}`,
    offer.needsAcceptance
      ? decision
      : "This task is `slicewise:afk`, so building starts now, on the assumptions below.",
    prose(plan.goal, 2000),
    section("⚠️ The plan's reviewers still object", bullets(some(serious.map(objectionLine), 10))),
    section("Why there is a new version", whyNew(offer)),
    section("What changed", offer.previous && bullets(changes(offer.previous, plan))),
    table(
      ["Slice", "What it adds", "After", "May write"],
      plan.slices.map((slice) => sliceRow(slice, offer.merged)),
    ),
    sliceGraph(plan.slices),
    section("Risks", bullets(some(risks(offer), 15))),
    section("Assumptions", bullets(some(assumptions(offer), 15))),
    budgetLine(offer),
    folded("Every command that will run", commands(offer)),
    folded("Before and after", blocks(...plan.examples.map(example))),
    folded(
      "Requirements, validation cases and criteria",
      blocks(
        section("Requirements", bulletsOf(plan.requirements)),
        section("Validation cases", bulletsOf(plan.validation)),
        section("Criteria", criteriaTable(plan.criteria)),
      ),
    ),
    folded(
      "Integration points",
      bullets(
        plan.slices.flatMap(({ id, integration }) => integration.map((point) => `${id}: ${inline(point)}`)),
      ),
    ),
    folded("The approach, and those turned down", approach(plan)),
    folded(`${count(notes.length, "note")} from the plan's reviewers`, bullets(notes.map(objectionLine))),
  );
}

function whyNew({ requestedChanges, replanReasons }: PlanOffer): string {
  return blocks(
    bulletsOf(replanReasons.slice(-5)),
    ...requestedChanges
      .slice(-5)
      .map(({ by, text }) => blocks(`${name(by)} asked for:`, verbatim(text, 1000))),
  );
}

function risks({ plan, overlaps }: PlanOffer): string[] {
  const clashes = overlaps.map(
    ({ task, path }) => `#${task} is under way, and may also change ${code(path)}.`,
  );
  return [...clashes, ...plan.risks.map((risk) => inline(risk))];
}

function assumptions({ plan, interview, unheard, unplannedIssues }: PlanOffer): string[] {
  const answer = interview?.answer;
  const answered =
    answer && (answer.text ? `answered: "${inline(answer.text, 1000)}"` : "took the recommended options.");
  return [
    answer && `${name(answer.by)} ${answered}`,
    unheard.length > 0 &&
      `Comments by ${inWords(some(unheard.map(name), 10))} were left out, as agents read only those of people with write access.`,
    unplannedIssues.length > 0 &&
      `No slice builds ${inWords(unplannedIssues.map((number) => `#${number}`))}.`,
    ...plan.assumptions.map((assumption) => inline(assumption)),
  ].filter((line) => typeof line === "string");
}

function example({ title, before, after }: Plan["examples"][number]): string {
  return blocks(`**${inline(title)}**`, "Before:", verbatim(before, 1500), "After:", verbatim(after, 1500));
}

function sliceRow({ id, title, blockedBy, scope, issue }: Slice, merged: readonly string[]): string[] {
  const writable = scope.filter((entry) => !entry.startsWith("ro:"));
  const what = `${inline(title)}${issue === null ? "" : ` (#${issue})`}`;
  return [
    id,
    what,
    inline(blockedBy.join(", ")),
    merged.includes(id) ? "✅ Merged" : writable.map(codeInTable).join(" "),
  ];
}

function objectionLine({ severity, title, problem }: PlanObjection): string {
  return `**${severity}** ${inline(title)}: ${inline(problem, 500)}`;
}

function budgetLine({ plan, merged, rounds, usdLimit, spent, config }: PlanOffer): string {
  const slices = plan.slices.filter(({ id }) => !merged.includes(id)).length;
  // The base; build, verify and review for each slice; a write-up, a verification and an audit to land.
  const runs = 1 + 3 * slices + (plan.slices.length > 1 && config.landing === "task-branch" ? 3 : slices);
  const fixes = rounds === "unlimited" ? "any number of fix rounds" : `up to ${count(rounds, "fix round")}`;
  return `**Budget:** about ${runs} more runs if no review finds anything, and ${fixes} a slice, of 3 runs each. It stops to ask at ${usd(usdLimit)} or ${config.limits.taskRuns} runs. Spent so far: ${spending(spent)}.`;
}

function commands({ plan, config }: PlanOffer): string {
  return table(
    ["For", "Command"],
    [
      ...config.setup.map((command) => ["Setup", codeInTable(command)]),
      ...config.verify.map((command) => ["Every commit", codeInTable(command)]),
      ...plan.slices.map(({ id, provingCommand, exemption }) => [
        `Proof of ${id}`,
        exemption !== null || provingCommand === null
          ? `None: exempt as ${exemption}`
          : codeInTable(provingCommand),
      ]),
      ...plan.criteria.map(({ id, command }) => [`Criterion ${id}`, codeInTable(command)]),
    ],
  );
}

export function criteriaTable(criteria: readonly Criterion[]): string {
  return table(
    ["", "Given", "When", "Then", "Should not"],
    criteria.map(({ id, given, when, outcome, shouldNot }) => [
      id,
      ...[given, when, outcome, shouldNot].map((text) => inline(text)),
    ]),
  );
}

function approach(plan: Plan): string {
  return blocks(
    prose(plan.approach),
    table(
      ["Turned down", "Why"],
      plan.alternatives.map((other) => [inline(other.approach), inline(other.whyNot)]),
    ),
    bullets(plan.components.map((component) => `${code(component.name)}: ${component.status}`)),
  );
}
