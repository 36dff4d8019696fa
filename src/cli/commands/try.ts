import { type Command, InvalidArgumentError, Option } from "commander";
import type { SampleName } from "../site/sample.ts";
import { agentCommandOption } from "../support/agent-command.ts";
import { issueFrom, type IssueText, LONGEST_POST } from "../support/issue-text.ts";
import { requireStandIn } from "../support/stand-in-installed.ts";
import { stopSignal } from "../support/stop-signal.ts";
import type { Mode, Trial } from "../try/trial.ts";

interface TryOptions {
  readonly issue?: IssueText;
  readonly mode?: Mode;
  readonly sample?: SampleName;
  readonly agentCommand?: string;
  readonly yes?: boolean;
}

const MODES: readonly Mode[] = ["full", "light", "afk"];
const SAMPLES: readonly SampleName[] = ["feature", "small", "question"];

const ABOUT = `
On your own repository it takes the current commit, and .github/slicewise.yml or else what init
would write. It shows the commands, and asks before it runs them. The agent signs in with your
variables, such as ANTHROPIC_API_KEY or OPENAI_API_KEY.

Whenever the task waits for you, you can comment as on GitHub: a question for @slicewise, a remark
or any command. If you stop early, what was built is kept, and it says where.

Examples:
  slicewise try
  slicewise try --sample small
  slicewise try . --issue "Show the cart's total"
  slicewise try . --issue "Fix the typo in the README" --mode light`;

export function addTryCommand(program: Command): void {
  program
    .command("try")
    .description("run one task from label to merge, on a local stand-in for GitHub")
    .argument("[dir]", "your own repository, which gets the result on a new branch; by default, a sample")
    .option("--issue <text>", "the task for that repository; its first line is the title", readIssue)
    .addOption(
      new Option(
        "--mode <mode>",
        "full has you accept a plan, light is one slice with no plan, and afk asks nothing before the result; by default, the config's process decides",
      ).choices(MODES),
    )
    .addOption(
      new Option(
        "--sample <task>",
        "the sample's issue; by default feature, or small with --mode light",
      ).choices(SAMPLES),
    )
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
  if (text.length > LONGEST_POST) {
    // Commander would repeat the whole text in its message.
    throw new Error(`--issue is longer than the ${LONGEST_POST} characters that GitHub allows. Shorten it.`);
  }
  return issueFrom(text);
}

async function runTry(directory: string | undefined, options: TryOptions, command: Command): Promise<void> {
  requireStandIn("try");
  const problem = usageProblem(directory, options);
  if (problem) command.error(problem, { exitCode: 2 });
  const signal = stopSignal();
  const [{ play, Unfinished }, { personAt }, { agreeingMaintainer }, { Progress }] = await Promise.all([
    import("../try/play.ts"),
    import("../try/ask.ts"),
    import("../try/maintainer.ts"),
    import("../support/progress.ts"),
  ]);
  using progress = new Progress();
  progress.begin("Reading the repository");
  try {
    const trial = await chooseTrial(directory, options, signal);
    const maintainer = options.yes
      ? agreeingMaintainer(trial.remarks)
      : personAt({ input: process.stdin, output: process.stdout, signal });
    await play(trial, { maintainer, mode: options.mode, signal, progress });
  } catch (error) {
    throw signal.aborted && !(error instanceof Unfinished)
      ? new Error("Interrupted. Nothing was run.")
      : error;
  }
}

function usageProblem(directory: string | undefined, { issue, sample, yes }: TryOptions): string | null {
  if (sample && (directory !== undefined || issue))
    return "--sample has its own repository and issue. Give it, or yours.";
  if (directory !== undefined && !issue) return 'Say what to build there, with --issue "TEXT".';
  if (directory === undefined && issue) return 'Name the repository too: slicewise try . --issue "TEXT".';
  if (yes || (process.stdin.isTTY && process.stdout.isTTY)) return null;
  return "try asks you to accept the plan and the result, but there is no terminal. Add --yes.";
}

async function chooseTrial(
  directory: string | undefined,
  { issue, mode, sample, agentCommand }: TryOptions,
  signal: AbortSignal,
): Promise<Trial> {
  if (directory === undefined || !issue) {
    return (await import("../try/sample-trial.ts")).sampleTrial({ sample, mode, agentCommand, signal });
  }
  return (await import("../try/own-trial.ts")).ownTrial({
    directory,
    task: issue,
    mode,
    agentCommand,
    env: process.env,
  });
}
