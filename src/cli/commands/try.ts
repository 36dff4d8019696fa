import { type Command, InvalidArgumentError } from "commander";
import { agentCommandOption } from "../support/agent-command.ts";
import { issueFrom, type IssueText } from "../support/issue-text.ts";
import { requireStandIn } from "../support/stand-in-installed.ts";
import { stopSignal } from "../support/stop-signal.ts";
import type { Trial } from "../try/trial.ts";

interface TryOptions {
  readonly issue?: IssueText;
  readonly agentCommand?: string;
  readonly yes?: boolean;
}

/** GitHub's limit for the body of an issue. */
const LONGEST_ISSUE = 65_536;

const ABOUT = `
On your own repository it takes the current commit, and .github/slicewise.yml or else what init
would write. It shows the commands, and asks before it runs them. The agent signs in with your
variables, such as ANTHROPIC_API_KEY or OPENAI_API_KEY.

Examples:
  slicewise try
  slicewise try . --issue "Show the cart's total"`;

export function addTryCommand(program: Command): void {
  program
    .command("try")
    .description("run one task from label to merge, on a local stand-in for GitHub")
    .argument("[dir]", "your own repository, which gets the result on a new branch; by default, a sample")
    .option("--issue <text>", "the task for that repository; its first line is the title", readIssue)
    .addOption(agentCommandOption())
    .option(
      "-y, --yes",
      "ask nothing: run the commands, take the recommended answers, and accept the plan and the result",
    )
    .addHelpText("after", ABOUT)
    .action(runTry);
}

function readIssue(text: string): IssueText {
  if (text.trim() === "") throw new InvalidArgumentError("Say what should be built.");
  if (text.length > LONGEST_ISSUE) {
    // Commander would repeat the whole text in its message.
    throw new Error(`--issue is longer than the ${LONGEST_ISSUE} characters that GitHub allows. Shorten it.`);
  }
  return issueFrom(text);
}

async function runTry(directory: string | undefined, options: TryOptions, command: Command): Promise<void> {
  requireStandIn("try");
  const problem = usageProblem(directory, options);
  if (problem) command.error(problem, { exitCode: 2 });
  const signal = stopSignal();
  const [{ play }, { Progress }] = await Promise.all([
    import("../try/play.ts"),
    import("../support/progress.ts"),
  ]);
  using progress = new Progress();
  progress.begin("Reading the repository");
  try {
    await play(await chooseTrial(directory, options, signal), {
      acceptsAll: options.yes ?? false,
      signal,
      progress,
    });
  } catch (error) {
    throw signal.aborted ? new Error("Interrupted. Nothing is kept.") : error;
  }
}

function usageProblem(directory: string | undefined, { issue, yes }: TryOptions): string | null {
  if (directory !== undefined && !issue) return 'Say what to build there, with --issue "TEXT".';
  if (directory === undefined && issue) return 'Name the repository too: slicewise try . --issue "TEXT".';
  if (yes || (process.stdin.isTTY && process.stdout.isTTY)) return null;
  return "try asks you to accept the plan and the result, but there is no terminal. Add --yes.";
}

async function chooseTrial(
  directory: string | undefined,
  { issue, agentCommand }: TryOptions,
  signal: AbortSignal,
): Promise<Trial> {
  if (directory === undefined || !issue) {
    return (await import("../try/sample-trial.ts")).sampleTrial(agentCommand, signal);
  }
  return (await import("../try/own-trial.ts")).ownTrial({
    directory,
    task: issue,
    agentCommand,
    env: process.env,
  });
}
