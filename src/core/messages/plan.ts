import type { Config } from "../config/schema.ts";
import { servicesOf } from "../config/services.ts";
import type { Cost } from "../ledger/events.ts";
import { occasion } from "../ledger/names.ts";
import type { PlanVote, State } from "../ledger/state.ts";
import { code, inline, prose } from "../markdown/write/defuse.ts";
import { type Criterion, needsTester, type Plan, type Question } from "../model/plan.ts";
import type { PlanObjection } from "../model/reports.ts";
import type { Progress } from "../turn/progress.ts";
import { IN_THE_PLAN } from "./acceptance-tests.ts";
import { plannedCases } from "./cases.ts";
import { plannedDependencies } from "./dependencies.ts";
import { type Estimate, estimateLine } from "./estimate.ts";
import {
  blocks,
  bullets,
  bulletsOf,
  count,
  folded,
  inWords,
  labelled,
  link,
  mention,
  name,
  runIn,
  section,
  some,
  spending,
  table,
  toCopy,
  usd,
  verbatim,
} from "./format.ts";
import { leftOutOfSubIssues } from "./hidden-text.ts";
import { integrationLines, type LooseContract, looseContract } from "./integration.ts";
import { changes, reasonsForOrder, sliceGraph } from "./plan-shape.ts";
import { changedTestTable, commandTable, MAX_TERMS_BYTES, scopeTable, termsBytes } from "./plan-terms.ts";
import { cuttable, fitted } from "./room.ts";
import { plannedServices } from "./services.ts";
import { cutToFit } from "./size.ts";

const LINES_IN_SIGHT = 10;
/** The estimate assumes clean reviews, so a budget that is suggested is half as much again. */
const ROOM_FOR_FIXES = 1.5;
const ROUNDS =
  "For another number of fix rounds, comment `/sw budget N` or `/sw budget unlimited`. With 0, each slice gets one review and no automatic fix.";

export const NO_SCOUTS = "No scouts can be sent now. Read the code yourself, and give a plan.";
export const SCOUTING = "Reading the code";
export const POSTING_PLAN: Progress = { headline: "Posting the plan" };

export const LOOKING = "Working out what this needs";
export const SCOPING = "Scoping the change";
export const DRAFTING = "Writing the plan";
export const REVISING = "Revising the plan";
export const REVIEWING_PLAN = "Reviewing the plan";
export const PLAN_REPLACED = "The plan has been replaced.";

/** A question that could not be put to anyone, with the option that the plan takes. */
export function assumedAnswer({ question, options: [recommended] }: Question): string {
  return `${question} ${recommended?.answer}`.slice(0, 500).trim();
}

export function superseded(url: string): string {
  return `> **Superseded** by ${link("a later version", url)}.`;
}

export function awaitingAcceptance(url: string): Progress {
  const advice = `Read ${link("the plan", url)}, then comment \`/uat accept\`, or \`/uat fix\` and what to change.`;
  return {
    headline: "Waiting for the plan to be accepted",
    ask: { occasion: occasion.plan, advice, askedAt: url },
  };
}

export interface PlanOffer {
  readonly labeller: string;
  readonly number: number;
  readonly plan: Plan;
  /** The last version that people were shown. */
  readonly previous: Plan | null;
  readonly objections: readonly PlanObjection[];
  /** Empty if the ledger has none. */
  readonly votes?: readonly PlanVote[];
  /** Whether the change since the last review was too small to need another. */
  readonly isUnread: boolean;
  readonly replanReasons: readonly string[];
  /** The ids of the slices that are already built. */
  readonly merged: readonly string[];
  readonly interview: State["interview"];
  /** The commenters without write access, whose comments the agents were not shown. */
  readonly ignoredCommenters: readonly string[];
  /** How many of the writers' comments were too old to be shown to the agents. */
  readonly olderComments: number;
  readonly unplannedIssues: readonly number[];
  /** The sub-issues that hold text which GitHub does not draw. */
  readonly partlyHiddenIssues?: readonly number[];
  readonly looseContracts?: readonly LooseContract[];
  readonly overlaps: readonly { readonly task: number; readonly path: string }[];
  readonly requestedChanges: readonly { readonly by: string; readonly text: string }[];
  readonly needsAcceptance: boolean;
  /** The base branch, or null unless one was chosen. */
  readonly base: string | null;
  readonly config: Config;
  readonly rounds: number | "unlimited";
  readonly usdLimit: number;
  readonly sizeLimit: number;
  readonly spent: Cost;
  readonly runs: number;
  readonly estimate: Estimate;
}

/**
 * The comment that offers a plan. To fit GitHub's limit, everything else is cut before the scopes and
 * commands.
 */
export function planComment(offer: PlanOffer): string {
  const { plan, objections, number, merged } = offer;
  const serious = objections.filter(({ severity }) => severity !== "MINOR");
  const notes = objections.filter(({ severity }) => severity === "MINOR");
  const isShown = termsBytes(plan, merged) <= MAX_TERMS_BYTES;
  const scopes = section("Slices", scopeTable(plan, merged));
  const dependencies = section("New dependencies", plannedDependencies(plan));
  const tests = section("Existing tests that will be rewritten", changedTestTable(plan));
  const commands = folded("Every command that will run", commandTable(plan, merged, offer.config));
  return fitted([
    `## Plan${number > 1 ? `, version ${number}` : ""}: ${count(plan.slices.length, "slice")}`,
    decision(offer, isShown),
    offer.base && `It lands on ${code(offer.base)}.`,
    cuttable("the goal", runIn("Goal", plan.goal, 2000)),
    cuttable(
      "the objections",
      section("⚠️ The plan's reviewers still object", standingObjections(serious, offer.rounds)),
    ),
    cuttable("the reasons", section("Why there is a new version", whyNew(offer))),
    cuttable(
      "what changed",
      section("What changed", offer.previous && bullets(changes(offer.previous, plan))),
    ),
    offer.isUnread && "The change is small, so the plan's reviewers have not read it again.",
    cuttable("the risks", section("Risks", firstThenFolded(risks(offer), "risk"))),
    isShown ? scopes : cuttable("the slices and their scopes", scopes),
    isShown ? dependencies : cuttable("the new dependencies", dependencies),
    isShown ? tests : cuttable("the tests to be rewritten", tests),
    plannedServices(servicesOf(offer.config)),
    sliceGraph(plan.slices),
    cuttable("the doubts about the order", bullets(offer.looseContracts?.map(looseContract) ?? [])),
    cuttable(
      "the reasons for the order",
      isShown && reasonsForOrder(plan.slices.filter(({ id }) => !merged.includes(id))),
    ),
    cuttable("the assumptions", labelled("Assumptions", firstThenFolded(assumptions(offer), "assumption"))),
    voteLine(offer),
    budget(offer),
    isShown ? commands : cuttable("the commands", commands),
    cuttable("the examples", folded("Before and after", blocks(...plan.examples.map(example)))),
    cuttable(
      "the requirements and criteria",
      folded("Requirements, validation cases and criteria", demands(plan)),
    ),
    cuttable("the integration points", folded("Integration points", bullets(integrationLines(plan)))),
    cuttable("the approach", folded("The approach, and those turned down", approach(plan))),
    cuttable("what the reviewers said", folded("What the plan's reviewers said", bullets(opinions(offer)))),
    cuttable(
      "the reviewers' notes",
      folded(
        `${count(notes.length, "note")} from the plan's reviewers, which the builders get`,
        bullets(notes.map(objectionLine)),
      ),
    ),
  ]);
}

function decision({ labeller, needsAcceptance }: PlanOffer, isShown: boolean): string {
  if (!isShown) {
    return blocks(
      `${mention(labeller)} **do not accept this plan: its scopes and commands are too long to show, and some are cut.** To have it written again:`,
      toCopy("/sw replan Use fewer paths and shorter commands."),
    );
  }
  if (!needsAcceptance)
    return "This task is `slicewise:afk`, so building starts now. To change course, comment `/sw replan` and what you want instead.";
  return blocks(
    `${mention(labeller)} this plan needs your decision. To have it built:`,
    toCopy("/uat accept"),
    "To change it, comment `/uat fix` and what you want instead.",
  );
}

function voteLine({ votes = [], isUnread }: PlanOffer): string {
  if (votes.length === 0) return "";
  const cast = votes.map(({ name: axis, vote }) => (votes.length > 1 ? `${vote} (${inline(axis)})` : vote));
  return `**Plan review${isUnread ? " of the earlier version" : ""}:** ${cast.join(", ")}.`;
}

function opinions({ votes = [] }: PlanOffer): string[] {
  return votes.map(({ name: axis, summary }) => `**${inline(axis)}** ${inline(summary, 1000)}`);
}

function firstThenFolded(lines: readonly string[], noun: string): string {
  const rest = lines.slice(LINES_IN_SIGHT);
  return blocks(
    bullets(lines.slice(0, LINES_IN_SIGHT)),
    folded(count(rest.length, `more ${noun}`), bullets(rest)),
  );
}

function demands({ requirements, validation, cases, criteria }: Plan): string {
  return blocks(
    section("Requirements", bulletsOf(requirements)),
    section("Validation cases", plannedCases({ cases, validation })),
    section("Criteria", criteriaTable(criteria)),
  );
}

function standingObjections(objections: readonly PlanObjection[], rounds: PlanOffer["rounds"]): string {
  if (objections.length === 0) return "";
  return blocks(
    bullets(some(objections.map(objectionLine), 10)),
    rounds !== "unlimited" &&
      `The planner has no rounds left to answer them. To allow more: \`/sw budget ${rounds + 2}\`.`,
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
  const others = overlaps.map(({ task, path }) => `#${task} (${code(path)})`);
  const clash = others.length > 0 ? [`Other tasks may change the same files: ${inWords(others, 10)}.`] : [];
  return [...plan.risks.map((risk) => inline(risk)), ...clash];
}

function assumptions({
  plan,
  interview,
  ignoredCommenters,
  olderComments,
  unplannedIssues,
  partlyHiddenIssues = [],
}: PlanOffer): string[] {
  const answer = interview?.answer;
  const taken = (interview?.questions ?? []).map((question) => `\n  - ${inline(assumedAnswer(question))}`);
  const answered = answer?.text
    ? `answered: "${inline(answer.text, 1000)}"`
    : `took the recommended options.${taken.join("")}`;
  return [
    answer && `${name(answer.by)} ${answered}`,
    ignoredCommenters.length > 0 &&
      `Comments by ${inWords(ignoredCommenters.map(name), 10)} were left out, as agents read only those of people with write access.`,
    olderComments > 0 &&
      `The thread is too long for agents, who were not shown its oldest ${count(olderComments, "comment")}. Repeat anything there that still matters.`,
    partlyHiddenIssues.length > 0 && leftOutOfSubIssues(partlyHiddenIssues),
    unplannedIssues.length > 0 &&
      `No slice builds ${inWords(unplannedIssues.map((number) => `#${number}`))}.`,
    ...plan.assumptions.map((assumption) => inline(assumption)),
  ].filter((line) => typeof line === "string");
}

function example({ title, before, after }: Plan["examples"][number]): string {
  return blocks(`**${inline(title)}**`, "Before:", verbatim(before, 1500), "After:", verbatim(after, 1500));
}

function objectionLine({ severity, title, problem }: PlanObjection): string {
  return `**${severity}** ${inline(title)}: ${inline(problem, 500)}`;
}

function budget(offer: PlanOffer): string {
  const { plan, merged, rounds, usdLimit, spent, estimate, config } = offer;
  const slices = plan.slices.filter(({ id }) => !merged.includes(id)).length;
  const hasTester = needsTester(plan, merged, config.proof.acceptanceTests);
  // Each slice is built, verified and reviewed. A landing takes a write-up, a verification and an audit.
  const landing = plan.slices.length > 1 && config.landing === "task-branch" ? 3 : 0;
  // Acceptance tests are written, and tried on the base.
  const runs = 3 * slices + landing + (hasTester ? 2 : 0);
  const counted = spent.usd + (spent.assumedUsd ?? 0);
  const dollars = estimate.history?.typical ?? 0;
  const fixes = rounds === "unlimited" ? "any number of fix rounds" : `up to ${count(rounds, "fix round")}`;
  return blocks(
    `**Budget:** about ${runs} more runs if the reviews find nothing. ${estimateLine(estimate)} Each slice may have ${fixes}, at 3 runs a round. Work pauses at ${usd(usdLimit)} or ${config.limits.taskRuns} runs. Spent so far: ${spending(spent)}.`,
    dollars > 0 &&
      counted + dollars > usdLimit &&
      `⚠️ That would pass ${usd(usdLimit)}. To avoid a pause, also comment \`/sw budget $${Math.ceil(counted + dollars * ROOM_FOR_FIXES)}\`.`,
    offer.runs + runs > config.limits.taskRuns &&
      `⚠️ That would pass ${count(config.limits.taskRuns, "run")}. To avoid a pause, raise \`limits.taskRuns\` in \`.github/slicewise.yml\`.`,
    [ROUNDS, slices > 1 && cutToFit(offer.sizeLimit)].filter(Boolean).join(" "),
    hasTester && IN_THE_PLAN,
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
