/**
 * The built-in agents, as plain data for every layer. Their adapters are in runner/agents/agents.ts, and
 * test/runner/agent-table.test.ts holds the templates and the pinned test tools to this table.
 */

import type { AgentCall } from "./ticket.ts";
import { SUBSCRIPTION_TOKEN, type VendorName, VENDORS } from "./vendors.ts";

/** A vendor's CLI, which the Action installs from npm and signs in. */
export interface Agent {
  readonly title: string;
  readonly package: string;
  /** Flags and tool names change between releases, so this is the version that the tests run. */
  readonly version: string;
  readonly vendor: VendorName;
  /** The model for each tier that the config's `models` leaves open. */
  readonly models: Readonly<Record<AgentCall["tier"], string>>;
  /** The Action's input that names an installed copy. */
  readonly pathInput: string;
  /** The repository variable from which the workflow fills `pathInput`. */
  readonly pathVariable: string;
  /** No agent may write this folder in a repository, and no cache may copy it from the runner's home. */
  readonly settingsFolder: string;
  /** The CLI obeys these files in a repository, so no agent may write them. */
  readonly instructionFiles: readonly string[];
  /** Names, apart by white space, that the CLI refuses to write at any depth. A folder ends in `/`. */
  readonly refusedFiles?: string;
  /** `init` and `try` print this where they ask for the vendor's key. */
  readonly signInHint?: string;
}

/** Each key is the agent's name in the config, and the name of its package's program. */
const TABLE = {
  claude: {
    title: "Claude Code",
    package: "@anthropic-ai/claude-code",
    version: "2.1.358",
    vendor: "anthropic",
    models: { small: "haiku", medium: "sonnet", large: "opus" },
    pathInput: "claude-path",
    pathVariable: "SLICEWISE_CLAUDE_PATH",
    settingsFolder: ".claude",
    instructionFiles: ["CLAUDE.md", "CLAUDE.local.md"],
    refusedFiles: `.cargo/ .devcontainer/ .idea/ .mvn/ .vscode/ .yarn/ .bazelrc .bazelversion .devcontainer.json .envrc
      .npmrc .pnpmfile.cjs .yarnrc .yarnrc.yml bunfig.toml gradle-wrapper.properties pyrightconfig.json`,
    signInHint: `A key is recommended. Before you use a subscription's ${SUBSCRIPTION_TOKEN}, from \`claude setup-token\`, read\nAnthropic's terms: https://code.claude.com/docs/en/legal-and-compliance`,
  },
  codex: {
    title: "Codex",
    package: "@openai/codex",
    version: "0.177.3",
    vendor: "openai",
    models: { small: "gpt-6-luna", medium: "gpt-6.2-sol", large: "gpt-6.3-astra" },
    pathInput: "codex-path",
    pathVariable: "SLICEWISE_CODEX_PATH",
    settingsFolder: ".codex",
    instructionFiles: ["AGENTS.md", "AGENTS.override.md"],
  },
} satisfies Record<string, Agent>;

export type AgentName = keyof typeof TABLE;

export const AGENTS: Readonly<Record<AgentName, Agent>> = TABLE;
export const AGENT_NAMES = Object.keys(TABLE) as readonly AgentName[];
export const DEFAULT_AGENT: AgentName = "claude";

/** The secret that people are told to set for an agent. */
export function modelKeyOf(name: AgentName): string {
  return VENDORS[AGENTS[name].vendor].keys[0].variable;
}
