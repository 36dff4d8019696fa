import { z } from "zod";
import { ACTIONS } from "./actions.ts";
import { type Ecosystem, type Folder, type Guess, NOTHING, type Step, versionFile } from "./guess.ts";

const DEFAULT_PHP = "8.4";

/** A linter runs if its package is required and one of its config files exists. */
const LINTERS: readonly (readonly [dependency: RegExp, config: RegExp, command: string])[] = [
  [/^laravel\/pint$/, /^composer\.json$/, "pint --test"],
  [/\/php-cs-fixer$/, /^\.php-cs-fixer(\.dist)?\.php$/, "php-cs-fixer fix --dry-run --diff"],
  [/\/php_codesniffer$|coding-standards?$/, /^\.?phpcs\.xml(\.dist)?$/, "phpcs"],
  [/\/(phpstan|larastan)$/, /^phpstan(\.dist)?\.neon(\.dist)?$/, "phpstan analyse --no-progress"],
  [/^vimeo\/psalm$/, /^psalm\.xml(\.dist)?$/, "psalm --no-progress"],
];
const RUNNERS = {
  "pestphp/pest": "pest",
  "phpunit/phpunit": "phpunit",
  "symfony/phpunit-bridge": "simple-phpunit",
};

const texts = z.record(z.string(), z.string().catch("")).catch({});
const manifestSchema = z.object({
  require: texts,
  "require-dev": texts,
  scripts: z.record(z.string(), z.unknown()).catch({}),
  config: z.object({ "bin-dir": z.string().regex(/^\w[\w/-]*$/) }).catch({ "bin-dir": "vendor/bin" }),
});
type Manifest = z.infer<typeof manifestSchema>;

export const php: Ecosystem = { markers: ["composer.json"], guess };

function guess(project: Folder, root: Folder): Guess {
  const manifest = readManifest(project);
  if (!manifest) {
    const notes = [`${project.path}composer.json is not valid JSON, so nothing was guessed from it.`];
    return { ...NOTHING, name: "PHP", notes };
  }
  const packages = Object.keys({ ...manifest.require, ...manifest["require-dev"] });
  const program = (command: string): string => `${manifest.config["bin-dir"].replace(/\/$/, "")}/${command}`;
  const linters = LINTERS.filter(
    ([dependency, config]) =>
      packages.some((name) => dependency.test(name)) && project.files.some((path) => config.test(path)),
  ).map(([, , command]) => program(command));
  const runner = Object.entries(RUNNERS).find(([name]) => packages.includes(name))?.[1];
  const test = "test" in manifest.scripts ? "composer test" : runner && program(runner);
  return {
    name: "PHP",
    steps: [phpStep(project, root, manifest, packages)],
    setup: ["composer install --no-interaction --no-progress"],
    verify: [...linters, ...(test ? [test] : [])],
    leaves: ["vendor/", ...(project.has("composer.lock") ? [] : ["composer.lock"])],
    notes: test ? [] : [`${project.path}composer.json names no tests. Add yours to \`verify\`.`],
    coversSubfolders: test !== undefined,
  };
}

function readManifest(project: Folder): Manifest | undefined {
  try {
    return manifestSchema.parse(JSON.parse(project.read("composer.json")));
  } catch {
    return undefined;
  }
}

function phpStep(project: Folder, root: Folder, manifest: Manifest, packages: readonly string[]): Step {
  const file = versionFile([project, root], [".php-version"], "php");
  const version: Step["with"] = file
    ? { "php-version-file": file }
    : { "php-version": versionWithin(manifest.require.php ?? "") };
  const extensions = packages.flatMap((name) => /^ext-(\w+)$/.exec(name)?.[1] ?? []).join(", ");
  return {
    name: "Set up PHP",
    uses: ACTIONS.php,
    with: { ...version, coverage: "none", ...(extensions && { extensions }) },
  };
}

/** Returns the default version, or the last version that the range names if the default lies outside it. */
function versionWithin(range: string): string {
  const last = range.split("|").at(-1) ?? "";
  const [, operator, major, minor = "0", patch] = /(>=?|\^|~)? *(\d+)(?:\.(\d+))?(\.\d+)?/.exec(last) ?? [];
  if (!major) return DEFAULT_PHP;
  const named = `${major}.${minor}`;
  const allowsLaterMinors = operator === "^" || (operator === "~" && !patch);
  const isOpen = operator?.startsWith(">") || (allowsLaterMinors && DEFAULT_PHP.startsWith(major));
  return isOpen && !last.includes("<") && Number(named) <= Number(DEFAULT_PHP) ? DEFAULT_PHP : named;
}
