import { mkdtemp, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { commandEnvironment, signInEnvironment } from "../environment.ts";
import { runProcess } from "../process.ts";
import { excerpt } from "../text.ts";
import type { Work } from "../workspace.ts";
import { type AgentAdapter, outage } from "./adapter.ts";
import { claudeAgent } from "./claude.ts";

/** Flags and tool names change between releases, so this is the version that the tests run. */
export const CLAUDE_VERSION = "2.1.358";

/** Never takes a `claude` from PATH: it could be any version, or a person's own. */
export async function prepareClaude({ job, ticket, scratchDir, signal }: Work): Promise<AgentAdapter> {
  if (!signInEnvironment(job, ticket.env).ANTHROPIC_API_KEY) {
    return unavailable(
      "There is no model key. Add the secret ANTHROPIC_API_KEY under the repository's Settings > Secrets and variables > Actions.",
    );
  }
  if (job.claudePath) return claudeAgent(resolve(job.checkoutDir, job.claudePath));

  job.log(`Installing Claude Code ${CLAUDE_VERSION}.`);
  const dir = await mkdtemp(join(scratchDir, "claude-"));
  const release = `@anthropic-ai/claude-code@${CLAUDE_VERSION}`;
  // Its install script puts the binary in place, and newer npm wants such scripts named.
  await writeFile(join(dir, "package.json"), JSON.stringify({ allowScripts: { [release]: true } }));
  const install = await runProcess("npm", ["install", "--prefix", dir, "--no-audit", "--no-fund", release], {
    cwd: dir,
    env: commandEnvironment(job, ["NPM_CONFIG_REGISTRY", "npm_config_registry"], dir),
    signal,
  });
  if (install.exitCode === 0) return claudeAgent(join(dir, "node_modules", ".bin", "claude"));
  return unavailable(
    `Claude Code ${CLAUDE_VERSION} could not be installed. Check that the runner has npm and can reach its registry, or set the repository variable SLICEWISE_CLAUDE_PATH to an installed copy.\n${excerpt(install.output)}`,
  );
}

function unavailable(reason: string): AgentAdapter {
  return (call) => Promise.resolve(outage(call, reason));
}
