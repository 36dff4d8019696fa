import { readFileSync } from "node:fs";
import { Command } from "commander";
import { addBackupCommand } from "./commands/backup.ts";
import { addConfigCommand } from "./commands/config.ts";
import { addDoctorCommand } from "./commands/doctor.ts";
import { addFindingsCommand } from "./commands/findings.ts";
import { addInitCommand } from "./commands/init.ts";
import { addReportCommand } from "./commands/report.ts";
import { addSandboxCommand } from "./commands/sandbox.ts";
import { addServeCommand } from "./commands/serve.ts";
import { addStatusCommand } from "./commands/status.ts";
import { addTryCommand } from "./commands/try.ts";

const WHERE_TO_START = `
To see it work, with no account or key:
  slicewise try

To see what its gate would have held, with only a token:
  slicewise report OWNER/NAME

To put it on your repository:
  slicewise serve --poll   in an empty folder; it registers your App
  slicewise doctor         in the same folder, from another terminal
  slicewise init           in the repository, to have issues built`;

export function createProgram(): Command {
  const { version, description } = JSON.parse(
    readFileSync(new URL("../../package.json", import.meta.url), "utf8"),
  ) as { version: string; description: string };

  // Commands inherit these settings, so they come first.
  const program = new Command("slicewise")
    .description(description)
    .version(version)
    .showHelpAfterError("Add --help to see the usage.")
    .exitOverride();

  program.addHelpText("after", WHERE_TO_START);

  addServeCommand(program);
  addInitCommand(program);
  addDoctorCommand(program);
  addStatusCommand(program);
  addBackupCommand(program);
  addTryCommand(program);
  addReportCommand(program);
  addSandboxCommand(program);
  addConfigCommand(program);
  addFindingsCommand(program);
  return program;
}
