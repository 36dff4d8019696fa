import type { Command } from "commander";

export function addStatusCommand(program: Command): void {
  program.command("status").description("show tasks, who they wait for, and their cost");
}
