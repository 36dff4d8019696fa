import type { Ticket } from "../../ticket/ticket.ts";
import { type Job, NeedsPerson } from "../support/job.ts";
import { findProgram } from "../support/paths.ts";
import { runProcess, type Wrapper } from "../support/process.ts";
import { excerpt } from "../support/text.ts";
import { accountFlags } from "./account.ts";
import { holdsSecret } from "./environment.ts";
import { forkRefused, privatePlaces, runsFork } from "./fork.ts";
import { type Access, createView } from "./view.ts";

export interface Isolation {
  readonly isOn: boolean;
  /** Runs a program where it sees the system and the toolchains, read-only, and beyond them only `access`. */
  confine(access: Access): Wrapper;
}

interface Unconfined {
  readonly job: Job;
  readonly ticket: Ticket;
  readonly scratchDir: string;
  readonly signal: AbortSignal;
}

const NONE: Isolation = { isOn: false, confine: () => (command) => command };

// The network stays shared, for the job's services and the model proxy. bubblewrap always sets
// no_new_privs, which disables sudo.
const NAMESPACES = ["--unshare-all", "--unshare-user", "--share-net", "--cap-drop", "ALL"];
const LIFETIME = ["--die-with-parent", "--new-session"];

const HOW_TO_ISOLATE = `Use a Linux runner with bubblewrap and unprivileged user namespaces. On GitHub's Ubuntu runners, the step "Set up isolation" of Slicewise's workflow template provides both.`;

/** Throws if isolation is lacking, and the job holds a secret or is to run a fork's code. */
export async function chooseIsolation(work: Unconfined): Promise<Isolation> {
  const { job } = work;
  const mode = job.isolation ?? "with-secrets";
  const isFork = runsFork(work.ticket);
  const needsIsolation = isFork || (work.ticket.kind === "agent" && work.ticket.needsIsolation);
  if (mode === "off" && needsIsolation) throw forkRefused("SLICEWISE_ISOLATION is off. Remove that setting.");
  if (mode === "off") return NONE;
  if (mode !== "on" && mode !== "with-secrets") {
    throw new NeedsPerson(
      `SLICEWISE_ISOLATION cannot be ${JSON.stringify(mode)}. Remove that variable, or set it to on, with-secrets or off.`,
    );
  }
  if (mode === "with-secrets" && !holdsSecret(job) && !isFork) return NONE;

  const isolation = await startBubblewrap(work);
  if (typeof isolation !== "string") {
    job.log("Agents and commands run isolated, under bubblewrap.");
    return isolation;
  }
  if (isFork) throw forkRefused(`this runner cannot provide it. ${HOW_TO_ISOLATE}\n${isolation}`);
  if (holdsSecret(job)) {
    throw new NeedsPerson(
      `Nothing was run: this job holds a model key or a token for a registry or submodules, or has \`id-token: write\`, and cannot keep it from the repository's code. ${HOW_TO_ISOLATE}\n${isolation}`,
    );
  }
  job.log(`This job holds no secret, and runs without isolation. ${isolation}`);
  return NONE;
}

/** Returns the isolation, or else the reason why bubblewrap does not work on this machine. */
async function startBubblewrap(work: Unconfined): Promise<Isolation | string> {
  const { job, ticket, scratchDir, signal } = work;
  const bwrap = findProgram(job, "bwrap");
  if (!bwrap) return "bubblewrap (bwrap) is not on PATH.";

  const mountsFor = createView(job, ticket.env, runsFork(ticket) ? privatePlaces(job) : []);
  const confine: Isolation["confine"] = (access) => {
    const flags = [...NAMESPACES, ...LIFETIME, ...mountsFor(access)];
    return ({ program, args, cwd }, { HOME }) => ({
      program: bwrap,
      args: [...flags, ...accountFlags(job, scratchDir, HOME), "--chdir", cwd, "--", program, ...args],
      // From the workspace, an empty entry of LD_LIBRARY_PATH would load its code into bubblewrap itself.
      cwd: "/",
    });
  };
  const trial = await runProcess("true", [], {
    cwd: "/",
    env: { PATH: job.env.PATH },
    signal,
    wrapper: confine({}),
  });
  return trial.exitCode === 0 ? { isOn: true, confine } : `bubblewrap failed: ${excerpt(trial.output)}`;
}
