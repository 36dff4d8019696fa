import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { commandEnvironment } from "../isolation/environment.ts";
import { git, type GitPlace } from "../support/git.ts";
import { messageOf, NeedsPerson, RunnerError } from "../support/job.ts";
import { mask } from "../support/mask.ts";
import type { Work } from "../work.ts";
import { PROTOCOLS, type Remote } from "./remote.ts";

/** The runner's own copy of a repository. Workspaces get copies, so nothing done in one changes it. */
export interface Store extends Pick<GitPlace, "cwd" | "env" | "signal"> {
  readonly gitDir: string;
  /** The key is the submodule's path. */
  readonly submodules: Map<string, { readonly name: string; readonly url: string; readonly store: Store }>;
}

/** One pack is quicker to copy than its objects, and a shallow remote is still worth having. */
export const FETCH = [
  "fetch",
  "--quiet",
  "--keep",
  "--update-shallow",
  "--no-tags",
  "--no-recurse-submodules",
];
export const EVERY_REF = ["+refs/heads/*:refs/remotes/origin/*", "+refs/tags/*:refs/tags/*"];

const REFUSED =
  /could not read Username|Authentication failed|repository '.*' not found|error: 40[134]|Authorization error|credentials for .* not found|Repository or object not found/i;
const MISSING = /not our ref|couldn't find remote ref|unadvertised object/i;
const MISSING_FROM_LFS = /\[(404|410)\]/;

export async function createStore({ job, scratchDir, signal }: Work, remote: Remote): Promise<Store> {
  const cwd = await mkdtemp(join(scratchDir, "store-"));
  const env = commandEnvironment(job, [], cwd);
  const store: Store = { cwd, env, signal, gitDir: join(cwd, ".git"), submodules: new Map() };
  await git(store, ["init", "--quiet", "--template="]);
  await git(store, ["remote", "add", "origin", remote.url]);
  return store;
}

/**
 * Runs a git command that talks to the remote, to fetch `what`. The token is in that one command's
 * environment and in no file, so call this only before any of the repository's code runs.
 */
export async function askRemote(
  store: Store,
  { url, token, ifRefused }: Remote,
  what: string,
  args: readonly string[],
): Promise<Buffer> {
  const credentials = token && Buffer.from(`x-access-token:${token}`).toString("base64");
  const authorization = credentials && {
    GIT_CONFIG_COUNT: "1",
    GIT_CONFIG_KEY_0: `http.${url}.extraHeader`,
    GIT_CONFIG_VALUE_0: `Authorization: Basic ${credentials}`,
  };
  // The patterns above need git's messages in English.
  const env = { ...store.env, ...authorization, GIT_ALLOW_PROTOCOL: PROTOCOLS.join(":"), LC_ALL: "C" };
  try {
    return await git({ ...store, env }, args);
  } catch (error) {
    const cause = mask(messageOf(error), credentials ? [credentials] : []);
    const failure = (advice: string): string => `Could not fetch ${what} from ${url}. ${advice}\n${cause}`;
    if (MISSING_FROM_LFS.test(cause))
      throw new NeedsPerson(
        failure("Some were never uploaded. Run `git lfs push --all origin` where they are."),
      );
    if (REFUSED.test(cause)) throw new NeedsPerson(failure(ifRefused));
    if (MISSING.test(cause)) throw new NotOnRemote(failure("Check that it was pushed, and still exists."));
    throw new RunnerError(failure("Check that the runner can reach that server."));
  }
}

/** The remote answered, and lacks the commit or the branch. */
export class NotOnRemote extends RunnerError {}
