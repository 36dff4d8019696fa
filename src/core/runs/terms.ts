import { type AgentTicket, type Ticket, type VerifyTicket, versionFor } from "../../ticket/ticket.ts";
import type { Config } from "../config/schema.ts";
import { servicesOf } from "../config/services.ts";
import { variablesOf } from "../config/variables.ts";

/** The part of a ticket that the config decides. */
type Terms = Omit<Ticket, "id" | "head" | "kind">;
type AgentTerms = Terms & Pick<AgentTicket, "transcripts">;

type Branches = NonNullable<Ticket["branches"]>;

/**
 * The terms for agents that only read. They run no command, so they get nothing that only commands need. A
 * fork's code gets no submodule, since its author could talk a reviewer into quoting a private one. The
 * secrets are named only to be masked.
 */
export function termsForReading(
  { checkout, limits, secrets, transcripts }: Config,
  branches: Branches,
  isFork: boolean,
): AgentTerms {
  const files = {
    checkout: { history: "recent", submodules: checkout.submodules && !isFork, lfs: false },
  } as const;
  return {
    version: versionFor({ ...files, secrets, transcripts }),
    ...(transcripts && { transcripts }),
    setup: [],
    env: [],
    ...(secrets.length > 0 && { secrets }),
    timeoutMinutes: limits.runMinutes,
    ...files,
    branches,
  };
}

export function termsForBuilding(config: Config, branches: Branches): AgentTerms {
  const { setup, secrets, checkout, caches, limits, transcripts } = config;
  const env = variablesOf(config);
  const services = servicesOf(config);
  const version = versionFor({ checkout, secrets, services, transcripts });
  const terms = { version, setup, env, timeoutMinutes: limits.runMinutes, checkout, branches, caches };
  return {
    ...terms,
    ...(secrets.length > 0 && { secrets }),
    ...(services.length > 0 && { services }),
    ...(transcripts && { transcripts }),
  };
}

export function termsForVerifying(config: Config, branches: Branches): Terms & Pick<VerifyTicket, "docker"> {
  const withNoAgent = { ...config, transcripts: false };
  return {
    ...termsForBuilding(withNoAgent, branches),
    version: versionFor(withNoAgent),
    docker: config.docker,
  };
}

/** A fork's code gets nothing that could hold a secret. Any of `env` could, and so could a cache or a submodule. */
export function termsForFork(config: Config, branches: Branches): Terms & Pick<VerifyTicket, "isFork"> {
  const checkout = { ...config.checkout, submodules: false };
  const terms = termsForBuilding(
    { ...config, env: [], secrets: [], caches: [], transcripts: false, checkout },
    branches,
  );
  return { ...terms, version: versionFor({ ...terms, isFork: true }), isFork: true };
}
