import { isRestricted } from "../../core/config/network.ts";
import type { Config } from "../../core/config/schema.ts";
import { servicesOf } from "../../core/config/services.ts";
import type { RepositoryGuess } from "../detect/repository.ts";
import type { SignIn } from "../site/site.ts";
import { agentsOf } from "../support/model-keys.ts";
import { oneLine, printable } from "../support/terminal.ts";

const RESTRICTED =
  "Jobs are isolated. The commands run once with every host let through, and then reach only the hosts that they\n" +
  "used, and network.allow.";
const OPEN = "Assume that they can reach the network, and read and change any file that you can.";

/** What a person must know before a real agent runs on their machine. It names variables, never values. */
export function whatItCanReach(
  config: Config,
  { secrets, variables }: SignIn,
  sources: RepositoryGuess["sources"] = {},
): string {
  const agents = agentsOf(config).map((agent) => (typeof agent === "string" ? agent : agent.command));
  const passed = Object.keys({ ...secrets, ...variables });
  const serving = servicesOf(config).flatMap(({ run, health }) =>
    run === undefined ? [] : [run, ...(typeof health === "object" ? [health.command] : [])],
  );
  const commands = [...config.setup, ...serving, ...config.verify].map((command) => {
    const source = Object.hasOwn(sources, command) ? sources[command] : undefined;
    return command.trimEnd() + (source ? `\n  from ${oneLine(`${source.workflow}, job ${source.job}`)}` : "");
  });
  const { taskUsd, taskRuns } = config.limits;
  return printable(
    [
      `  Agent      ${[...new Set(agents)].join("; ")}`,
      `  Commands   ${commands.join("\n").replaceAll("\n", `\n${" ".repeat(13)}`)}`,
      `  Variables  ${["PATH", ...passed].join(", ")}`,
      "",
      "The agent, those commands and the code that the agent writes run on this machine, in a throwaway clone.",
      isRestricted(config) ? RESTRICTED : OPEN,
      "Of your variables, the jobs get only those above.",
      `This may cost money. Slicewise stops to ask at $${taskUsd} of reported cost, or at ${taskRuns} runs.`,
    ].join("\n"),
  );
}
