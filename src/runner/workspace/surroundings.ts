import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { copyCaches } from "../home/caches.ts";
import { redirectInstalls } from "../home/installs.ts";
import { carryMavenSettings, carryNpmSettings } from "../home/settings.ts";
import { allowsDocker, dockerHost, dockerSocket } from "../isolation/docker.ts";
import { commandEnvironment } from "../isolation/environment.ts";
import { runsFork, withoutPasswords } from "../isolation/fork.ts";
import type { Reach } from "../network/network.ts";
import type { Job, Variables } from "../support/job.ts";
import type { Wrapper } from "../support/process.ts";
import type { Work } from "../work.ts";

/** What a workspace's commands have besides its files. */
export interface Surroundings {
  /** This folder holds the workspace and its home. It is mounted whole, since a hard link cannot cross mounts. */
  readonly root: string;
  /** Each workspace has its own home folder. */
  readonly home: string;
  /** The variables that the workspace's commands run with. */
  readonly env: Variables;
  /** Lets a program write under `root`, and nowhere else. */
  readonly wrapper: Wrapper;
  /** Gives the same, with these terms for a restricted network. */
  readonly confine: (network: Omit<Reach, "by">) => Wrapper;
}

export async function prepareSurroundings(work: Work, root: string): Promise<Surroundings> {
  const { job, ticket, isolation } = work;
  const home = join(root, "home");
  // A test that saves pictures also runs where none is kept, and must not fail there for want of the folder.
  const SLICEWISE_SCREENSHOTS = join(root, "screenshots");
  await Promise.all([mkdir(home), mkdir(SLICEWISE_SCREENSHOTS)]);
  await copyCaches(work, home);
  await carryMavenSettings(job, home);

  // Tools must use the copies of the caches, even where no isolation hides the originals.
  const hasCaches = Boolean(ticket.caches?.length);
  const allowed = commandEnvironment(job, ticket.env, home, isolation.isOn || hasCaches);
  const given = runsFork(ticket) ? withoutPasswords(allowed) : allowed;
  const docker = allowsDocker(ticket) ? await forDocker(job, root) : { env: {}, read: [] };
  const added: Variables = {
    ...(await redirectInstalls(job, home, given)),
    ...(await carryNpmSettings(job, home)),
    ...(hasCaches && !isolation.isOn && { JAVA_TOOL_OPTIONS: `"-Duser.home=${home}"` }),
    ...docker.env,
    SLICEWISE_SCREENSHOTS,
  };
  // A variable that the config names reaches commands unchanged.
  const named = Object.entries(given).filter(([name]) => ticket.env.includes(name));
  const confine: Surroundings["confine"] = (network) =>
    isolation.confine({ write: [root], read: docker.read, network });
  return {
    root,
    home,
    env: { ...given, ...added, ...Object.fromEntries(named) },
    wrapper: confine({}),
    confine,
  };
}

/**
 * Docker can mount only paths that are the same outside the sandbox, so TMPDIR moves from the private /tmp to
 * `root`.
 */
async function forDocker(job: Job, root: string): Promise<{ env: Variables; read: string[] }> {
  const TMPDIR = join(root, "tmp");
  await mkdir(TMPDIR);
  const socket = dockerSocket(job);
  return { env: { DOCKER_HOST: dockerHost(job), TMPDIR }, read: socket ? [socket] : [] };
}
