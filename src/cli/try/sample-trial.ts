import { mkdtemp, rename } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { sampleDeferral, type SampleName, sampleProject } from "../site/sample.ts";
import type { Site } from "../site/site.ts";
import { shellQuote } from "../support/shell-quote.ts";
import { paint, panel } from "../support/terminal.ts";
import { BARE_ENVIRONMENT, git, scratchPlace } from "./git.ts";
import { DEFER } from "./inbox.ts";
import { whatItCanReach } from "./reach.ts";
import { checkIsolation, signInFrom } from "./sign-in.ts";
import type { Kept, Mode, Trial } from "./trial.ts";
import { gatherWork } from "./unfinished-work.ts";

interface SampleTask {
  readonly sample: SampleName | undefined;
  readonly mode: Mode | undefined;
  readonly agentCommand: string | undefined;
  readonly signal: AbortSignal;
}

const ABOUT: Record<SampleName, string> = {
  feature:
    "The issue is a feature of three slices. For a small fix or a question, add --sample small or question.",
  small: "The issue is a small fix.",
  question: "The issue is a question, so there is nothing to build.",
};

const QUESTION_ON_THE_FIX = "@slicewise what happens if the path is a folder?";

export async function sampleTrial({ sample, mode, agentCommand, signal }: SampleTask): Promise<Trial> {
  // Three slices would outgrow the light way at once.
  const name = sample ?? (mode === "light" ? "small" : "feature");
  const project = await sampleProject(agentCommand, { name, isAuto: name !== "feature" && mode !== "full" });
  const signIn = agentCommand === undefined ? undefined : await signInFrom(process.env);
  if (signIn) await checkIsolation(signIn, process.env);
  const remarks = {
    feature: [`${DEFER} ${await sampleDeferral()}`],
    small: [QUESTION_ON_THE_FIX],
    question: [],
  };
  return {
    project: { ...project, signIn },
    introduction: [
      paint("Slicewise, on a sample repository", "heading"),
      ABOUT[name],
      "GitHub is a stand-in on this machine. The App, the workflow, git and the tests are real.",
      signIn
        ? `\n${whatItCanReach(project.config, signIn)}`
        : `The agent is scripted: it calls no model${name === "feature" ? ", and makes one mistake on purpose" : ""}.`,
    ].join("\n"),
    needsConsent: signIn !== undefined,
    remarks: remarks[name],
    finish: (site) => testMain(site, signal),
    keep: keepInAClone,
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

/** The sample has no repository outside the stand-in, so its work gets one in the temporary folder. */
async function keepInAClone(
  { remote, folder }: Pick<Site, "folder" | "remote">,
  mergedHeads: ReadonlySet<string>,
): Promise<Kept[]> {
  const clone = scratchPlace(await mkdtemp(join(folder, "kept-")));
  await git(clone, ["clone", "--quiet", remote, "."]);
  await git(clone, ["remote", "remove", "origin"]);
  const start = await git(clone, ["rev-list", "--max-parents=0", "HEAD"]);
  const branches = [];
  for (const [index, commit] of (await gatherWork(clone, { remote, start, mergedHeads })).entries()) {
    const name = index === 0 ? "unfinished" : `unfinished-${index + 1}`;
    await git(clone, index === 0 ? ["switch", "--quiet", "-c", name, commit] : ["branch", name, commit]);
    branches.push({ name, summary: await git(clone, ["diff-tree", "-r", "--stat", start, commit]) });
  }
  if (branches.length === 0) return [];

  const home = await mkdtemp(join(tmpdir(), "slicewise-try-"));
  await rename(clone.dir, home);
  return branches.map(({ name, summary }) => ({
    place: `in ${home}, on the branch ${name}`,
    command: `git -C ${shellQuote(home)} diff ${start.slice(0, 7)} ${name}`,
    summary,
  }));
}
