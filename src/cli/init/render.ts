import { posix } from "node:path";
import { Document, isScalar, isSeq, stringify, visit } from "yaml";
import type { Settings } from "../../core/config/schema.ts";
import { UNCHECKED } from "../../core/config/services.ts";
import { AGENT_NAMES, DEFAULT_AGENT } from "../../ticket/agents.ts";
import { SERVICE_NAME } from "../../ticket/services.ts";
import type { Step } from "../detect/guess/guess.ts";
import type { RepositoryGuess } from "../detect/repository.ts";
import { CONFIG_PATH, SCHEMA_PATH } from "../support/installation.ts";

const TOOLCHAIN_PLACE = /^( *)# ---- Your toolchain steps go here.*\n(?:\1#.*\n)*?(?=\1# ---- End)/gm;
const STEPS_KEY = /^ {4}steps:\n/gm;
/** The verify job has no variable of its own, so its `env` key is commented out. */
const ENV_OF_THE_ACTION = /^ {8}(?:# )?env:\n/gm;

/** The template, with the same steps, services and variables in each job. */
export function renderWorkflow(template: string, { steps, services, variables }: RepositoryGuess): string {
  const block = (key: string, value: object, indent: number): string =>
    yaml({ [key]: value })
      .replace(/^/gm, " ".repeat(indent))
      .concat("\n");
  let text = template;
  // The variables go first, since a service has an `env` of its own at the same depth.
  if (Object.keys(variables).length > 0)
    text = text.replace(ENV_OF_THE_ACTION, () => block("env", variables, 8));
  if (Object.keys(services).length > 0)
    text = text.replace(STEPS_KEY, (key) => block("services", services, 4) + key);
  return withSteps(text, steps);
}

/** With no step, the template's example stays. */
function withSteps(template: string, steps: readonly Step[]): string {
  if (steps.length === 0) return template;
  const text = `# ---- Your toolchain steps, the same in both jobs.\n${renderSteps(steps)}`;
  return template.replace(TOOLCHAIN_PLACE, (_place, indent: string) => text.replace(/^(?=.)/gm, indent));
}

export function renderSteps(steps: readonly Step[]): string {
  const document = new Document(steps, { aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_key, node) {
      const [action, release] = String(node.value).split(" # ");
      if (release) Object.assign(node, { value: action, comment: ` ${release}` });
    },
  });
  return document.toString({ lineWidth: 0 });
}

/** The settings that are not guessed appear as comments, with their defaults. */
export function renderConfig(guess: RepositoryGuess): string {
  const { checkout, caches, runMinutes, proofCommand } = guess;
  const env = Object.keys(guess.variables);
  const otherAgents = AGENT_NAMES.filter((name) => name !== DEFAULT_AGENT);
  const services = portsOf(guess.services);
  const settings = [
    proofSettings(proofCommand),
    Object.keys(checkout).length > 0 &&
      `# What a workspace holds besides the commit's own files.\n${yaml({ checkout })}`,
    env.length > 0 &&
      `# The commands see these variables, which workflows/slicewise.yml sets.\n${yaml({ env })}`,
    Object.keys(services).length > 0 &&
      `# workflows/slicewise.yml starts these. While one is down, a run is an outage, and not failing code.\n${yaml({ services })}`,
    caches.length > 0 &&
      `# Each workspace gets a copy of these download caches, as CI saved them.\n${yaml({ caches })}`,
    runMinutes && `# CI allows its checks this long.\n${yaml({ limits: { runMinutes } })}`,
  ].filter(Boolean);
  return `# yaml-language-server: $schema=${posix.relative(posix.dirname(CONFIG_PATH), SCHEMA_PATH)}
# Slicewise reads this file from the default branch. After an edit: slicewise config check ${CONFIG_PATH}

# Prepares a fresh workspace. Each command has a new shell, and can write only there and under HOME.
# Whatever needs sudo is a step in workflows/slicewise.yml.
${commandList("setup", guess)}

# All of these must exit 0 on every slice. No task starts without one.
${commandList("verify", guess)}

# A small change is built at once, and you accept only the result. With full, every task has a plan to accept.
process: auto

# Agents and commands reach only the hosts that setup and verify use on the base branch, which are learned.
network:
  mode: restricted # or open, which Docker needs, and so does a runner without bubblewrap
  allow: [] # more hosts, such as example.com
${settings.map((text) => `\n${text}\n`).join("")}
# This file takes the place of your organization's, if it has one. To build on that instead:
# _extends: .github

# The rest is optional, and shown with its defaults.

${env.length > 0 ? "" : "# env: [] # names of the workflow's variables that the commands may see\n"}# agent: ${DEFAULT_AGENT} # or ${otherAgents.join(", ")}, or { command: node my-agent.mjs }
${Object.keys(services).length > 0 ? "" : "# services: {} # such as web: { port: 3000, run: npm start }, to prove pages and APIs against\n"}# research: auto # scouts if the planner asks; or always: quick, standard or deep
# landing: task-branch # or trunk: each slice lands by itself
# merge: auto # or manual: a person presses every merge button
# protected: [] # more paths that agents may never write
# sensitive: [] # more paths that need an accepted plan, besides manifests, lockfiles and build scripts
# generated: [] # paths to leave out of reviews and size limits

# gate: # the lowest severity that holds a merge
#   slices: MINOR # on Slicewise's own pull requests
#   others: IMPORTANT
#   uat: false # true holds every pull request until a writer comments /uat accept

# review:
#   rounds: 3 # of fixes, before a person is asked
#   reviewers: auto # by size and risk; or 1, or 3
#   auto: false # true reviews every pull request by someone with write access

# ${runMinutes ? "More keys for limits, above" : "limits"}:
#   parallel: 6
#   sliceLines: 400
#   taskUsd: 25
#   dailyUsd: 50
#   taskRuns: 100
#   dailyRuns: 300
`;
}

/** The config's `services` for the workflow's containers. Only a first port is checked, since others may be unused. */
export function portsOf(containers: RepositoryGuess["services"]): NonNullable<Settings["services"]> {
  const entries = Object.entries(containers).flatMap(([name, { ports }]) =>
    ports.map((pair, index) => {
      const port = Number.parseInt(pair, 10);
      return index === 0
        ? ([name, { port }] as const)
        : ([`${name}-${port}`, { port, health: UNCHECKED }] as const);
    }),
  );
  return Object.fromEntries(
    entries.filter(([name, { port }]) => SERVICE_NAME.test(name) && port > 0 && port < 2 ** 16),
  );
}

function proofSettings(test: RepositoryGuess["proofCommand"]): string {
  const lines = [
    "proof:",
    "  acceptanceTests: true # another agent writes tests for a plan's criteria, at two more runs a plan",
  ];
  if (test)
    lines.push(
      "  # `/sw proof` runs a pull request's changed tests with this, straight after setup.",
      yaml({ test }).replace(/^(?=.)/gm, "  "),
      "  # others: false # true holds every person's pull request to it",
    );
  return lines.join("\n");
}

/** Each run of commands from one job of CI is headed by that job's name. */
function commandList(key: "setup" | "verify", guess: RepositoryGuess): string {
  const document = new Document({ [key]: guess[key] });
  const sources = new Map(Object.entries(guess.sources));
  const origins = guess[key].map((command) => {
    const source = sources.get(command);
    // A name could otherwise end the comment, or speak to a tool that reads comments.
    const plain = (name: string): string => name.replace(/[^\w.-]/g, "_");
    return source
      ? ` From ${plain(posix.basename(source.workflow))}, job ${plain(source.job)}.`
      : " A guess.";
  });
  const list = document.get(key);
  for (const [index, item] of (isSeq(list) && sources.size > 0 ? list.items : []).entries()) {
    if (isScalar(item) && origins[index] !== origins[index - 1]) item.commentBefore = origins[index];
  }
  return document.toString({ lineWidth: 0 }).trimEnd();
}

function yaml(value: object): string {
  return stringify(value, { lineWidth: 0, aliasDuplicateObjects: false }).trimEnd();
}
