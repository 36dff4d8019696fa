import { type Command, InvalidArgumentError } from "commander";
import type { DoctorOptions } from "../doctor/examine.ts";
import { repositoryNameIn } from "../support/repository-name.ts";

const NOTES = `
It signs in as the App, with the variables of \`slicewise serve\`, so run it where the server runs.
It exits with 1 if any check fails. Only --run changes anything on GitHub: it starts a few workflow runs,
and makes a branch that it deletes again.`;

export function addDoctorCommand(program: Command): void {
  const command = program
    .command("doctor")
    .description("check the App and its repositories, and say how to fix what is wrong")
    .argument("[repository]", "OWNER/NAME; by default, every one that has the App", readRepository)
    .option("--run", "also try the App's writes, the repository's commands and each model, for a few cents")
    .option("--no-models", "with --run, call no model")
    .option("--poll", "the server runs with --poll, so skip the checks of webhooks")
    .option("--json", "print { ok, checks } as JSON")
    .addHelpText("after", NOTES);
  command.action(async (repository: string | undefined, options: DoctorOptions & { json?: boolean }) => {
    if (options.run && !repository) command.error("error: --run needs a repository, as OWNER/NAME");
    const [{ examine }, { Printer }, { Progress }] = await Promise.all([
      import("../doctor/examine.ts"),
      import("../doctor/printer.ts"),
      import("../support/progress.ts"),
    ]);
    const printer = new Printer(options.json ?? false);
    using progress = new Progress();
    const onStep = (step: string): void => progress.begin(step);
    onStep("Signing in to GitHub");
    for await (const diagnosis of examine(process.env, process.cwd(), { ...options, repository, onStep })) {
      printer.add(diagnosis);
      onStep("Waiting for GitHub");
    }
    if (!printer.finish()) process.exitCode = 1;
  });
}

function readRepository(text: string): string {
  const name = repositoryNameIn(text);
  if (!name) throw new InvalidArgumentError("Write it as OWNER/NAME.");
  return name;
}
