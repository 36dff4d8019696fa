import { z } from "zod";
import { ACTIONS } from "./actions.ts";
import { type Ecosystem, type Folder, type Guess, NOTHING, type Step, versionFile } from "./guess.ts";

const DEFAULT_NODE = "24";

const LOCKFILES = [
  ["pnpm", "pnpm-lock.yaml"],
  ["yarn", "yarn.lock"],
  ["bun", "bun.lock"],
  ["bun", "bun.lockb"],
  ["npm", "package-lock.json"],
  ["npm", "npm-shrinkwrap.json"],
] as const;

/** The first script that exists is taken from each list. The build leads, since the others may need its output. */
const CHECKS = [["build"], ["lint"], ["typecheck", "type-check", "check-types"]];
const TESTS = ["test:ci", "test", "test:unit"];

/** A script that never ends, rewrites the code, or is the one that `npm init` writes. */
const NO_CHECK = /--(watch|watchAll|fix|write)(?![\w-]|=false)|no test specified/;

const TEST_FILE = /[._](test|spec)\.[cm]?[jt]sx?$|(^|\/)tests?\/.*\.[cm]?[jt]s$/;
const TEST_RUNNERS = { vitest: "vitest run", jest: "jest", mocha: "mocha" };

// People put comments among the scripts, as lists.
const texts = z.record(z.string(), z.string().catch("")).catch({});
const manifestSchema = z.object({
  scripts: texts,
  dependencies: texts,
  devDependencies: texts,
  engines: texts,
  volta: texts,
  packageManager: z.string().catch(""),
  workspaces: z.unknown().optional(),
});
type Manifest = z.infer<typeof manifestSchema>;

interface Manager {
  readonly name: (typeof LOCKFILES)[number][0];
  /** The version that `packageManager` names. */
  readonly version: string | undefined;
  readonly lockfile: string | undefined;
}

export const node: Ecosystem = { markers: ["package.json"], guess };

function guess(project: Folder, root: Folder): Guess {
  const manifest = readManifest(project);
  if (!manifest) {
    const notes = [`${project.path}package.json is not valid JSON, so nothing was guessed from it.`];
    return { ...NOTHING, name: "Node.js", notes };
  }
  const manager = managerOf(project, manifest);
  const { steps, install } = installation(project, root, manager);
  const hasPackages =
    manager.lockfile !== undefined ||
    isWorkspace(project, manifest) ||
    Object.keys({ ...manifest.dependencies, ...manifest.devDependencies }).length > 0;

  const checks = CHECKS.flatMap((names) => scriptOf(manifest, manager, names) ?? []);
  const test = scriptOf(manifest, manager, TESTS) ?? testWithoutScript(project, manifest, manager);
  return {
    name: `Node.js with ${manager.name}`,
    steps: [nodeStep(project, root, manifest), ...steps],
    setup: hasPackages ? [install] : [],
    verify: test ? [...checks, test] : checks,
    leaves: hasPackages ? ["node_modules/"] : [],
    notes: test
      ? []
      : [`${project.path}package.json has no test script that runs once. Add your tests to \`verify\`.`],
    // A manifest with no tests is often there only for a formatter or git hooks.
    coversSubfolders: test !== undefined || isWorkspace(project, manifest),
  };
}

function readManifest(project: Folder): Manifest | undefined {
  try {
    return manifestSchema.parse(JSON.parse(project.read("package.json")));
  } catch {
    return undefined;
  }
}

function managerOf(project: Folder, { packageManager }: Manifest): Manager {
  const [, declared, version] = /^(\w+)@(\d+\.\d+\.\d+(?:-[\w.]+)?)/.exec(packageManager) ?? [];
  const present = LOCKFILES.filter(([, file]) => project.has(file));
  const name =
    LOCKFILES.find(([known]) => known === declared)?.[0] ??
    present[0]?.[0] ??
    (project.has("pnpm-workspace.yaml") ? "pnpm" : "npm");
  const lockfile = present.find(([owner]) => owner === name)?.[1];
  return { name, version: name === declared ? version : undefined, lockfile };
}

function nodeStep(project: Folder, root: Folder, { engines, volta }: Manifest): Step {
  const file =
    versionFile([project, root], [".nvmrc", ".node-version"], "node(js)?") ??
    (volta.node || engines.node ? `${project.path}package.json` : undefined);
  const version: Step["with"] = file ? { "node-version-file": file } : { "node-version": DEFAULT_NODE };
  return { name: "Set up Node.js", uses: ACTIONS.node, with: { ...version, "package-manager-cache": false } };
}

/** If the project has no lockfile, the install writes none: an agent would take it for a part of the repository. */
function installation(
  project: Folder,
  root: Folder,
  { name, version, lockfile }: Manager,
): { steps: Step[]; install: string } {
  const locked = lockfile === undefined ? "" : project.read(lockfile);
  // npm installs the package manager, since Node.js 25 dropped Corepack.
  const global = (spec: string): Step[] => [{ name: `Set up ${name}`, run: `npm install --global ${spec}` }];
  switch (name) {
    case "npm":
      return { steps: [], install: lockfile ? "npm ci" : "npm install --no-package-lock" };
    case "pnpm": {
      const format = /^lockfileVersion: ['"]?(\d+)/m.exec(locked)?.[1] ?? "";
      return {
        steps: global(`pnpm@${version ?? { 5: "7", 6: "8" }[format] ?? "10"}`),
        install: `pnpm install ${lockfile ? "--frozen-lockfile" : "--no-lockfile"}`,
      };
    }
    case "yarn": {
      const format = /^__metadata:\s+version: (\d+)/m.exec(locked)?.[1];
      const release = version ?? (format ? (Number(format) < 7 ? "3" : "4") : "1");
      if (/^1(\.|$)/.test(release)) {
        const install = `yarn install ${lockfile ? "--frozen-lockfile" : "--no-lockfile"}`;
        return { steps: global(`yarn@${release}`), install };
      }
      const install = `yarn install ${lockfile ? "--immutable" : "--no-immutable"}`;
      return { steps: global(`@yarnpkg/cli-dist@${release}`), install };
    }
    case "bun": {
      const file = versionFile([project, root], [".bun-version"], "bun");
      const chosen: Step["with"] =
        file && !version ? { "bun-version-file": file } : { "bun-version": version ?? "latest" };
      return {
        steps: [{ name: "Set up Bun", uses: ACTIONS.bun, with: { ...chosen, "no-cache": true } }],
        install: `bun install ${lockfile ? "--frozen-lockfile" : "--no-save"}`,
      };
    }
  }
}

function scriptOf({ scripts }: Manifest, manager: Manager, names: readonly string[]): string | undefined {
  const name = names.find((candidate) => scripts[candidate] && !NO_CHECK.test(scripts[candidate]));
  if (name === undefined) return undefined;
  // `bun test` is Bun's own runner, whatever the script says.
  return name === "test" && manager.name !== "bun" ? `${manager.name} test` : `${manager.name} run ${name}`;
}

function testWithoutScript(project: Folder, manifest: Manifest, { name }: Manager): string | undefined {
  const testFiles = project.files.filter((path) => TEST_FILE.test(path));
  // Some runners pass when they find no test.
  if (testFiles.length === 0) return undefined;

  const packages = { ...manifest.dependencies, ...manifest.devDependencies };
  const runner = Object.entries(TEST_RUNNERS).find(([dependency]) => dependency in packages)?.[1];
  if (runner) return `${{ npm: "npx", pnpm: "pnpm exec", yarn: "yarn", bun: "bunx" }[name]} ${runner}`;
  if (name === "pnpm" && isWorkspace(project, manifest)) return "pnpm --recursive test";
  if (name === "npm" && isWorkspace(project, manifest)) return "npm test --workspaces --if-present";
  if (name === "bun") return "bun test";
  return testFiles.slice(0, 20).some((path) => project.read(path).includes("node:test"))
    ? "node --test"
    : undefined;
}

function isWorkspace(project: Folder, { workspaces }: Manifest): boolean {
  return workspaces !== undefined || /^packages:/m.test(project.read("pnpm-workspace.yaml"));
}
