import type { Command } from "commander";
import { agentCommandOption } from "./agent-command.ts";
import { stopSignal } from "./stop-signal.ts";

export function addTryCommand(program: Command): void {
  program
    .command("try")
    .description("run a sample task from label to merge, on a local stand-in for GitHub")
    .addOption(agentCommandOption())
    .option("-y, --yes", "accept the plan and the result without asking")
    .action(
      async ({ agentCommand, yes = false }: { agentCommand?: string; yes?: boolean }, command: Command) => {
        if (!yes && !(process.stdin.isTTY && process.stdout.isTTY)) {
          const problem =
            "try asks you to accept the plan and the result, but there is no terminal. Add --yes.";
          command.error(problem, { exitCode: 2 });
        }
        const signal = stopSignal();
        const { playSample } = await import("./try/play.ts");
        await playSample({ agentCommand, acceptsAll: yes, signal }).catch((error: unknown) => {
          throw signal.aborted ? new Error("Interrupted. Nothing is kept.") : error;
        });
      },
    );
}
