import { join, relative } from "node:path";
import type { Config } from "../../core/config/schema.ts";
import { GATE_CHECK } from "../../core/model/checks.ts";
import { START_LABELS } from "../../core/model/labels.ts";
import { conform } from "../../core/style/conform.ts";
import { styleOf } from "../../core/style/style.ts";
import { AGENTS, modelKeyOf } from "../../ticket/agents.ts";
import { type MethodName, METHODS } from "../../ticket/sign-ins.ts";
import { signInCommands, signInPatch } from "../doctor/model-sign-in.ts";
import type { Job } from "../doctor/workflow-file.ts";
import { ACTION_FOLDER } from "../support/installation.ts";
import { builtInAgentsOf } from "../support/model-keys.ts";
import {
  APP_ID_PLACEHOLDER,
  GATES_ARE_ADVISORY,
  IF_PINNING_IS_REFUSED,
  rulesetCommand,
} from "../support/ruleset.ts";
import { shellQuote } from "../support/shell-quote.ts";
import { hasUncommitted, ignoredHere, recentCommits } from "./checkout.ts";
import type { Installation } from "./install.ts";

export interface NextStep {
  readonly id: "commit" | "secret" | "ruleset" | "label" | "doctor";
  readonly title: string;
  /** The commands are for a shell in the folder that `init` was given. */
  readonly commands: readonly string[];
  readonly remark: string | null;
}

/** Returns null if all the installed files are committed. */
export async function commitStep(
  root: string,
  directory: string,
  installation: Installation,
  { commits }: Config,
): Promise<NextStep | null> {
  const { config, workflow, action, ignores, previous } = installation;
  const edited = ignores.filter(({ outcome }) => outcome !== "kept");
  const paths = [config.path, workflow.path, ACTION_FOLDER, ...edited.map(({ path }) => path)];
  if (!(await hasUncommitted(root, paths))) return null;

  const ignored = await ignoredHere(
    root,
    [config, workflow, ...action, ...edited].map(({ path }) => path),
  );
  const words = paths.map((path) => shellQuote(relative(directory, join(root, path)) || ".")).join(" ");
  const style = styleOf(await recentCommits(root), commits.style);
  const subject = conform(`${previous?.fix ? "Update" : "Set up"} Slicewise`, style, { type: "ci" });
  return {
    id: "commit",
    title: "Commit the files, and bring them to the default branch:",
    commands: [
      `git add ${ignored.length > 0 ? "--force " : ""}${words}`,
      // The command names the paths, so that nothing else that is staged comes along.
      `git commit ${commits.signOff ? "--signoff " : ""}-m "${subject}" ${words}`,
      "git push",
    ],
    remark: "If a branch rule refuses the push, as a required gate can, open a pull request instead.",
  };
}

/** With a `wanted` method, the step holds the workflow's patch. Returns null if there is nothing to do. */
export function signInStep(
  jobs: readonly Job[],
  config: Config,
  wanted: MethodName | undefined,
): NextStep | null {
  const commands = signInCommands(jobs, config, wanted);
  const patch = wanted && signInPatch(wanted, jobs);
  if (commands.length === 0 && !patch) return null;
  const keyed = builtInAgentsOf(config).filter((name) =>
    commands.includes(`gh secret set ${modelKeyOf(name)}`),
  );
  const hints = keyed.flatMap((name) => AGENTS[name].signInHint ?? []);
  if (!wanted && keyed.length > 0)
    hints.push("For a cloud, or to store no key, run this again with --sign-in, which --help explains.");
  if (patch)
    hints.push(
      patch,
      `Then have ${METHODS[wanted].title} trust this workflow, as docs/use/sign-in.md of Slicewise says.`,
    );
  return {
    id: "secret",
    title:
      keyed.length === commands.length && !patch
        ? "Give the agents a model key. gh asks for it:"
        : "Give the agents their sign-in. gh asks for each value:",
    commands,
    remark: hints.join("\n") || null,
  };
}

/** These steps are always listed, since `init` does not ask GitHub whether they are done. */
export function stepsOnGitHub(
  config: Config,
  appId: number | undefined,
  repository = "OWNER/REPO",
): NextStep[] {
  const fillIn =
    appId === undefined
      ? `\nPut your App ID in place of ${APP_ID_PLACEHOLDER}, or run this again with --app-id.`
      : "";
  return [
    {
      id: "ruleset",
      title: `Require "${GATE_CHECK}" from your App, unless you did that after \`slicewise doctor\`.\nAdmins can bypass it, so an outage never freezes the repository.${fillIn}`,
      commands: [rulesetCommand({ appId, base: config.base })],
      remark: `${IF_PINNING_IS_REFUSED}\n${GATES_ARE_ADVISORY}`,
    },
    {
      id: "label",
      title: "Create the label that starts a task when you add it to an issue:",
      commands: [`gh label create ${START_LABELS[0]}`],
      remark: null,
    },
    {
      id: "doctor",
      title:
        "Where the server runs, check the installation, and try the commands and models for a few cents:",
      commands: [`slicewise doctor ${repository} --run`],
      remark: null,
    },
  ];
}
