import { join } from "node:path";
import { execa } from "execa";
import { sampleDeferral, sampleProject } from "../site/sample.ts";
import type { Site } from "../site/site.ts";
import { paint, panel } from "../support/terminal.ts";
import { BARE_ENVIRONMENT } from "./git.ts";
import { whatItCanReach } from "./reach.ts";
import { checkIsolation, signInFrom } from "./sign-in.ts";
import type { Trial } from "./trial.ts";

export async function sampleTrial(agentCommand: string | undefined, signal: AbortSignal): Promise<Trial> {
  const project = await sampleProject(agentCommand);
  const signIn = agentCommand === undefined ? undefined : await signInFrom(process.env);
  if (signIn) await checkIsolation(signIn, process.env);
  return {
    project: { ...project, signIn },
    introduction: [
      paint("Slicewise, on a sample repository", "heading"),
      "GitHub is a stand-in on this machine. The App, the workflow, git and the tests are real.",
      signIn
        ? `\n${whatItCanReach(project.config, signIn)}`
        : "The agent is scripted: it calls no model, and makes one mistake on purpose.",
    ].join("\n"),
    needsConsent: signIn !== undefined,
    deferral: await sampleDeferral(),
    finish: (site) => testMain(site, signal),
  };
}

async function testMain({ remote, folder }: Site, cancelSignal: AbortSignal): Promise<void> {
  const clone = join(folder, "clone");
  const run = execa({ cancelSignal, env: BARE_ENVIRONMENT, extendEnv: false, all: true });
  await run("git", ["clone", "--quiet", remote, clone]);
  const tests = await run(process.execPath, ["--test", "--test-reporter=spec"], {
    cwd: clone,
    reject: false,
  });
  cancelSignal.throwIfAborted();
  console.log(panel("node --test, in a fresh clone of main", tests.all.trim()));
  if (tests.failed) throw new Error("The task was merged, but the tests on main fail.");
  console.log(paint("The task is merged, and the tests on main pass.", "good"));
}
