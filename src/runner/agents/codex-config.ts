import { join } from "node:path";
import { LIST_PRICES, rateOf } from "../../ticket/prices.ts";
import type { AgentCall } from "../../ticket/ticket.ts";
import { VENDORS } from "../../ticket/vendors.ts";
import { runProcess } from "../support/process.ts";
import { type AgentPlace, MAX_ANSWER_BYTES } from "./adapter.ts";

export const READ_TOOLS_TOKEN = "SLICEWISE_READ_TOOLS_TOKEN";

const FEATURES_OFF = [
  "apps",
  "browser_use",
  "computer_use",
  "daemon_auto_start",
  "enable_request_compression",
  "goals",
  "hooks",
  "image_generation",
  "plugins",
  "shell_snapshot",
  "skill_mcp_dependency_install",
  "sleep_tool",
  "tool_suggest",
  "unbounded_connection_retries",
  "view_image",
];

/** Codex's own default is low even for the large model, and a high effort would take its reviews to their cap. */
const EFFORTS = { small: "low", medium: "medium", large: "medium" } as const;

const HOW_TO_READ =
  "You have no shell, and your working directory is empty. Read the repository with the tools list_files, read_file and search of the MCP server named repository.";

/** The text of config.toml. With `readToolsUrl` Codex has those tools, and no shell. */
export async function codexConfig(
  call: AgentCall,
  place: AgentPlace,
  readToolsUrl: string | null,
): Promise<string> {
  const skills = readToolsUrl ? [] : await skillsIn(place);
  const settings = {
    approval_policy: "never",
    // Codex's sandbox for writing would cut commands off from the job's services, and ours already surrounds
    // it.
    sandbox_mode: readToolsUrl ? "read-only" : "danger-full-access",
    // A login shell resets PATH, and loses the job's toolchains.
    allow_login_shell: false,
    check_for_update_on_startup: false,
    web_search: "disabled",
    "analytics.enabled": false,
    "agents.enabled": false,
    ...effortOf(call),
    // Left to itself, Codex asks for the dearer priority tier for some models, which a project may bar.
    service_tier: "default",
    ...Object.fromEntries(FEATURES_OFF.map((feature) => [`features.${feature}`, false])),

    // These settings keep the workspace's settings, hooks, MCP servers, skills and AGENTS.md files from
    // loading.
    [`projects.${JSON.stringify(place.workspace)}.trust_level`]: "untrusted",
    project_doc_max_bytes: 0,
    "skills.include_instructions": false,
    "skills.bundled.enabled": false,

    model_provider: "slicewise",
    "model_providers.slicewise.name": "Slicewise",
    "model_providers.slicewise.base_url": place.env[VENDORS.openai.urlVariable],
    "model_providers.slicewise.env_key": VENDORS.openai.keys[0].variable,
    "model_providers.slicewise.wire_api": "responses",
    // The proxy retries all but a stream that is cut half-way. Codex spends these on a wrong key too.
    "model_providers.slicewise.request_max_retries": 0,
    "model_providers.slicewise.stream_max_retries": 4,

    ...(readToolsUrl && {
      "features.shell_tool": false,
      developer_instructions: HOW_TO_READ,
      "mcp_servers.repository.url": readToolsUrl,
      "mcp_servers.repository.bearer_token_env_var": READ_TOOLS_TOKEN,
      "mcp_servers.repository.required": true,
    }),
  };
  // JSON's strings, numbers and booleans are TOML's too.
  return [
    ...Object.entries(settings).map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`),
    ...skills.map((path) => `[[skills.config]]\npath = ${JSON.stringify(path)}\nenabled = false\n`),
  ].join("");
}

/** A model that is not listed may take no effort at all, so it gets only one that the config sets. */
function effortOf({ effort, model, tier }: AgentCall): { model_reasoning_effort?: string } {
  if (effort === null && model !== null && !rateOf(model, LIST_PRICES)) return {};
  return { model_reasoning_effort: effort ?? EFFORTS[tier] };
}

/** Codex loads a workspace's skill when the prompt holds `$name`, and has no switch for all of them at once. */
async function skillsIn({ workspace, env, signal, confine }: AgentPlace): Promise<string[]> {
  const { stdout } = await runProcess("find", ["-L", ".agents", ".codex", "-name", "SKILL.md", "-print0"], {
    cwd: workspace,
    env,
    signal,
    maxStdout: MAX_ANSWER_BYTES,
    wrapper: confine({}),
  });
  return stdout
    .toString()
    .split("\0")
    .slice(0, -1)
    .map((path) => join(workspace, path));
}
