import { statSync } from "node:fs";
import type { Ticket } from "../../ticket/ticket.ts";
import { type Job, NeedsPerson } from "../support/job.ts";
import { holdsSecret } from "./environment.ts";

const SCHEME = "unix://";

export function allowsDocker(ticket: Ticket): boolean {
  return ticket.kind === "verify" && ticket.docker === true;
}

export function dockerHost(job: Job): string {
  return job.env.DOCKER_HOST || `${SCHEME}/var/run/docker.sock`;
}

/** Returns undefined if there is no Docker daemon, or if it listens on the network. */
export function dockerSocket(job: Job): string | undefined {
  const host = dockerHost(job);
  try {
    const path = host.slice(SCHEME.length);
    return host.startsWith(SCHEME) && statSync(path).isSocket() ? path : undefined;
  } catch {
    return undefined;
  }
}

/** A container can read every process of the machine, so with Docker no secret can be kept. */
export function checkDocker(job: Job, ticket: Ticket): void {
  if (!allowsDocker(ticket)) return;
  if (holdsSecret(job) && job.isolation !== "off") {
    throw new NeedsPerson(
      'Nothing was run: with `docker: true` the code under test could read the secret that this job holds. Remove `docker: true`, or the secret from the `verify` job. To accept that the code can read it, set `isolation: off` on that job\'s step "Run the ticket".',
    );
  }
  job.log(`Commands may use Docker at ${dockerHost(job)}, and through it this whole machine.`);
}
