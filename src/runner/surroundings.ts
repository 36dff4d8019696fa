import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { commandEnvironment } from "./environment.ts";
import type { Variables } from "./job.ts";
import type { Wrapper } from "./process.ts";
import type { Work } from "./work.ts";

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
  return {
    root,
    home,
    env: commandEnvironment(job, ticket.env, home, isolation.isOn),
    wrapper: isolation.confine({ write: [root] }),
  };
}
