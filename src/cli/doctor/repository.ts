/** The checks of one repository. A repository that uses only the gates needs no config, workflow or Action. */

import { type Config, DEFAULT_CONFIG } from "../../core/config/schema.ts";
import { START_LABELS } from "../../core/model/labels.ts";
import { nullOn } from "../../github/client/failures.ts";
import { versionFor } from "../../ticket/ticket.ts";
import { actionVersion } from "../support/action-version.ts";
import { ACTION_PATH, FIRST_ACTION_PATH, METADATA_PATH, RUN_INIT } from "../support/installation.ts";
import type { App } from "./app.ts";
import { checkBlockers } from "./blockers.ts";
import { checkCi } from "./ci.ts";
import { judgeConfig, readConfig, wantsTasks } from "./config.ts";
import { checkGate } from "./gate.ts";
import { chosenSignIn, signInCommands } from "./model-sign-in.ts";
import { readBranch } from "./protection.ts";
import { reach } from "./reach.ts";
import type { Session } from "./sign-in.ts";
import { baseOf, readFile, type Target } from "./target.ts";
import { diagnose, type Diagnosis, fail, ok, skip, type Verdict, warn } from "./verdict.ts";
import { type PathOptions, tryWholePath } from "./whole-path.ts";
import { checkWorkflow, readJobs } from "./workflow.ts";
import { checkWorkspace } from "./workspace.ts";

export async function* examineRepository(
  session: Session,
  app: App,
  name: string,
  { run, ...options }: Omit<PathOptions, "canRun"> & { readonly run: boolean },
): AsyncGenerator<Diagnosis> {
  let reached: Target | undefined;
  yield* await diagnose(name, "installation", async () => {
    const { verdict, target } = await reach(session, app, name);
    reached = target;
    return verdict;
  });
  if (!reached) return;
  const target: Target = reached;

  let config = DEFAULT_CONFIG;
  let hasTasks = true;
  const needed = await diagnose(name, "config", async () => {
    const resolution = await readConfig(target);
    if (resolution.ok) config = resolution.config;
    hasTasks = run || (await wantsTasks(target, resolution));
    return judgeConfig(resolution, hasTasks);
  });
  yield* await diagnose(name, "gate", () => checkGate(target, target.repository.default_branch, config));
  yield* needed;
  if (baseOf(target, config) !== target.repository.default_branch) {
    yield* await diagnose(name, "base", () => checkBase(target, config));
  }
  if (!hasTasks) {
    yield {
      subject: name,
      check: "tasks",
      ...skip("Only the gates are set up. To have issues built, run `slicewise init`."),
    };
    return;
  }

  for (const [check, judge] of [
    ["workflow", checkWorkflow],
    ["action", checkAction],
  ] as const) {
    const diagnoses = await diagnose(name, check, () => judge(target, config));
    needed.push(...diagnoses);
    yield* diagnoses;
  }
  yield* await diagnose(name, "workspace", () => checkWorkspace(target, config));
  yield* await diagnose(name, "secret", () => remindOfKeys(target, config));
  yield* await diagnose(name, "issues", () => checkIssues(target));
  yield* await diagnose(name, "pulls", () => judgePulls(target));
  yield* await diagnose(name, "rules", () => checkBlockers(target, config));
  yield* await diagnose(name, "ci", () => checkCi(target, config));
  yield* await diagnose(name, "deploys", () => remindOfDeploys(target));
  if (!run) return;
  const canRun = needed.every(({ status }) => status !== "fail");
  yield* tryWholePath(session, name, target, config, { ...options, canRun });
}

async function checkBase(target: Target, config: Config): Promise<readonly Verdict[]> {
  const base = baseOf(target, config);
  if (await readBranch(target, base)) return checkGate(target, base, config);
  const fix = "Push that branch, or correct `base` in the config.";
  return [fail(`The config's \`base\` is ${base}, but there is no such branch, so no task can start.`, fix)];
}

async function checkAction(target: Target, config: Config): Promise<Verdict> {
  const missing = (path: string): Verdict =>
    fail(`${path} is not on the default branch.`, `${RUN_INIT} Check that git does not ignore it.`);
  const script = (await readFile(target, FIRST_ACTION_PATH)) ?? (await readFile(target, ACTION_PATH));
  if (!script) return missing(ACTION_PATH);
  if (!(await readFile(target, METADATA_PATH))) return missing(METADATA_PATH);
  const signIn = chosenSignIn(await readJobs(target), config);
  const { isUsable, summary, fix } = await actionVersion(script, versionFor(config), signIn);
  if (fix === null) return ok(summary);
  return (isUsable ? warn : fail)(summary, fix);
}

async function remindOfKeys(target: Target, config: Config): Promise<Verdict[]> {
  const commands = signInCommands(await readJobs(target), config).map(
    (command) => `${command} --repo ${target.repository.full_name}`,
  );
  const lead = "The App may not see secrets or variables. If the agents have no sign-in yet:";
  return commands.length > 0 ? [skip([lead, ...commands].join("\n"))] : [];
}

function remindOfDeploys({ repository }: Target): Verdict {
  return skip(
    `Slicewise's runs are listed on the head of ${repository.default_branch}, and one fails when a slice's test does. If a deploy waits for every workflow on that commit, have it wait for your CI alone.`,
  );
}

function judgePulls({ repository }: Target): Verdict {
  const page = `${repository.html_url}/settings`;
  if (!repository.has_pull_requests)
    return fail("Pull requests are off, and every slice is one.", `Turn them on at ${page}.`);
  return repository.pull_request_creation_policy === "all"
    ? ok("The App may open pull requests.")
    : warn(
        "Only collaborators may open pull requests, and GitHub may not count an App as one.",
        `If a task says that its pull request was refused, allow all users at ${page}.`,
      );
}

async function checkIssues({ octokit, at, repository }: Target): Promise<Verdict> {
  if (!repository.has_issues) {
    return fail(
      "Issues are off, and a task is an issue.",
      `Turn them on at ${repository.html_url}/settings.`,
    );
  }
  const [name] = START_LABELS;
  return (await nullOn([404], octokit.issues.getLabel({ ...at, name })))
    ? ok(`The label \`${name}\` starts a task.`)
    : warn(
        `There is no label \`${name}\` yet to start a task with.`,
        `gh label create ${name} --repo ${repository.full_name}`,
      );
}
