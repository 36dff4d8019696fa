/** When a ticket's network cannot be restricted. Such a ticket never runs open instead. */

import { FIRST_FREE_PORT } from "../../ticket/network.ts";
import type { Ticket } from "../../ticket/ticket.ts";
import { NeedsPerson } from "../support/job.ts";
import { allowsDocker } from "./docker.ts";
import { runsFork } from "./fork.ts";

export function restrictionRefused(causeAndFix: string): NeedsPerson {
  return new NeedsPerson(
    `Nothing was run: the network is to be restricted, but ${causeAndFix} To run with an open network, set \`network.mode: open\` in .github/slicewise.yml.`,
  );
}

export function checkRestriction(ticket: Ticket): void {
  if (!ticket.network) return;
  if (allowsDocker(ticket))
    throw restrictionRefused("with `docker: true` a container could reach any host. Remove that setting.");

  const low = ticket.services?.find(({ port }) => port < FIRST_FREE_PORT);
  if (low) {
    throw restrictionRefused(
      `a sandbox cannot open port ${low.port} for the service ${JSON.stringify(low.name)}. Give it a port of ${FIRST_FREE_PORT} or above.`,
    );
  }

  // A learning run reaches every host, and a cache would hide those that a later run needs.
  const canLearn = ticket.kind === "verify" && !runsFork(ticket) && !ticket.caches?.length;
  if (ticket.network.mode === "learning" && !canLearn) {
    throw new NeedsPerson(
      "Hosts are learned only by verifying the repository's own code, with no cache. Bring the server and the Action to the same version.",
    );
  }
}
