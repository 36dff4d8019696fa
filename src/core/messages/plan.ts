import type { Config } from "../config/schema.ts";
import { code, codeInTable, inline, prose } from "../markdown/defuse.ts";
import type { Cost } from "../model/events.ts";
import type { Criterion, Plan, Slice } from "../model/plan.ts";
import type { Progress } from "../model/progress.ts";
import type { PlanObjection } from "../model/reports.ts";
import {
  blocks,
  bullets,
  bulletsOf,
  count,
  folded,
  link,
  mention,
  name,
  section,
  spending,
  table,
  toCopy,
  usd,
  verbatim,
} from "./format.ts";

export const SCOUTING = "Reading the code";
export const POSTING_PLAN: Progress = { headline: "Posting the plan" };

export function drafting(version: number): string {
  return version === 1 ? "Writing the plan" : `Writing version ${version} of the plan`;
}

export function reviewingPlan(version: number): string {
  return version === 1 ? "Reviewing the plan" : `Reviewing version ${version} of the plan`;
}

export function awaitingAcceptance(url: string): Progress {
  const advice = `Read ${link("the plan", url)}, then comment \`/uat accept\`, or \`/uat fix\` and what to change.`;
  return { headline: "Waiting for the plan to be accepted", ask: { occasion: "plan", advice, askedAt: url } };
}

export interface PlanOffer {
  readonly labeller: string;
  readonly number: number;
  readonly plan: Plan;
  readonly objections: readonly PlanObjection[];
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
    ...offer.requestedChanges.map(({ by, text }) =>
      blocks(`This replaces the earlier version. ${name(by)} asked for:`, verbatim(text, 1000)),
    ),
    section("⚠️ The plan's reviewers still object", bullets(serious.map(objectionLine))),
    table(["Slice", "What it adds", "After", "May write"], plan.slices.map(sliceRow)),
    section("Risks", bulletsOf(plan.risks)),
    section("Assumptions", bulletsOf(plan.assumptions)),
    budgetLine(offer),
    folded("Every command that will run", commands(offer)),
    folded("Requirements and criteria", blocks(bulletsOf(plan.requirements), criteriaTable(plan.criteria))),
    folded("The approach, and those turned down", approach(plan)),
    folded(`${count(notes.length, "note")} from the plan's reviewers`, bullets(notes.map(objectionLine))),
  );
}

function sliceRow({ id, title, blockedBy, scope }: Slice): string[] {
  const writable = scope.filter((entry) => !entry.startsWith("ro:"));
  return [id, inline(title), inline(blockedBy.join(", ")), writable.map(codeInTable).join(" ")];
}

function objectionLine({ severity, title, problem }: PlanObjection): string {
  return `**${severity}** ${inline(title)}: ${inline(problem, 500)}`;
}

function budgetLine({ plan, rounds, usdLimit, spent, config }: PlanOffer): string {
  const slices = plan.slices.length;
  // Build, verify and review for each slice; a landing adds a write-up, a verification and an audit.
  const runs = 3 * slices + (slices > 1 && config.landing === "task-branch" ? 3 : slices);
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
