import type { Command } from "commander";

export function addInitCommand(program: Command): void {
  program.command("init").description("set a repository up for tasks");
}
