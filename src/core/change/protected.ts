import { AGENTS } from "../../ticket/agents.ts";
import type { Config } from "../config/schema.ts";
import { matchesAny } from "../model/path-patterns.ts";
import { foldPath } from "../model/paths.ts";

const AT_THE_ROOT = [".github/"];

/** Whoever writes these decides who reviews, what runs on a developer's machine, or what agents obey. */
const AT_ANY_DEPTH = new Set([
  "CODEOWNERS",
  ".gitmodules",
  ".githooks/",
  ".git-hooks/",
  ".husky/",
  ".pre-commit-config.yaml",
  "lefthook.yml",
  ".agents/",
  ...Object.values(AGENTS).map((agent) => `${agent.settingsFolder}/`),
  ".cursor/",
  ".gemini/",
  ".opencode/",
  ".cursorrules",
  ".mcp.json",
  "opencode.json",
  "AGENTS.md",
  "AGENTS.override.md",
  ...Object.values(AGENTS).flatMap((agent) => agent.instructionFiles),
  "GEMINI.md",
]);

const PROTECTED_NAMES = new Set(Array.from(AT_ANY_DEPTH, (name) => foldPath(name.replace("/", ""))));

/** The protected paths as patterns, for agents and people to read. */
export function protectedPaths(config: Pick<Config, "protected">): string[] {
  return [...AT_THE_ROOT, ...Array.from(AT_ANY_DEPTH, (name) => `**/${name}`), ...config.protected];
}

/** Whether a file, or a directory ending in `/`, is protected. Merely holding a protected file does not count. */
export function isProtected(path: string, config: Pick<Config, "protected">): boolean {
  const names = foldPath(path).split("/");
  return (
    names.some((name) => PROTECTED_NAMES.has(name)) || matchesAny(path, [...AT_THE_ROOT, ...config.protected])
  );
}
