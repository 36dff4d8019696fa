import type { CommandRun } from "../../ticket/result.ts";
import { code, inline, plain } from "../markdown/defuse.ts";
import type { Progress } from "../model/progress.ts";
import type { Verification } from "../model/state.ts";
import type { CheckView } from "../model/verdict.ts";
import { blocks, count, folded, link, short, toCopy, verbatim } from "./format.ts";

const OUTPUT_CHARACTERS_IN_ALL = 30_000;

export const PROVEN_BY_SLICES = "Each slice showed its own tests failing first.";
export const JOB_DISAGREES =
  "Every command is reported as passing, but the verify job did not succeed, so the report is not believed. Its log shows which step failed.";

export function verifying(pull: number): string {
  return `Verifying #${pull}`;
}

export const ONLY_TESTS = "No test had to fail first: only tests have changed.";
export const VERIFYING_BASE = "Verifying the default branch";

export function exempt(kind: string): string {
  return `No test had to fail first: this slice was exempted before it was built (${kind}).`;
}

export function baseIsRed({ head, note, url, commands }: Omit<Verification, "pull">): Progress {
  const failed = commands.filter(({ exitCode }) => exitCode !== 0).slice(0, 1);
  return {
    headline: "The default branch already fails verification",
    ask: {
      occasion: `red-base/${head}`,
      advice: blocks(
        `At ${short(head)}, ${inline(note)} (${link("log", url)}). Every slice would fail the same way, so none has been started.`,
        "The task carries on when a new commit there passes. If this task is what should mend it, build anyway with:",
        toCopy("/sw retry"),
        ...failed.map((run) => output(run, 4000)),
      ),
    },
  };
}

export function leftUnrun(commands: readonly string[]): string {
  return `The result does not show these commands running: ${commands.join("; ")}. If the config has not just changed, reinstall the Action.`;
}

export function whyFailed({ stage, command, exitCode }: CommandRun): string {
  const shown = `"${plain(command, 80)}"`;
  if (exitCode === null) return `${shown} ran out of time`;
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
  const isProven = commands.some(({ stage }) => stage === "proof-base");
  const flaky = commands.filter((command) => command.flaky).length;
  const passedTitle = `Passed${isProven ? ", and the new tests fail without the change" : ""}`;
  const room = Math.floor(OUTPUT_CHARACTERS_IN_ALL / Math.max(1, commands.length));
  return {
    title: passed
      ? `${passedTitle}${flaky > 0 ? ` (${count(flaky, "flaky command")})` : ""}`
      : `Failed: ${note}`,
    summary: blocks(
      `Judged by exit code alone, in ${link("this run", url)}. ${passed ? note : ""}`.trim(),
      ...commands.map((run) => commandBlock(run, room)),
    ),
  };
}

const STAGES: Readonly<Record<CommandRun["stage"], string>> = {
  setup: "Setup",
  verify: "On this commit",
  "proof-base": "With the new tests but not the change, where it must fail",
  "proof-head": "With the change",
};

function commandBlock(run: CommandRun, room: number): string {
  return blocks(`**${STAGES[run.stage]}:** ${code(run.command)} ${ending(run)}`, output(run, room));
}

export function ending({ exitCode, flaky }: CommandRun): string {
  if (exitCode === null) return "ran out of time";
  return `exited with ${exitCode}${flaky ? ", but only at the second try (flaky)" : ""}`;
}

/** The end of the output, which is where test runners give their result. */
export function output({ output: text }: CommandRun, room: number, label = "Output"): string {
  if (text.trim() === "") return "";
  const tail =
    text.length > room ? `… (${count(text.length - room, "character")} cut)\n${text.slice(-room)}` : text;
  return folded(label, verbatim(tail, room + 500));
}
