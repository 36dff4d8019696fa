#!/usr/bin/env node
import { readFileSync } from "node:fs";
import { Command, CommanderError } from "commander";
import { addBackupCommand } from "./backup.ts";
import { addConfigCommand } from "./config.ts";
import { addDoctorCommand } from "./doctor.ts";
import { addFindingsCommand } from "./findings.ts";
import { addInitCommand } from "./init.ts";
import { addSandboxCommand } from "./sandbox.ts";
import { addServeCommand } from "./serve.ts";
import { addStatusCommand } from "./status.ts";
import { addTryCommand } from "./try.ts";

const FAILED = 1;
const WRONG_USAGE = 2;

const { version, description } = JSON.parse(
  readFileSync(new URL("../../package.json", import.meta.url), "utf8"),
) as { version: string; description: string };

// Commands inherit these settings, so they come first.
const program = new Command("slicewise")
  .description(description)
  .version(version)
  .showHelpAfterError("Add --help to see the usage.")
  .exitOverride();

addServeCommand(program);
addInitCommand(program);
addDoctorCommand(program);
addStatusCommand(program);
addBackupCommand(program);
addTryCommand(program);
addSandboxCommand(program);
addConfigCommand(program);
addFindingsCommand(program);

// A reader such as `head` may leave before the output ends.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    // Commander has printed its message, or the help.
    process.exitCode = error.exitCode === 0 ? 0 : WRONG_USAGE;
  } else {
    console.error(error instanceof Error ? error.message : String(error));
    process.exitCode = FAILED;
  }
}
