/** Whether a task's workspace will hold what the repository's commands need. */

import { posix } from "node:path";
import { z } from "zod";
import { lfsPatterns } from "../../core/change/lfs.ts";
import { decodeText } from "../../core/config/parse.ts";
import type { Config } from "../../core/config/schema.ts";
import { servicesOf } from "../../core/config/services.ts";
import { SUBMODULE_MODE, type Tree } from "../../core/model/facts.ts";
import type { Sandbox } from "../../core/prompts/contexts.ts";
import { nullOn } from "../../github/client/failures.ts";
import { readCi } from "../detect/ci/read-ci.ts";
import type { Folder } from "../detect/guess/guess.ts";
import { checkoutAdvice, DOCKER_PRICE, needsOf, submodulesOf, tellingFiles } from "../detect/guess/needs.ts";
import { repositoryNameOfRemote } from "../support/repository-name.ts";
import { submoduleTokenPatch } from "./patches.ts";
import { readBranch } from "./protection.ts";
import { judgeServices } from "./services.ts";
import { baseOf, type Target } from "./target.ts";
import { fail, ok, orElse, skip, type Verdict, warn } from "./verdict.ts";
import { readJobs } from "./workflow.ts";

const MAX_SUBMODULES_ASKED = 20;
const MAX_WORKFLOWS_READ = 40;

export async function checkWorkspace(target: Target, config: Config): Promise<readonly Verdict[]> {
  const base = baseOf(target, config);
  const branch = await readBranch(target, base);
  if (!branch) return [skip(`There is no branch ${base} to look at.`)];
  const tree = await target.client.tree(branch.commit.sha);
  if (tree.isTruncated) {
    return [
      fail(
        `${base} has more files than GitHub will list, which is 100,000 entries or 7 MB. No change to it could be checked, so every task is refused.`,
        "Use Slicewise here for its gates alone, or move the code for tasks to a smaller repository.",
      ),
    ];
  }
  const files = await folderOf(target, tree, (paths) => [...tellingFiles(paths), ...workflowsIn(paths)]);
  const needs = needsOf(files);
  const problems = [
    ...checkoutAdvice(needs, config.checkout).map(({ lack, fix }) => warn(lack, fix)),
    ...(config.checkout.submodules ? await checkSubmodules(target, submodulesOf(files)) : []),
    ...(await checkServices(target, config)),
    ...judgeDocker(config, needs.reasons.docker ?? readCi(files, base).docker ?? undefined),
  ];
  return orElse(problems, ok(`No file on ${base} asks for more than a workspace has.`));
}

/** The files that a workspace holds only if `checkout` asks for them. */
export type SpecialFiles = Pick<Sandbox, "submodules" | "lfsPatterns">;

export async function specialFiles(target: Target, commit: string): Promise<SpecialFiles> {
  const tree = await target.client.tree(commit);
  const attributes = (await folderOf(target, tree, () => [".gitattributes"])).read(".gitattributes");
  return {
    submodules: [...tree.entries].flatMap(([path, { mode }]) => (mode === SUBMODULE_MODE ? path : [])),
    lfsPatterns: lfsPatterns(new Map([[".gitattributes", attributes]])),
  };
}

async function checkServices(target: Target, config: Config): Promise<Verdict[]> {
  const services = servicesOf(config);
  if (services.length === 0) return [];
  return judgeServices(services, await readJobs(target));
}

function judgeDocker({ docker, network }: Config, reason: string | undefined): Verdict[] {
  if (docker) {
    const fix =
      "Keep `docker: true` only while the tests cannot do without it. The job's `services` are safer.";
    return [warn(`Verification may use Docker. ${DOCKER_PRICE}`, fix)];
  }
  if (!reason) return [];
  return [
    warn(
      `The tests seem to need Docker, since ${reason}. Verification has none.`,
      `Leave those tests out of \`verify\`, or set \`docker: true\`${network.mode === "open" ? "" : " and `network.mode: open`"}. ${DOCKER_PRICE}`,
    ),
  ];
}

async function checkSubmodules(target: Target, addresses: readonly string[]): Promise<Verdict[]> {
  const fix = submoduleTokenPatch(await readJobs(target));
  if (!fix) return [];
  for (const address of addresses.slice(0, MAX_SUBMODULES_ASKED)) {
    const [owner, repo] = nameOnGitHub(target, address)?.split("/") ?? [];
    if (!owner || !repo) continue;
    const reply = await nullOn([404], target.octokit.repos.get({ owner, repo }));
    if (!reply || z.object({ private: z.boolean() }).parse(reply.data).private) {
      return [
        warn(`The submodule ${owner}/${repo} is not public, so a job's own token cannot read it.`, fix),
      ];
    }
  }
  return [];
}

/** Returns a submodule's `owner/name`, or undefined if it is the repository itself or lies on another host. */
function nameOnGitHub({ repository }: Target, address: string): string | undefined {
  const { hostname } = new URL(repository.html_url);
  const absolute = address.startsWith(".")
    ? `${hostname}:${posix.join(repository.full_name, address)}`
    : address;
  const host = /^(?:\w+:\/\/)?(?:[^@/]+@)?([^/:]+)/.exec(absolute)?.[1];
  const name = host === hostname ? repositoryNameOfRemote(absolute) : undefined;
  return name === repository.full_name ? undefined : name;
}

function workflowsIn(paths: readonly string[]): string[] {
  return paths
    .filter((path) => /^\.github\/workflows\/[^/]+\.ya?ml$/.test(path))
    .slice(0, MAX_WORKFLOWS_READ);
}

/** Fetches the files that `choose` picks. The folder can read no others. */
async function folderOf(
  { client }: Target,
  { entries }: Tree,
  choose: (paths: readonly string[]) => string[],
): Promise<Folder> {
  const files = [...entries.keys()];
  const texts = new Map<string, string>();
  for (const path of choose(files)) {
    const entry = entries.get(path);
    if (entry && entry.size > 0) texts.set(path, decodeText(await client.blob(entry.sha)));
  }
  return { path: "", files, has: (path) => entries.has(path), read: (path) => texts.get(path) ?? "" };
}
