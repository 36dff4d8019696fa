/** CI's set-up actions as steps of the workflow: our own pins, with only the inputs that choose a version. */

import { ACTIONS } from "../guess/actions.ts";
import type { Folder, Step } from "../guess/guess.ts";
import { isKnown, type Variables } from "./expressions.ts";
import type { CiStep } from "./jobs.ts";

export const RUST = "Set up Rust";

/** With no toolchain named, the action takes that of rust-toolchain.toml, or else stable. */
const USUAL_RUST: Step = { name: RUST, uses: ACTIONS.rustFromFile, with: { cache: false, rustflags: "" } };

/**
 * A plain input is a version, a range, a list of names or a path in the repository, and never an address or
 * an expression.
 */
const PLAIN_INPUT = /^(?!\/|.*(\.\.|\/\/))[\w .,:*^~<>=|@+/\n-]{1,300}$/s;

/** Some actions install and run any package or repository that is named in place of a version or a tool. */
const FOREIGN_CODE = /(?<!^lts)\/|\b(npm|git|github|file):/;

interface Toolchain {
  /** The tool's name, which must match the one in the guessed step for the same tool. */
  readonly tool: string;
  readonly uses: string;
  /** These actions do the same work, besides the one in `uses`. */
  readonly also?: RegExp;
  readonly inputs: readonly string[];
  readonly fixed?: Step["with"];
}

const versioned = (name: string): string[] => [`${name}-version`, `${name}-version-file`];

const TOOLCHAINS: readonly Toolchain[] = [
  {
    tool: "Node.js",
    uses: ACTIONS.node,
    also: /\/setup-node$/,
    inputs: versioned("node"),
    fixed: { "package-manager-cache": false },
  },
  { tool: "pnpm", uses: ACTIONS.pnpm, inputs: ["version", "package_json_file"] },
  { tool: "Bun", uses: ACTIONS.bun, inputs: versioned("bun"), fixed: { "no-cache": true } },
  { tool: "Deno", uses: ACTIONS.deno, inputs: versioned("deno") },
  {
    tool: "Python",
    uses: ACTIONS.python,
    also: /\/setup-python$/,
    inputs: [...versioned("python"), "allow-prereleases"],
  },
  {
    tool: "uv",
    uses: ACTIONS.uv,
    also: /\/setup-(cached-)?uv$/,
    inputs: ["version", "version-file", "python-version"],
    fixed: { "enable-cache": false },
  },
  { tool: "PDM", uses: ACTIONS.pdm, inputs: ["version", "python-version"] },
  {
    tool: "Go",
    uses: ACTIONS.go,
    also: /\/setup-go(-faster)?$/,
    inputs: versioned("go"),
    fixed: { cache: false },
  },
  {
    tool: "golangci-lint",
    uses: ACTIONS.golangci,
    also: /action-golangci-lint$/,
    inputs: ["version"],
    fixed: { "install-only": true, "skip-cache": true },
  },
  { tool: "Java", uses: ACTIONS.java, also: /\/setup-java$/, inputs: [...versioned("java"), "distribution"] },
  {
    tool: "Gradle",
    uses: ACTIONS.gradle,
    also: /gradle-(build|command)-action$/,
    inputs: ["gradle-version"],
    fixed: { "cache-disabled": true },
  },
  { tool: ".NET", uses: ACTIONS.dotnet, inputs: ["dotnet-version", "global-json-file"] },
  {
    tool: "Ruby",
    uses: ACTIONS.ruby,
    also: /\/setup-ruby(-pkgs)?$/,
    inputs: ["ruby-version", "bundler", "rubygems"],
  },
  {
    tool: "PHP",
    uses: ACTIONS.php,
    inputs: [...versioned("php"), "extensions", "tools", "coverage", "ini-values"],
  },
  {
    tool: "Erlang",
    uses: ACTIONS.beam,
    inputs: [
      "otp-version",
      "elixir-version",
      "gleam-version",
      "rebar3-version",
      "version-file",
      "version-type",
    ],
  },
  { tool: "just", uses: ACTIONS.just, inputs: ["just-version"] },
  { tool: "Task", uses: ACTIONS.task, also: /\/setup-task$/, inputs: ["version"] },
  { tool: "protoc", uses: ACTIONS.protoc, inputs: ["version"] },
];

/** Returns null if the action sets up no known toolchain, and no steps if the guessed step serves better. */
export function toolchainSteps(step: CiStep, root: Folder): Step[] | null {
  const { action, ref, with: given } = step;
  if (/rust-toolchain$|^actions-rs\/toolchain$|\/setup-rust(-action)?$/.test(action)) {
    const named = action.startsWith("dtolnay/") && /^(nightly|beta|1\.\d+)/.test(ref) ? ref : undefined;
    return [
      rustStep(
        given.toolchain ?? given["rust-version"] ?? named,
        given.components ?? "",
        given.targets ?? given.target ?? "",
        root,
      ),
    ];
  }
  if (/^taiki-e\/(cache-cargo-)?install-action$|^dtolnay\/install$/.test(action)) {
    const { tool } = plain({ tool: given.tool ?? (/^v\d|^[\da-f]{40}$/.test(ref) ? "" : ref) }, ["tool"]);
    return tool ? [{ name: `Set up ${tool.replace(/\s+/g, " ")}`, uses: ACTIONS.tools, with: { tool } }] : [];
  }
  const known = TOOLCHAINS.find(({ uses, also }) => uses.startsWith(`${action}@`) || also?.test(action));
  if (!known) return null;

  const inputs = plain(given, known.inputs);
  const [version = "", file = ""] = known.inputs;
  if (file.endsWith("-version-file") && !root.has(inputs[file]?.replace(/^\.\//, "") ?? ""))
    delete inputs[file];
  const isLanguage = /^(node|python|go|java|dotnet|ruby|php)-version$/.test(version);
  if (isLanguage && !inputs[version] && !inputs[file]) return [];
  if (known.tool === ".NET" && root.has("global.json")) inputs["global-json-file"] ??= "global.json";
  if (known.tool === "Java")
    inputs.distribution = inputs.distribution?.replace(/^adopt.*/, "temurin") ?? "temurin";
  // The pinned action installs only golangci-lint 2, which cannot read the settings of version 1.
  if (known.tool === "golangci-lint" && isOldGolangci(step)) return [];
  const all = { ...inputs, ...known.fixed };
  return [
    { name: `Set up ${known.tool}`, uses: known.uses, ...(Object.keys(all).length > 0 && { with: all }) },
  ];
}

export function isOldGolangci({ ref, with: { version = "" } }: CiStep): boolean {
  return version.startsWith("v1") || /^v[1-6](\.|$)/.test(ref);
}

/** Installed toolchains are read-only to commands, so what `rustup` would add to one must be in the step. */
export function rustupStep(words: readonly string[], root: Folder): Step | null {
  const line = words.join(" ");
  const operands = words
    .slice(3)
    .filter((word) => !word.startsWith("-"))
    .join(",");
  if (line.startsWith("rustup component add ")) return rustStep(undefined, operands, "", root);
  if (line.startsWith("rustup target add ")) return rustStep(undefined, "", operands, root);
  if (words[0] !== "rustup") return null;
  const toolchain = words.find((word) => /^(stable|beta|nightly|1\.\d+)/.test(word));
  return rustStep(toolchain, / (?:-c|--component)[ =](\S+)/.exec(line)?.[1] ?? "", "", root);
}

/** Merges several steps for Rust into one. The first step that names a toolchain decides which is used. */
export function mergeRust(steps: readonly Step[]): Step {
  return withLists(steps.find((step) => step.with?.toolchain) ?? USUAL_RUST, steps);
}

/**
 * Adds to a set-up step every component, extension and tool that any step in `all` asks for. Where they name
 * different versions, the given step's version wins.
 */
export function withLists(step: Step, all: readonly Step[]): Step {
  const lists = ["components", "target", "extensions", "tools"].flatMap((input) => {
    const names = [step, ...all]
      .flatMap((one) => String(one.with?.[input] ?? "").split(/[\s,]+/))
      .filter(Boolean);
    const bare = (name: string): string => name.replace(/(?<=.):.*/, "");
    const distinct = names.filter(
      (name, index) => names.findIndex((other) => bare(other) === bare(name)) === index,
    );
    return distinct.length > 0 ? [[input, distinct.join(", ")] as const] : [];
  });
  return lists.length > 0 ? { ...step, with: { ...step.with, ...Object.fromEntries(lists) } } : step;
}

/** JDKs and .NET SDKs stand side by side for a build to choose from, and the last is the default. */
export function withVersionsOf(job: readonly Step[], step: Step): Step {
  const input = ["java-version", "dotnet-version"].find((name) => step.with?.[name]);
  if (!input) return step;
  const versions = job.flatMap((one) => String(one.with?.[input] ?? "").split("\n")).filter(Boolean);
  const distinct = versions.filter((version, index) => versions.lastIndexOf(version) === index);
  return { ...step, with: { ...step.with, [input]: distinct.join("\n") } };
}

function rustStep(toolchain: string | undefined, components: string, target: string, root: Folder): Step {
  // A rust-toolchain file outranks the default that CI's step sets.
  const isPinned = root.has("rust-toolchain.toml") || root.has("rust-toolchain");
  const named = isPinned && !toolchain?.startsWith("nightly") ? "" : (toolchain ?? "");
  const inputs = plain({ toolchain: named, components, target }, ["toolchain", "components", "target"]);
  return { ...USUAL_RUST, with: { ...inputs, ...USUAL_RUST.with } };
}

export function plain(given: Variables, names: readonly string[]): Record<string, string> {
  return Object.fromEntries(
    names.flatMap((name) => {
      const written = given[name]?.trim() ?? "";
      const value = /file|path|glob/.test(name)
        ? written
        : written
            .split(",")
            .filter((entry) => !FOREIGN_CODE.test(entry))
            .join(",");
      return PLAIN_INPUT.test(value) && isKnown(value) ? [[name, value]] : [];
    }),
  );
}
