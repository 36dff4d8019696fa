import type { Ticket } from "../../ticket/ticket.ts";
import { Network, type Reach } from "../network/network.ts";
import { throughProxy, withoutProxies } from "../network/variables.ts";
import type { Wire } from "../network/wire.ts";
import { type Job, NeedsPerson } from "../support/job.ts";
import { findProgram } from "../support/paths.ts";
import { runProcess, type Wrapper } from "../support/process.ts";
import { excerpt } from "../support/text.ts";
import { accountFlags } from "./account.ts";
import { holdsSecret } from "./environment.ts";
import { forkRefused, privatePlaces, runsFork } from "./fork.ts";
import { restrictionRefused } from "./restriction.ts";
import { boundSockets } from "./sockets.ts";
import { type Access, createView } from "./view.ts";

export interface Confinement extends Access {
  /**
   * What the program reaches where the network is restricted: by default nothing. `open` is only for what runs
   * before any of the repository's code. `by` defaults to the last argument, which for a shell is its command.
   */
  readonly network?: Partial<Reach> | "open";
}

export interface Isolation {
  readonly isOn: boolean;
  /** Set if the ticket restricts the network. */
  readonly network?: Network | undefined;
  /** Runs a program where it sees the system and the toolchains, read-only, and beyond them only `access`. */
  confine(access: Confinement): Wrapper;
}

interface Unconfined {
  readonly job: Job;
  readonly ticket: Ticket;
  readonly scratchDir: string;
  readonly signal: AbortSignal;
  readonly wire: Wire;
}

const NONE: Isolation = { isOn: false, confine: () => (command) => command };

// bubblewrap always sets no_new_privs, which disables sudo.
const NAMESPACES = ["--unshare-all", "--unshare-user", "--cap-drop", "ALL"];
const LIFETIME = ["--die-with-parent", "--new-session"];

const HOW_TO_ISOLATE = `Use a Linux runner with bubblewrap and unprivileged user namespaces. On GitHub's Ubuntu runners, the step "Set up isolation" of Slicewise's workflow template provides both.`;

/** Throws if isolation is lacking, and the job holds a secret, runs a fork's code or restricts the network. */
export async function chooseIsolation(work: Unconfined): Promise<Isolation> {
  const { job } = work;
  const mode = job.isolation ?? "with-secrets";
  const isFork = runsFork(work.ticket);
  const needsIsolation = isFork || (work.ticket.kind === "agent" && work.ticket.needsIsolation);
  if (mode === "off" && needsIsolation) throw forkRefused("SLICEWISE_ISOLATION is off. Remove that setting.");
  const isRestricted = work.ticket.network !== undefined;
  if (mode === "off" && isRestricted)
    throw restrictionRefused("that needs isolation, and SLICEWISE_ISOLATION is off. Remove that setting.");
  if (mode === "off") return NONE;
  if (mode !== "on" && mode !== "with-secrets") {
    throw new NeedsPerson(
      `SLICEWISE_ISOLATION cannot be ${JSON.stringify(mode)}. Remove that variable, or set it to on, with-secrets or off.`,
    );
  }
  if (mode === "with-secrets" && !holdsSecret(job) && !isFork && !isRestricted) return NONE;

  const isolation = await startBubblewrap(work);
  if (typeof isolation !== "string") {
    job.log("Agents and commands run isolated, under bubblewrap.");
    if (isolation.network) job.log(isolation.network.summary);
    return isolation;
  }
  if (isFork) throw forkRefused(`this runner cannot provide it. ${HOW_TO_ISOLATE}\n${isolation}`);
  if (holdsSecret(job)) {
    throw new NeedsPerson(
      `Nothing was run: this job holds a model key, a secret variable or a token for a registry or submodules, or has \`id-token: write\`, and cannot keep it from the repository's code. ${HOW_TO_ISOLATE}\n${isolation}`,
    );
  }
  if (isRestricted)
    throw restrictionRefused(`this runner cannot isolate it. ${HOW_TO_ISOLATE}\n${isolation}\n`);
  job.log(`This job holds no secret, and runs without isolation. ${isolation}`);
  return NONE;
}

/** Returns the isolation, or else the reason why bubblewrap does not work on this machine. */
async function startBubblewrap(work: Unconfined): Promise<Isolation | string> {
  const { job, ticket, scratchDir, signal } = work;
  const bwrap = findProgram(job, "bwrap");
  if (!bwrap) return "bubblewrap (bwrap) is not on PATH.";

  const mountsFor = createView(job, ticket.env, runsFork(ticket) ? privatePlaces(job) : []);
  const network = networkFor(work);
  const confine: Isolation["confine"] =
    ({ network: reach, ...access }) =>
    ({ program, args, cwd }, env) => {
      const isOpen = !network || reach === "open";
      const relay = isOpen ? undefined : reach && network.enclose({ by: args.at(-1) ?? program, ...reach });
      const programs = [...(access.programs ?? []), ...(relay ? [process.execPath] : [])];
      const flags = [
        ...NAMESPACES,
        ...(isOpen ? ["--share-net"] : []),
        ...LIFETIME,
        ...mountsFor({ ...access, programs }, isOpen ? [] : boundSockets()),
        ...accountFlags(job, scratchDir, env.HOME),
      ];
      return {
        program: bwrap,
        args: [...flags, "--chdir", cwd, "--", ...(relay?.prefix ?? []), program, ...args],
        // From the workspace, an empty entry of LD_LIBRARY_PATH would load its code into bubblewrap itself.
        cwd: "/",
        env: isOpen ? env : relay ? throughProxy(env) : withoutProxies(env),
        attendant: relay?.attendant,
      };
    };
  const trial = await runProcess("true", [], {
    cwd: "/",
    env: { PATH: job.env.PATH },
    signal,
    wrapper: confine({ network: {} }),
  });
  return trial.exitCode === 0
    ? { isOn: true, network, confine }
    : `bubblewrap failed: ${excerpt(trial.output)}`;
}

function networkFor({ job, ticket, wire }: Unconfined): Network | undefined {
  if (!ticket.network) return undefined;
  const servicePorts = ticket.services?.map(({ port }) => port) ?? [];
  // A command's own PATH begins with folders that the repository's code can write.
  const bash = findProgram(job, "bash") ?? "/bin/bash";
  return new Network({ job, terms: ticket.network, servicePorts, wire, bash });
}
