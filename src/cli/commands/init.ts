import { resolve } from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";
import { METHOD_NAMES, type MethodName } from "../../ticket/sign-ins.ts";

const DETAILS = `
It writes the workflow, the Action and a config into .github/, and prints the steps that
are left. The commands are those of the repository's CI in GitHub Actions, or else a guess
from its files. It runs none of them, commits nothing and does not contact GitHub.

Run it again to upgrade the Action. The workflow and the config are yours, and are kept.`;

interface Options {
  readonly appId?: number;
  readonly enterpriseServer?: boolean;
  readonly signIn?: MethodName;
  readonly json?: boolean;
}

export function addInitCommand(program: Command): void {
  program
    .command("init")
    .description("set a repository up for tasks, or upgrade its Action")
    .argument("[dir]", "any folder of the repository's checkout", ".")
    .option("--app-id <id>", "your App's id, for the command that requires the gate", parseAppId)
    .option("--enterprise-server", "write a workflow that GitHub Enterprise Server can run")
    .addOption(
      new Option(
        "--sign-in <method>",
        "print the workflow's patch for a cloud, or for a vendor with no stored key",
      ).choices(METHOD_NAMES),
    )
    .option("--json", "print the files, commands, their sources, notes and steps as JSON")
    .addHelpText("after", DETAILS)
    .action(init);
}

async function init(directory: string, { appId, enterpriseServer, signIn, json }: Options): Promise<void> {
  const [{ setUp }, { describe }, { Progress }] = await Promise.all([
    import("../init/set-up.ts"),
    import("../init/print.ts"),
    import("../support/progress.ts"),
  ]);
  using progress = new Progress();
  progress.begin("Reading the repository");
  const report = await setUp(resolve(directory), appId, enterpriseServer, signIn);
  process.stdout.write(json ? `${JSON.stringify(report, null, 2)}\n` : describe(report));
}

function parseAppId(text: string): number {
  if (/^[1-9]\d{0,14}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give the number shown as "App ID" in the App\'s settings.');
}
