/** Splits a script that both checks and does harm into the commands that it chains. */

import type { Folder } from "../guess/guess.ts";
import { scriptsOf } from "./scripts.ts";
import { statementsOf } from "./shell.ts";

/** These launchers put the package's programs on PATH, as running its script would. */
const LAUNCHERS = new Map([
  ["npm", "npx"],
  ["npx", "npx"],
  ["pnpm", "pnpm exec"],
  ["yarn", "yarn"],
  ["bun", "bunx"],
]);
const NEEDS_NO_LAUNCHER = /^(\w+=|\.?\/|(npm|npx|pnpm|yarn|bun|node|bash|sh|git|echo|rm|cp|mkdir)\b)/;

/** Returns the script's commands as shell text, or null if the words run no such script. */
export function partsOf(words: readonly string[], directory: string, root: Folder): string | null {
  if (/^(make|just)$/.test(words[0] ?? "")) return targetsOf(words, directory, root);
  const launcher = LAUNCHERS.get(words[0] ?? "");
  const inner = words.findIndex((word) => /^(run-[sp]|npm-run-all2?)$/.test(word));
  const scripts = launcher ? scriptsOf(words.slice(Math.max(inner, 0)), directory, root) : [];
  if (scripts.length === 0 || scripts.some((script) => script.directory !== (directory || "."))) return null;
  const statements = statementsOf(scripts.map(({ body }) => body).join("\n"));
  if (!statements?.every(({ form }) => form === "command")) return null;
  return statements
    .map(({ text }) =>
      NEEDS_NO_LAUNCHER.test(text)
        ? text.replace(/^npm run/, `${words[0] === "npx" ? "npm" : words[0]} run`)
        : `${launcher} ${text}`,
    )
    .join("\n");
}

/** Targets come apart where several are named, or where one only gathers others. */
function targetsOf(words: readonly string[], directory: string, root: Folder): string | null {
  const [program, ...targets] = words;
  if (!targets.every((target) => /^\w[\w:.-]*$/.test(target))) return null;
  if (targets.length > 1) return targets.map((target) => `${program} ${target}`).join("\n");
  const body = scriptsOf(words, directory, root)[0]?.body.trim() ?? "";
  return body.split("\n").every((line) => /^(make|just) \w[\w:.-]*$/.test(line)) ? body : null;
}
