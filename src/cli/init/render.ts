import { posix } from "node:path";
import { Document, stringify, visit } from "yaml";
import { CONFIG_PATH, SCHEMA_PATH } from "../installation.ts";
import type { Step } from "./guess/guess.ts";
import type { RepositoryGuess } from "./guess/repository.ts";

const TOOLCHAIN_PLACE = /^( *)# ---- Your toolchain steps go here.*\n(?:\1#.*\n)*?(?=\1# ---- End)/gm;

/** The template, with the steps in the marked place of each job. With none, its example stays. */
export function renderWorkflow(template: string, steps: readonly Step[]): string {
  if (steps.length === 0) return template;
  const document = new Document(steps, { aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_key, node) {
      const [action, release] = String(node.value).split(" # ");
      if (release) Object.assign(node, { value: action, comment: ` ${release}` });
    },
  });
  const text = `# ---- Your toolchain steps, the same in both jobs.\n${document.toString({ lineWidth: 0 })}`;
  return template.replace(TOOLCHAIN_PLACE, (_place, indent: string) => text.replace(/^(?=.)/gm, indent));
}

/** The settings that are not guessed appear as comments, with their defaults. */
export function renderConfig({ setup, verify }: Pick<RepositoryGuess, "setup" | "verify">): string {
  const yaml = (value: object): string => stringify(value, { lineWidth: 0 }).trimEnd();
  return `# yaml-language-server: $schema=${posix.relative(posix.dirname(CONFIG_PATH), SCHEMA_PATH)}
# Slicewise reads this file from the default branch. After an edit: slicewise config check ${CONFIG_PATH}

# Prepares a fresh workspace. Each command has a new shell, and can write only there and under HOME.
# Whatever needs sudo or installs a program globally is a step in workflows/slicewise.yml.
${yaml({ setup })}

# All of these must exit 0 on every slice. No task starts without one.
${yaml({ verify })}

# This file takes the place of your organization's, if it has one. To build on that instead:
# _extends: .github

# The rest is optional, and shown with its defaults.

# env: [] # names of the workflow's variables that the commands may see
# agent: claude # or codex, or { command: node my-agent.mjs }
# research: standard # or quick, or deep
# landing: task-branch # or trunk: each slice lands by itself
# merge: auto # or manual: a person presses every merge button
# protected: [] # more paths that agents may never write
# generated: [] # paths to leave out of reviews and size limits

# gate: # the lowest severity that holds a merge
#   slices: MINOR # on Slicewise's own pull requests
#   others: IMPORTANT

# review:
#   rounds: 3 # of fixes, before a person is asked
#   reviewers: 3 # or 1
#   auto: false # true reviews every pull request by someone with write access

# limits:
#   parallel: 3
#   sliceLines: 400
#   taskUsd: 25
#   dailyUsd: 50
#   taskRuns: 100
#   dailyRuns: 300
`;
}
