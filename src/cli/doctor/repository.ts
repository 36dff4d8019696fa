/** The checks of one repository. One that only has the gates needs no config, workflow or Action. */

import { z } from "zod";
import { type Resolution, resolveConfig } from "../../core/config/resolve.ts";
import { DEFAULT_CONFIG } from "../../core/config/schema.ts";
import { START_LABELS } from "../../core/model/labels.ts";
import { nullOn } from "../../github/failures.ts";
import { actionVersion } from "../init/action-version.ts";
import { ACTION_PATH, CONFIG_PATH } from "../installation.ts";
import { type App, grantsSchema, missingEvents, missingPermissions } from "./app.ts";
import { checkBlockers } from "./blockers.ts";
import { checkCi } from "./ci.ts";
import { checkGate } from "./gate.ts";
import type { Session } from "./sign-in.ts";
import { readFile, repositorySchema, type Target } from "./target.ts";
import { tryCommands } from "./trial.ts";
import { type Diagnosis, diagnose, fail, ok, skip, type Verdict, warn } from "./verdict.ts";
import { checkWorkflow, RUN_INIT, WORKFLOW_PATH } from "./workflow.ts";

const installationSchema = grantsSchema.extend({
  id: z.int(),
  html_url: z.string(),
  suspended_at: z.string().nullish(),
});

export async function* examineRepository(
  session: Session,
  app: App,
  name: string,
  { run }: { readonly run: boolean },
): AsyncGenerator<Diagnosis> {
  let reached: Target | undefined;
  yield* await diagnose(name, "installation", async () => {
    const { verdict, target } = await reach(session, app, name);
    reached = target;
    return verdict;
  });
  if (!reached) return;
  const target: Target = reached;
  const { octokit, at } = target;
  yield* await diagnose(name, "gate", () => checkGate(target));

  let config = DEFAULT_CONFIG;
  let hasTasks = true;
  const needed = await diagnose(name, "config", async () => {
    const resolution = await resolveConfig(at, (file) => readFile(octokit, file));
    if (resolution.ok) config = resolution.config;
    hasTasks =
      run || config.verify.length > 0 || (await readFile(octokit, { ...at, path: WORKFLOW_PATH })) !== null;
    return judgeConfig(resolution, hasTasks);
  });
  yield* needed;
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
    const diagnoses = await diagnose(name, check, () => judge(target));
    needed.push(...diagnoses);
    yield* diagnoses;
  }
  yield* await diagnose(name, "issues", () => checkIssues(target));
  yield* await diagnose(name, "rules", () => checkBlockers(target, config));
  yield* await diagnose(name, "ci", () => checkCi(target, config));
  if (!run) return;
  yield* await diagnose(name, "run", () =>
    needed.some(({ status }) => status === "fail")
      ? skip("Not tried, since it needs the config, the workflow and the Action.")
      : tryCommands(session, target, config),
  );
}

async function reach(
  session: Session,
  app: App,
  name: string,
): Promise<{ verdict: Verdict; target?: Target }> {
  const [owner = "", repo = ""] = name.split("/");
  const at = { owner, repo };
  const reply = await nullOn([404], (await session.client()).apps.getRepoInstallation(at));
  if (!reply) {
    return {
      verdict: fail(
        "The App is not installed here, or there is no such repository.",
        `Install it at ${app.installUrl}.`,
      ),
    };
  }
  const installation = installationSchema.parse(reply.data);
  const page = installation.html_url;
  if (installation.suspended_at)
    return { verdict: fail("The installation is suspended.", `Unsuspend it at ${page}.`) };

  const octokit = await session.client(installation.id);
  const repository = repositorySchema.parse((await octokit.repos.get(at)).data);
  if (repository.archived)
    return {
      verdict: fail("The repository is archived.", `Unarchive it at ${repository.html_url}/settings.`),
    };
  const lacksOf = (grants: App | typeof installation): string[] => [
    ...missingPermissions(grants),
    ...missingEvents(grants),
  ];
  const unaccepted = lacksOf(installation).filter((grant) => !lacksOf(app).includes(grant));
  return {
    target: { octokit, app, installationId: installation.id, at, repository },
    verdict:
      unaccepted.length > 0
        ? fail(
            `The installation has not accepted ${unaccepted.join(", ")}.`,
            `Accept the App's request at ${page}.`,
          )
        : ok("The App is installed, with all that it asks for."),
  };
}

function judgeConfig(resolution: Resolution, hasTasks: boolean): Verdict {
  if (!resolution.ok) {
    const fix = "Correct it on the default branch. `slicewise config check FILE` checks it before you push.";
    return fail(resolution.problems.join("\n"), fix);
  }
  const { config, files } = resolution;
  if (hasTasks && config.verify.length === 0) {
    const fix = files[0] ? `Name your test command in ${files[0]}, as in \`verify: [npm test]\`.` : RUN_INIT;
    return fail(
      `${files[0] ? "`verify` is empty" : `There is no ${CONFIG_PATH}`}, so no task can start.`,
      fix,
    );
  }
  return ok(files.length > 0 ? `${files.join(" over ")} is valid.` : "There is none, so the defaults apply.");
}

async function checkAction({ octokit, at }: Target): Promise<Verdict> {
  const missing = (path: string): Verdict =>
    fail(`${path} is not on the default branch.`, `${RUN_INIT} Check that git does not ignore it.`);
  const definition = ACTION_PATH.replace(/[^/]+$/, "action.yml");
  const script = await readFile(octokit, { ...at, path: ACTION_PATH });
  if (!script) return missing(ACTION_PATH);
  if (!(await readFile(octokit, { ...at, path: definition }))) return missing(definition);
  const { isUsable, summary, fix } = await actionVersion(script);
  if (fix === null) return ok(summary);
  return (isUsable ? warn : fail)(summary, fix);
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
