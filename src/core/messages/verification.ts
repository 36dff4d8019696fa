import { type CommandRun, wentAsRequired } from "../../ticket/result.ts";
import { type JobName, occasion } from "../ledger/names.ts";
import type { Verification } from "../ledger/state.ts";
import { code, inline, plain } from "../markdown/write/defuse.ts";
import type { CheckView } from "../model/verdict.ts";
import type { Progress } from "../turn/progress.ts";
import { blocks, count, folded, link, mention, short, toCopy, verbatim } from "./format.ts";
import { harmlessRefusals, refusedHosts } from "./network.ts";
import { bytes, cuttable, fitted } from "./room.ts";
import { RAISE_THE_LIMIT } from "./runs.ts";
import { ranWithout } from "./services.ts";

const OUTPUT_BYTES_IN_ALL = 30_000;
const FAILURE_BYTES = 16_000;

export const PROVEN_BY_SLICES = "Each slice showed its own tests failing first, unless it was exempt.";
export const JOB_DISAGREES =
  "Every command is reported as passing, but the verify job did not succeed, so the report is not believed. Its log shows which step failed.";

export const SETTINGS_CHANGED =
  "The config or the workflow has changed since this commit was verified, so it is verified again.";

export function verifying(pull: number): string {
  return `Verifying #${pull}`;
}

export const ONLY_TESTS = "No test had to fail first: only tests have changed.";

/** `branch` is null for the default branch. */
export function verifyingBase(branch: string | null): string {
  return `Verifying the ${branchInWords(branch)}`;
}

function branchInWords(branch: string | null): string {
  return branch === null ? "default branch" : `branch ${plain(branch)}`;
}

export function exempt(kind: string): string {
  return `No test had to fail first: this slice was exempted before it was built (${kind}).`;
}

export function baseIsRed(
  verification: Omit<Verification, "pull">,
  job: JobName,
  branch: string | null,
  hints: readonly string[],
): Progress {
  const { head, note, url } = verification;
  return {
    headline: `The ${branchInWords(branch)} already fails verification`,
    ask: {
      occasion: occasion.redBase(job),
      advice: blocks(
        `At ${short(head)}, ${inline(note)} (${link("log", url)}). Every slice would fail the same way, so none has been started.`,
        ...hints,
        "It is verified again after each push there, and each change to the config or the workflow. The task carries on when it passes. If this task is what should mend it, build anyway with:",
        toCopy("/sw retry"),
        failingOutput(verification),
      ),
    },
  };
}

export function redBaseAhead(
  labeller: string,
  verification: Omit<Verification, "pull" | "seq" | "at">,
  branch: string | null,
  hints: readonly string[],
): string {
  const { head, note, url } = verification;
  return blocks(
    `${mention(labeller)} **the ${branchInWords(branch)} fails verification,** so building will wait until it passes, or you say to build anyway. At ${short(head)}, ${inline(note)} (${link("log", url)}).`,
    ...hints,
    "Planning goes on meanwhile. To spend nothing more until that is mended, comment `/sw stop`.",
    failingOutput(verification),
  );
}

export function ranOutOfTime(verification: Verification): Progress {
  const { pull, seq, note, url, outOfMinutes = 0 } = verification;
  return {
    headline: `Verifying #${pull} ran out of time`,
    ask: {
      occasion: occasion.slowVerification(pull, seq),
      advice: blocks(
        `After ${count(outOfMinutes, "minute")}, ${inline(note)} (${link("log", url)}). No agent is sent, since none can mend a limit that is too low.`,
        `${RAISE_THE_LIMIT} \`/sw retry\` alone runs it again as it is. If the change itself hangs, add advice, and the fixer is sent:`,
        toCopy("/sw retry Find out why the tests never end."),
        failingOutput(verification),
      ),
    },
  };
}

/** It is not folded, since whoever is asked about a failure needs it first. */
export function failingOutput(verification: Pick<Verification, "commands" | "note" | "refusals">): string {
  const failure = failureOf(verification);
  return blocks(refusedHosts(verification.refusals), failure && outputTail(failure, 4000));
}

/** The command that a failed verification's note is about. */
function failureOf({ commands, note }: Pick<Verification, "commands" | "note">): CommandRun | undefined {
  return commands.find((run) => whyFailed(run) === note) ?? commands.find((run) => !wentAsRequired(run));
}

export function leftUnrun(commands: readonly string[]): string {
  return `The result does not show these commands running: ${commands.join("; ")}. If the config has not just changed, reinstall the Action.`;
}

export function whyFailed({ stage, command, exitCode, timedOut, service }: CommandRun): string {
  if (stage === "service" && !timedOut)
    return `the service "${plain(service ?? command, 80)}" did not stay up`;
  const shown = `"${plain(command, 80)}"`;
  if (exitCode === null) return `${shown} ${timedOut ? "ran out of time" : "did not finish"}`;
  if (stage === "proof-base") return `${shown} passes without the change, so it proves nothing`;
  return `${shown} exited with ${exitCode}`;
}

export function verifyCheck(verification: Verification | undefined): Pick<CheckView, "title" | "summary"> {
  if (!verification) {
    return {
      title: "Not verified yet",
      summary: "The repository's commands have yet to run on this commit.",
    };
  }
  const { passed, note, commands, url } = verification;
  const onBase = commands.filter(({ stage }) => stage === "proof-base");
  const flaky = commands.filter((command) => command.flaky).length;
  const passedTitle =
    onBase.length === 0
      ? "Passed"
      : `Passed, and the new tests fail without the change${onBase.some(({ without }) => without) ? ", where a service does not start" : ""}`;
  const failure = passed ? undefined : failureOf(verification);
  const others = commands.filter((run) => run !== failure);
  const room = Math.floor(OUTPUT_BYTES_IN_ALL / Math.max(1, others.length));
  return {
    title: passed
      ? `${passedTitle}${flaky > 0 ? ` (${count(flaky, "flaky command")})` : ""}`
      : `Failed: ${note}`,
    summary: fitted([
      `Judged by exit code alone, in ${link("this run", url)}. ${passed ? note : ""}`.trim(),
      (passed ? harmlessRefusals : refusedHosts)(verification.refusals),
      failure && blocks(commandLine(failure), outputTail(failure, FAILURE_BYTES)),
      cuttable(
        "the commands, which the run's log has",
        blocks(...others.map((run) => blocks(commandLine(run), output(run, room)))),
      ),
    ]),
  };
}

export const HAD_DOCKER =
  "⚠️ Verification had Docker (`docker: true`), through which the code under test could have forged its result.";

export const RUNS_SEALED =
  "GitHub keeps your secrets from this code, so it runs isolated, with no token, `env`, cache, Docker or submodule.";

const STAGES: Readonly<Record<CommandRun["stage"], string>> = {
  setup: "Setup",
  verify: "On this commit",
  "proof-base": "With the new tests but not the change, where it must fail",
  "proof-head": "With the change",
  service: "A service, which must stay up",
};

export function commandLine(run: CommandRun): string {
  return `**${STAGES[run.stage]}:** ${code(run.command)} ${ending(run)}${ranWithout(run)}`;
}

export function ending({ exitCode, flaky, timedOut, stage }: CommandRun): string {
  if (timedOut && exitCode === null) return "ran out of time";
  if (exitCode === null) return stage === "service" ? "was not healthy" : "did not finish";
  return `exited with ${exitCode}${flaky ? ", but only at the second try (flaky)" : ""}`;
}

export function output(run: CommandRun, maxBytes: number, label = "Output"): string {
  return folded(label, outputTail(run, maxBytes));
}

/** The end of the output, which is where test runners give their result. */
function outputTail({ output: text }: CommandRun, maxBytes: number): string {
  if (text.trim() === "") return "";
  // Escaping and wide characters both take room, so the text is cut and measured until it fits.
  for (let kept = maxBytes; ; kept = Math.floor(kept * 0.8)) {
    const cut = Math.max(0, text.length - kept);
    const shown = verbatim(
      cut > 0 ? `… (${count(cut, "character")} cut)\n${text.slice(cut)}` : text,
      Infinity,
    );
    if (kept === 0 || bytes(shown) <= maxBytes + 100) return shown;
  }
}
