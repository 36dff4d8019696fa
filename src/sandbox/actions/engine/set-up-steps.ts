import type { Step } from "./workflow-file.ts";

const ACTIONS = [
  /^[\w-]+\/setup-[\w-]+@./,
  /^(pnpm\/action-setup|dtolnay\/rust-toolchain|gradle\/actions\/setup-gradle|taiki-e\/install-action)@./,
  /^(actions\/cache(\/restore)?|Swatinem\/rust-cache)@./,
];

const COMMANDS = [
  /^(sudo|apt|apt-get|brew|rustup|corepack enable|gem install)\b/,
  /^npm (i|install) (.* )?(-g|--global)\b/,
  /^(python3? -m )?pip[3x]? install\b/,
  /^npx .*playwright\S* install\b/,
];

/** Whether the step installs programs or restores a cache. A hosted runner is discarded, but this machine is not. */
export function setsUpMachine({ uses, run = "", with: inputs }: Step): boolean {
  if (uses === undefined) {
    return run.split(/[\n;&|]/).some((command) => COMMANDS.some((pattern) => pattern.test(command.trim())));
  }
  // golangci-lint's action also runs the linter, unless it is told only to install.
  if (uses.startsWith("golangci/golangci-lint-action@")) return inputs["install-only"] === "true";
  return ACTIONS.some((pattern) => pattern.test(uses));
}
