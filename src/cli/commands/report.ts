import { setTimeout } from "node:timers/promises";
import { type Command, InvalidArgumentError } from "commander";
import type { ReportOptions } from "../report/run.ts";
import { messageOf } from "../support/message-of.ts";
import { Progress } from "../support/progress.ts";
import { repositoryNameIn } from "../support/repository-name.ts";
import { stopSignal } from "../support/stop-signal.ts";
import { printable, printableJson } from "../support/terminal.ts";

const MOST_PULLS = 1000;

const NOTES = `
It only reads, with GH_TOKEN or GITHUB_TOKEN, or else as the App of \`slicewise
serve\`. For an Enterprise Server, also set GITHUB_API_URL. If it has to stop
early, it reports on what it has read, and exits with 1.

Example:
  GH_TOKEN=$(gh auth token) slicewise report --last 200`;

export function addReportCommand(program: Command): void {
  program
    .command("report")
    .description("show what the gate would have made of the last merged pull requests")
    .argument("[repository]", "OWNER/NAME; by default, that of the remote origin", checkRepository)
    .option("--last <count>", `how many pull requests, up to ${MOST_PULLS}`, readCount, 100)
    .option("--config <file>", "judge by this config, instead of the repository's own")
    .option("--json", "print everything as JSON, with each finding")
    .addHelpText("after", NOTES)
    .action(showReport);
}

async function showReport(
  repository: string | undefined,
  { json, ...options }: ReportOptions & { json?: boolean },
): Promise<void> {
  const signal = stopSignal();
  const [{ runReport }, { reportText }] = await Promise.all([
    import("../report/run.ts"),
    import("../report/text.ts"),
  ]);
  using progress = new Progress();
  progress.begin("Waiting for GitHub");
  const report = await runReport(
    process.env,
    process.cwd(),
    { ...options, repository },
    {
      signal,
      now: () => Date.now(),
      pause: (milliseconds) => setTimeout(milliseconds, undefined, { signal }),
      onProgress(line) {
        process.stderr.write(`${line}\n`);
        progress.begin("Waiting for GitHub");
      },
    },
  ).catch((cause: unknown) => {
    // An error may quote GitHub, a remote's address or a config.
    throw new Error(printable(messageOf(cause)), { cause });
  });
  process.stdout.write(`${json ? printableJson(report) : reportText(report)}\n`);
  if (report.stopped === null) return;
  process.stderr.write(`${printable(report.stopped)}\n`);
  process.exitCode = 1;
}

function checkRepository(text: string): string {
  if (!repositoryNameIn(text)) throw new InvalidArgumentError("Write it as OWNER/NAME.");
  return text;
}

function readCount(text: string): number {
  if (!/^[1-9]\d*$/.test(text) || Number(text) > MOST_PULLS)
    throw new InvalidArgumentError(`Give a whole number from 1 to ${MOST_PULLS}.`);
  return Number(text);
}
