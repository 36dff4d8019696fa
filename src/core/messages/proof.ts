import { type CommandRun, wentAsRequired } from "../../ticket/result.ts";
import type { Finding, ProofAttempt } from "../ledger/state.ts";
import { code, inline } from "../markdown/write/defuse.ts";
import { isProven, type ProofStanding } from "../model/proof.ts";
import type { Untested } from "../model/untested.ts";
import type { CheckView } from "../model/verdict.ts";
import type { Progress } from "../turn/progress.ts";
import { howCleared } from "./findings.ts";
import { blocks, bullets, count, link, name, section, short, some, toCopy } from "./format.ts";
import { harmlessRefusals, refusedHosts } from "./network.ts";
import { cuttable, fitted } from "./room.ts";
import { allNeeded, untestedItems } from "./untested.ts";
import { commandLine, ending, HAD_DOCKER, output, RUNS_SEALED } from "./verification.ts";

/** What is said about the proof of a person's pull request. */

const OUTPUT_BYTES = 10_000;
const AGAIN = "comment `/sw proof` to run it again";
const IN_THE_CONFIG = "in `.github/slicewise.yml` on the default branch";

/** Each standing's title, what it means, and for a failure what to do about it. */
const STANDINGS: Readonly<Record<ProofStanding, readonly [title: string, meaning: string, remedy?: string]>> =
  {
    proven: ["Proven", "The changed tests fail without the rest of this change, and pass with it."],
    "proven-by-loading": [
      "Proven, but without the change the tests do not load",
      "The changed tests pass with this change. Without it they seem not to load or compile, or a service does not start, as is natural for new code. A renaming would look the same, so read what they assert.",
    ],
    exempt: ["Exempt: only docs or tests have changed", "No test has to fail first."],
    draft: [
      "The proof waits until this is no longer a draft",
      "To have it now, a writer comments `/sw proof`.",
    ],
    "awaits-command": [
      "Waiting for a writer's /sw proof",
      "This commit is not proven yet. Its code runs only once a writer has looked at it, and commented:",
    ],
    running: ["Proving", "The changed tests must fail without the rest of this change, and pass with it."],
    untested: [
      "No test comes with this change",
      "It changes more than docs, and adds or changes no test file.",
      "Add a test that fails without the change",
    ],
    "passes-on-base": [
      "The changed tests pass without the change",
      "So they would not notice if it were undone.",
      "Add a test that fails without the change",
    ],
    "fails-on-head": [
      "The changed tests do not pass with the change",
      "They must pass on this commit.",
      `Push a fix, or ${AGAIN}`,
    ],
    "head-not-set-up": ["Setup fails on this commit", "So no test was run.", `Push a fix, or ${AGAIN}`],
    "base-not-set-up": [
      "Setup fails on the base",
      "So the changed tests were not run there, and that is no proof.",
      `Update the branch from a base that works, or ${AGAIN}`,
    ],
    "not-run-on-base": [
      "The tests could not be run on the base",
      "The command did not finish there, could not start or found no test. That is not a test failing.",
      "Land what the tests need to run first, and update the branch",
    ],
    flaky: [
      "The tests pass only at a second try",
      "So their failure on the base may be chance.",
      `Make them reliable, or ${AGAIN}`,
    ],
    "base-is-red": [
      "The base fails without the changed tests too",
      "So the failure there says nothing about them.",
      `Update the branch from a base that passes, or set \`proof.test\` ${IN_THE_CONFIG}`,
    ],
    abandoned: [
      "The proof was not completed",
      "An unfinished proof is not a pass.",
      "Comment `/sw proof` to try again",
    ],
    unlisted: [
      "The repository is too large for GitHub to list",
      "So Slicewise cannot tell which tests have changed.",
      "Check the tests yourself",
    ],
    "no-command": [
      "No command is set to run these tests",
      "The config has no `verify`, and no `proof.test` that can name them.",
      `Set one ${IN_THE_CONFIG}, as in \`proof: { test: "npx vitest run {files}" }\``,
    ],
    "no-workflow": [
      "The workflow that runs tests is not installed",
      "The default branch has no `.github/workflows/slicewise.yml`.",
      "Run `slicewise init` in a checkout, and commit the result",
    ],
  };

export function proving(pull: number): string {
  return `Proving #${pull}`;
}

export function checkingBase(pull: number): string {
  return `Checking that the base of #${pull} passes as it is`;
}

export function started(head: string, followsPushes: boolean, isSealed: boolean): string {
  const next = followsPushes ? "and each push is proven in turn" : "and each push needs a new `/sw proof`";
  return blocks(
    `Proving ${short(head)}. The gate now waits for \`slicewise / proof\`, ${next}.`,
    isSealed && RUNS_SEALED,
  );
}

export function decidedAtOnce(standing: ProofStanding): string {
  const [title, , remedy] = STANDINGS[standing];
  return `${title}, so nothing was run. ${remedy ? "That holds the gate, and `slicewise / proof` says how to clear it" : "`slicewise / proof` lists any test that may be weaker"}.`;
}

export function alreadyAsked(head: string, isRunning: boolean): string {
  return `${short(head)} is already ${isRunning ? "being proven" : "proven"}. See \`slicewise / proof\`.`;
}

export function cannotProve(standing: "no-command" | "no-workflow"): string {
  const [, meaning, remedy] = STANDINGS[standing];
  return `Nothing was run. ${meaning} ${remedy}.`;
}

export const CLOSED_MEANWHILE = {
  headline: "It was cancelled",
  advice: "The pull request was closed while it ran.",
};

export function stoppedBy(by: string): { headline: string; advice: string } {
  return { headline: "It was stopped", advice: `${name(by)} commented \`/sw stop\`.` };
}

export function blocker(standing: ProofStanding): { title: string; detail: string } {
  const [title, , remedy] = STANDINGS[standing];
  return { title, detail: `${remedy}. ${whenToWaive(standing)}, waive this.` };
}

function whenToWaive(standing: ProofStanding): string {
  return standing === "untested" || standing === "passes-on-base" ? "For a refactoring" : "Failing that";
}

export interface ProofReport {
  readonly standing: ProofStanding;
  readonly attempt: Pick<ProofAttempt, "run" | "control" | "abandoned"> | undefined;
  readonly progress: Progress | null;
  /** The finding that the proof raised on this content, whether open or waived. */
  readonly finding: Finding | undefined;
  readonly isSealed: boolean;
  readonly isWholeSuite: boolean;
  readonly weakened: readonly { readonly path: string; readonly how: string }[];
  readonly untested?: Untested | null;
}

export function proofCheck(report: ProofReport): Pick<CheckView, "title" | "summary"> {
  const { standing, attempt, progress, finding, weakened } = report;
  const [title, meaning, remedy] = STANDINGS[standing];
  const waiver = isProven(standing) ? null : finding?.cleared;
  const url = progress?.url ?? attempt?.run?.url;
  const titles = [
    waiver ? `Waived by ${waiver.by}` : (progress?.headline ?? title),
    weakened.length > 0 && `${count(weakened.length, "test file")} may be weaker`,
  ];
  const lead =
    waiver && finding
      ? [howCleared(finding), "The waiver ends with any further change.", remedy && `${title}. ${meaning}`]
      : [
          meaning,
          standing === "awaits-command" && toCopy("/sw proof"),
          attempt?.abandoned && blocks(`${inline(attempt.abandoned.headline)}.`, attempt.abandoned.advice),
          progress?.note,
          remedy && finding && `${remedy}. ${whenToWaive(standing)}, a writer can waive it:`,
          remedy && finding && toCopy(`/sw waive ${finding.id} REASON`),
        ];
  return {
    title: titles.filter(Boolean).join(" · "),
    summary: fitted([
      ...lead,
      (isProven(standing) ? harmlessRefusals : refusedHosts)(
        attempt?.run?.refusals ?? attempt?.control?.refusals,
      ),
      cuttable("the untested lines", bullets(untestedItems(report.untested)) || allNeeded(report.untested)),
      cuttable("the tests that may be weaker", weakerTests(weakened)),
      url && section("The run", aboutTheRun(report, url)),
      cuttable("the output, which the run's log has", attempt && outputs(attempt)),
    ]),
  };
}

export function weakerTests(weakened: ProofReport["weakened"]): string {
  const lines = weakened.map(({ path, how }) => `${code(path)}: ${inline(how, 300)}`);
  return section(
    "Tests that may be weaker",
    lines.length > 0 && blocks("These are found by pattern, and hold nothing.", bullets(some(lines, 50))),
  );
}

function aboutTheRun({ attempt, isSealed, isWholeSuite }: ProofReport, url: string): string {
  return blocks(
    [
      `No model takes part in ${link("it", url)}.`,
      isWholeSuite &&
        "The command runs more than the changed tests, so it must also pass on the base as it is.",
      isSealed && RUNS_SEALED,
    ]
      .filter(Boolean)
      .join(" "),
    attempt?.run?.hadDocker === true && HAD_DOCKER,
  );
}

function outputs({ run, control }: NonNullable<ProofReport["attempt"]>): string {
  const isWorthShowing = (each: CommandRun): boolean => each.stage !== "setup" || !wentAsRequired(each);
  const shown = (runs: readonly CommandRun[], line: (each: CommandRun) => string): string[] =>
    runs.filter(isWorthShowing).map((each) => blocks(line(each), output(each, OUTPUT_BYTES)));
  return blocks(
    ...shown(run?.commands ?? [], commandLine),
    ...shown(
      control?.commands ?? [],
      (each) => `**On the base as it is:** ${code(each.command)} ${ending(each)}`,
    ),
  );
}
