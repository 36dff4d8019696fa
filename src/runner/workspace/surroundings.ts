import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { copyCaches } from "../home/caches.ts";
import { redirectInstalls } from "../home/installs.ts";
import { carryMavenSettings, carryNpmSettings } from "../home/settings.ts";
import { allowsDocker, dockerHost, dockerSocket } from "../isolation/docker.ts";
import { commandEnvironment } from "../isolation/environment.ts";
import type { Job, Variables } from "../support/job.ts";
import type { Wrapper } from "../support/process.ts";
import type { Work } from "../work.ts";

/** What a workspace's commands have besides its files. */
export interface Surroundings {
  /** Holds the workspace and its home. It is mounted whole, since a hard link cannot cross mounts. */
  readonly root: string;
  /** Each workspace has its own. */
  readonly home: string;
  /** What commands run with here. */
  readonly env: Variables;
  /** Lets a program write under `root`, and nowhere else. */
  readonly wrapper: Wrapper;
}

export async function prepareSurroundings(work: Work, root: string): Promise<Surroundings> {
  const { job, ticket, isolation } = work;
  const home = join(root, "home");
  await mkdir(home);
  await copyCaches(work, home);
  await carryMavenSettings(job, home);

  // Tools must use the copies even where nothing hides the originals.
  const hasCaches = Boolean(ticket.caches?.length);
  const given = commandEnvironment(job, ticket.env, home, isolation.isOn || hasCaches);
  const docker = allowsDocker(ticket) ? await forDocker(job, root) : { env: {}, read: [] };
  const added: Variables = {
    ...(await redirectInstalls(job, home, given)),
    ...(await carryNpmSettings(job, home)),
    ...(hasCaches && !isolation.isOn && { JAVA_TOOL_OPTIONS: `"-Duser.home=${home}"` }),
    ...docker.env,
  };
  // What the config names reaches commands as it is.
  const named = Object.entries(given).filter(([name]) => ticket.env.includes(name));
  return {
    root,
    home,
    env: { ...given, ...added, ...Object.fromEntries(named) },
    wrapper: isolation.confine({ write: [root], read: docker.read }),
  };
}

/** The daemon can mount only what has the same path outside, which `root` has and the private /tmp has not. */
async function forDocker(job: Job, root: string): Promise<{ env: Variables; read: string[] }> {
  const TMPDIR = join(root, "tmp");
  await mkdir(TMPDIR);
  const socket = dockerSocket(job);
  return { env: { DOCKER_HOST: dockerHost(job), TMPDIR }, read: socket ? [socket] : [] };
}
