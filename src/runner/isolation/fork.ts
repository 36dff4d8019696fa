/** What a fork's code is kept from, beyond what the repository's own is. */

import { join, relative } from "node:path";
import { CREDENTIALS } from "../../ticket/caches.ts";
import type { Ticket } from "../../ticket/ticket.ts";
import { type Job, NeedsPerson, type Variables } from "../support/job.ts";
import { isWithin, real } from "../support/paths.ts";
import { dockerHost } from "./docker.ts";
import { MOVED_FOLDERS } from "./environment.ts";

/** The caches that lie beside a folder of programs, and so would be shown with it. They may hold private packages. */
const CACHES = [".cargo/registry", ".cargo/git", "go/pkg", ".local/share/pnpm/store", ".bun/install/cache"];

export function runsFork(ticket: Ticket): boolean {
  return ticket.kind === "verify" && ticket.isFork === true;
}

/** Isolation shares the network, so it cannot keep code from a Docker daemon that listens there. */
export function checkFork(job: Job, ticket: Ticket): void {
  if (runsFork(ticket) && !dockerHost(job).startsWith("unix://"))
    throw forkRefused("DOCKER_HOST names a daemon on the network. Unset it in the `verify` job.");
}

export function forkRefused(causeAndFix: string): NeedsPerson {
  return new NeedsPerson(
    `Nothing was run: code from a fork or an App runs only under isolation, and ${causeAndFix}`,
  );
}

/** A proxy's address may hold a password. */
export function withoutPasswords(variables: Variables): Variables {
  return Object.fromEntries(
    Object.entries(variables).filter(([name, value]) => !(/_proxy$/i.test(name) && value?.includes("@"))),
  );
}

/** The caches and credentials that exist in the runner's home, or wherever a variable has moved them. */
export function privatePlaces({ env }: Job): string[] {
  const roots = [...Object.entries(MOVED_FOLDERS), ["HOME", "."] as const];
  return real(
    [...CACHES, ...CREDENTIALS].flatMap((path) =>
      roots.map(([variable, usual]) => {
        const root = env[variable];
        return root && (usual === "." || isWithin(path, usual))
          ? join(root, relative(usual, path))
          : undefined;
      }),
    ),
  );
}
