import type { Service } from "../../ticket/services.ts";
import type { Cost, EventData } from "../ledger/events.ts";
import { occasion } from "../ledger/names.ts";
import type { Refusals } from "../ledger/state.ts";
import { code, codeInTable, inline, prose } from "../markdown/write/defuse.ts";
import type { Criterion } from "../model/plan.ts";
import type { Pull } from "../model/snapshot.ts";
import type { CheckView } from "../model/verdict.ts";
import type { Progress } from "../turn/progress.ts";
import { caseResults } from "./cases.ts";
import { type CriterionResult, doubtsOn, type Grounds, standing } from "./doubts.ts";
import { wholeFixes } from "./empty-proof.ts";
import {
  blocks,
  bullets,
  bulletsOf,
  costLine,
  count,
  folded,
  inWords,
  isOneParagraph,
  labelled,
  link,
  mention,
  name,
  runIn,
  section,
  short,
  some,
  table,
  toCopy,
} from "./format.ts";
import { harmlessRefusals } from "./network.ts";
import { type Cuttable, cuttable, fitted, foldedParts } from "./room.ts";
import { screenshotLink, screenshotList, servicesReached } from "./services.ts";
import { testSummary } from "./test-results.ts";
import { allNeeded } from "./untested.ts";
import { ending, output } from "./verification.ts";

const OUTPUT_BYTES_IN_ALL = 20_000;
/** More rows than this would not leave a clean sheet on one screen. */
const CRITERIA_IN_SIGHT = 3;

export const POSTING_SHEET: Progress = { headline: "Posting the acceptance sheet" };

export function awaitingAcceptance({ number }: Pull, url: string): Progress {
  const advice = `Read ${link("the acceptance sheet", url)}, then comment \`/uat accept\`, or \`/uat fix\` or \`/uat defer\` and what you have in mind.`;
  return {
    headline: `Waiting for #${number} to be accepted`,
    ask: { occasion: occasion.sheet, advice, askedAt: url },
  };
}

export interface Sheet extends Grounds {
  readonly labeller: string;
  readonly needsSecondPerson?: boolean;
  readonly pull: Pull;
  readonly asked: string;
  readonly built: string;
  /** The summaries of the fixes that were made after `built` was written. */
  readonly fixes: readonly string[];
  readonly howToTry: string | null;
  readonly services?: readonly Service[];
  /** Ignored files that agents made outside their scope. */
  readonly byProducts?: readonly string[];
  readonly refusals?: Refusals | undefined;
  readonly deferrals: readonly EventData<"uat.deferred">[];
  readonly cost: Cost;
  readonly runs: number;
  readonly isReplacement: boolean;
}

/** The decision, then the doubts, then the change and its proof. With no doubts, it fits one screen. */
export function sheet(input: Sheet): string {
  const { pull, audit, howToTry } = input;
  const results = resultsOf(input);
  const doubts = doubtsOn(input, results);
  const warnings = doubts.filter((line) => line.startsWith("⚠️")).length;
  const requested = input.findings.filter(({ id }) => input.requestedFixes.includes(id));
  const assumptions = (input.unacceptedPlan?.assumptions ?? []).map((text) => inline(text, 500));
  return fitted([
    `## Ready for acceptance at ${short(pull.head)}${warnings > 0 ? `, with ${count(warnings, "warning")}` : ""}`,
    `${mention(input.labeller)} this is ${audit ? "verified, reviewed and audited" : "verified and reviewed"}${input.isReplacement ? ", and replaces the earlier sheet" : ""}. To let it merge into ${code(pull.baseBranch)}:`,
    toCopy("/uat accept"),
    input.needsSecondPerson &&
      "Under `gate.secondPerson`, that must come from a writer who neither labelled the task nor pushed to it.",
    "Or comment `/uat fix` and what to change now, or `/uat defer` and what to leave for a follow-up issue.",
    pull.reviewDecision === "REVIEW_REQUIRED" &&
      "A branch rule also requires approval on GitHub. To give both at once, approve this pull request with `/uat accept` as the review's text.",
    cuttable("what to know before you accept", section("Before you accept", bullets(doubts))),
    doubts.length > 0 && "### The change",
    cuttable("what was asked for", runIn("Asked for", input.asked, 2000)),
    cuttable("what was built", runIn("Built", input.built, 3000)),
    cuttable("the fixes", labelled("Changed since", bulletsOf(input.fixes))),
    cuttable("your changes", labelled("Changes that you asked for", bullets(requested.map(standing)))),
    cuttable("the assumptions", labelled("Assumed without asking", bullets(assumptions))),
    cuttable("what is deferred", labelled("Deferred", bulletsOf(input.deferrals.map(({ text }) => text)))),
    cuttable("the criteria", criteriaTables(results, input.gaps?.alreadyHeld ?? [])),
    cuttable("the proof", furtherProof(input)),
    cuttable(
      "how to try it",
      howToTry &&
        (isOneParagraph(howToTry)
          ? runIn("Try it", howToTry, 3000)
          : folded("Try it", prose(howToTry, 3000))),
    ),
    `**Cost so far:** ${costLine(input.cost, input.runs)}`,
    cuttable("the refused hosts", harmlessRefusals(input.refusals)),
    cuttable("the validation cases", caseResults(input.validation)),
    ...foldedParts("The evidence in full", evidence(input, results)),
  ]);
}

function resultsOf({ criteria, verification, audit }: Sheet): CriterionResult[] {
  return criteria.map((criterion) => {
    const run = verification.commands.find(
      ({ stage, command }) => stage === "verify" && command === criterion.command,
    );
    const isDoubted =
      audit !== null && !audit.evidence.find((item) => item.criterion === criterion.id)?.isProven;
    const flaws = [
      !run && "not run",
      run && run.exitCode !== 0 && ending(run),
      run?.flaky && "passed only at the second try",
      isDoubted && "the auditor was not convinced",
    ];
    return { criterion, run, flaw: flaws.filter(Boolean).join("; ") || null };
  });
}

/** A row only marks a doubt, since the top of the sheet gives its reason. */
function criteriaTables(results: readonly CriterionResult[], alreadyHeld: readonly string[]): string {
  const isProven = ({ criterion, flaw }: CriterionResult): boolean =>
    flaw === null && !alreadyHeld.includes(criterion.id);
  const tableOf = (rows: readonly CriterionResult[]): string =>
    table(
      ["", "What must hold", "Command"],
      rows.map((row) => [
        `${isProven(row) ? "✅" : "⚠️"} ${row.criterion.id}`,
        whatMustHold(row.criterion),
        codeInTable(row.criterion.command),
      ]),
    );
  if (results.length <= CRITERIA_IN_SIGHT) return tableOf(results);
  const proven = results.filter(isProven);
  return blocks(
    tableOf(results.filter((row) => !isProven(row))),
    folded(`✅ ${proven.length} of ${results.length} criteria passed`, tableOf(proven)),
  );
}

function furtherProof({ tests, untested, services = [], verification, criteria }: Sheet): string {
  const { commands, url } = verification;
  return [
    testSummary(tests),
    allNeeded(untested),
    servicesReached(services, commands, criteria),
    screenshotLink(commands, url),
  ]
    .filter(Boolean)
    .join(" ");
}

function evidence(input: Sheet, results: readonly CriterionResult[]): Cuttable[] {
  const { criteria, audit, byProducts = [] } = input;
  const audited = criteria.flatMap(({ id }) => {
    const item = audit?.evidence.find(({ criterion }) => criterion === id);
    return item ? `**${id}** ${inline(item.evidence, 600)}` : [];
  });
  const mended = input.concerns.flatMap((concern) =>
    concern.state === "mended"
      ? [`${inline(concern.text, 500)} **Since then:** ${inline(concern.reason, 500)}`]
      : [],
  );
  const room = Math.floor(OUTPUT_BYTES_IN_ALL / Math.max(1, criteria.length));
  const outputs = [...new Set(results.flatMap(({ run }) => run ?? []))].map((run) => {
    const ids = results.filter((result) => result.run === run).map(({ criterion }) => criterion.id);
    return output(run, room, `Output of ${inWords(ids, 10)}`);
  });
  return [
    cuttable(
      "the evidence",
      labelled(
        audit?.isEarly
          ? "The auditor's evidence, given the slices' runs and not this commit's"
          : "The auditor's evidence",
        bullets(audited),
      ),
    ),
    cuttable("the screenshots", screenshotList(input.verification.commands, criteria)),
    cuttable("the fixed BLOCKERs", wholeFixes(input.gaps)),
    cuttable("the mended concerns", folded(`${count(mended.length, "concern")} mended`, bullets(mended))),
    cuttable(
      "the ignored files",
      folded(
        `${count(byProducts.length, "ignored file")} made outside the scope, and not committed`,
        bullets(some(byProducts.map(code), 30)),
      ),
    ),
    cuttable("the output, which `slicewise / verify` also has", blocks(...outputs)),
  ];
}

/** An outcome such as "The value is 3" says nothing without what led to it. */
function whatMustHold({ given, when, outcome }: Criterion): string {
  const clause = (text: string): string => inline(text.replace(/\.$/, ""));
  return `**Given** ${clause(given)}; **when** ${clause(when)}; **then** ${inline(outcome)}`;
}

/** The "Try it" text where the scribe has written none. */
export function startFrom({ number }: Pull, entryPoints: readonly string[]): string {
  return `Run \`gh pr checkout ${number}\`, and start from: ${entryPoints.join("; ")}`;
}

export function contentChanged(from: string | null, to: string): string {
  return `The change at ${short(to)} is not the one that was shown at ${short(from ?? "")}.`;
}

export function acceptedOwnWork(by: string): string {
  return `It was accepted by ${name(by)}, whose own work it is, and \`gate.secondPerson\` asks for someone else.`;
}

export function baseChangedSameFiles({ baseBranch }: Pull): string {
  return `${code(baseBranch)} has changed the same files since the sheet was made, and has been merged in.`;
}

export function acceptanceVoided(by: string, reason: string): string {
  return `${mention(by)} your acceptance no longer stands. ${reason} Once it is verified and reviewed, there will be a new sheet to accept.`;
}

type CheckText = Pick<CheckView, "title" | "summary">;

export function acceptedCheck({ by, url }: EventData<"offer.accepted">): CheckText {
  return {
    title: `Accepted by ${by}`,
    summary: `${name(by)} ${link("accepted", url)} this change. That holds until it changes.`,
  };
}

export function awaitingCheck(url: string): CheckText {
  return {
    title: "Waiting for /uat accept",
    summary: blocks(`Read ${link("the acceptance sheet", url)}, then comment:`, toCopy("/uat accept")),
  };
}

export function notReadyCheck(voided: string | null): CheckText {
  return {
    title: voided ? "The last sheet no longer stands" : "Not ready for acceptance yet",
    summary: blocks(
      voided && inline(voided),
      "An acceptance sheet is posted once this commit is verified and reviewed.",
    ),
  };
}
