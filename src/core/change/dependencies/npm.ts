import { z } from "zod";
import { type Declared, tableOf } from "./declared.ts";

/** The scripts that npm, pnpm, Yarn or Bun run on an install. */
const ON_INSTALL = /^(?:(?:pre|post)?(?:install|prepare|dependencies)|prepublish|pnpm:devPreinstall)$/;
const RUNS_SCRIPTS = /\b(?:npm|pnpm|yarn|bun|run-[sp]|node --run)\b/;
/** A member of the workspace, under its own name, is the project's own code. */
const MEMBER = /^workspace:[\d*^~][^:/@]*$/;

const texts = tableOf(z.string());
const names = z.array(z.string()).default([]);

const manifest = z.object({
  dependencies: texts,
  devDependencies: texts,
  optionalDependencies: texts,
  peerDependencies: texts,
  overrides: tableOf(z.unknown()),
  resolutions: texts,
  scripts: tableOf(z.unknown()),
  trustedDependencies: names,
  pnpm: z
    .object({
      overrides: texts,
      patchedDependencies: texts,
      packageExtensions: tableOf(z.object({ dependencies: texts, optionalDependencies: texts })),
      onlyBuiltDependencies: names,
    })
    .prefault({}),
});

export function readPackageJson(text: string): Declared[] {
  const { overrides, resolutions, scripts, trustedDependencies, pnpm, ...tables } = manifest.parse(
    JSON.parse(text),
  );
  const extensions = Object.values(pnpm.packageExtensions).flatMap((extension) => Object.values(extension));
  return [
    ...[...Object.values(tables), ...extensions].flatMap((table) =>
      Object.entries(table)
        .filter(([, spec]) => !MEMBER.test(spec))
        .map(([name, spec]): Declared => ({ kind: "package", name, source: sourceOf(spec) })),
    ),
    ...[overrides, resolutions, pnpm.overrides, pnpm.patchedDependencies].flatMap((table) =>
      overridesIn(table),
    ),
    ...installScripts(scripts),
    // These packages are allowed to run install scripts of their own.
    ...[...trustedDependencies, ...pnpm.onlyBuiltDependencies].map(
      (name): Declared => ({ kind: "script", name, source: null }),
    ),
  ];
}

/** A range or a tag is the registry's. So is a catalog's entry, whose own file is named when it changes. */
function sourceOf(spec: string): string | null {
  return !spec.startsWith("catalog:") && /[:/\\]|^\.|\.(?:tgz|tar|tar\.gz)$/i.test(spec) ? spec : null;
}

/** npm nests overrides under the package that they apply to, whose own key is then a dot. */
function overridesIn(table: object, parent = ""): Declared[] {
  return Object.entries(table).flatMap(([key, value]: [string, unknown]): Declared[] => {
    if (typeof value === "object" && value !== null) return overridesIn(value, key);
    return [
      { kind: "override", name: key === "." ? parent : key, source: sourceOf(z.string().parse(value)) },
    ];
  });
}

/** The scripts that an install runs, and those that they call by name. */
function installScripts(scripts: Record<string, unknown>): Declared[] {
  const commands = new Map(
    Object.entries(scripts).filter((entry): entry is [string, string] => typeof entry[1] === "string"),
  );
  const run = new Set([...commands.keys()].filter((name) => ON_INSTALL.test(name)));
  for (const name of run) {
    const command = commands.get(name) ?? "";
    const words = RUNS_SCRIPTS.test(command) ? command.split(/[\s;&|()"']+/) : [];
    for (const word of words.filter((each) => commands.has(each)))
      for (const called of [`pre${word}`, word, `post${word}`]) if (commands.has(called)) run.add(called);
  }
  return [...run].map((name) => ({ kind: "script", name, source: commands.get(name) ?? null }));
}

const workspace = z.object({ workspaces: z.union([names, z.object({ packages: names })]) });

/** What the path of each workspace starts with. The patterns are untrusted, so none is compiled. */
export function workspacePrefixes(text: string): string[] {
  const { workspaces } = workspace.parse(JSON.parse(text));
  return (Array.isArray(workspaces) ? workspaces : workspaces.packages)
    .filter((pattern) => !pattern.startsWith("!"))
    .map((pattern) => `${pattern.replace(/^\.\/|\/$/g, "")}/`.split(/[*?[{(]/, 1)[0] ?? "");
}
