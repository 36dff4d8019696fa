import { type Ticket, type VerifyTicket, versionFor } from "../../ticket/ticket.ts";
import type { Config } from "../config/schema.ts";
import { servicesOf } from "../config/services.ts";
import { variablesOf } from "../config/variables.ts";

/** The part of a ticket that the config decides. */
type Terms = Omit<Ticket, "id" | "head" | "kind">;

type Branches = NonNullable<Ticket["branches"]>;

/**
 * The terms for agents that only read. They run no command, so they get nothing that only commands need. A
 * fork's code gets no submodule, since its author could talk a reviewer into quoting a private one. The
 * secrets are named only to be masked.
 */
export function termsForReading(
  { checkout, limits, secrets }: Config,
  branches: Branches,
  isFork: boolean,
): Terms {
  const files = {
    checkout: { history: "recent", submodules: checkout.submodules && !isFork, lfs: false },
  } as const;
  return {
    version: versionFor({ ...files, secrets }),
    setup: [],
    env: [],
    ...(secrets.length > 0 && { secrets }),
    timeoutMinutes: limits.runMinutes,
    ...files,
    branches,
  };
}

export function termsForBuilding(config: Config, branches: Branches): Terms {
  const { setup, secrets, checkout, caches, limits } = config;
  const env = variablesOf(config);
  const services = servicesOf(config);
  const version = versionFor({ checkout, secrets, services });
  const terms = { version, setup, env, timeoutMinutes: limits.runMinutes, checkout, branches, caches };
  return { ...terms, ...(secrets.length > 0 && { secrets }), ...(services.length > 0 && { services }) };
}

export function termsForVerifying(config: Config, branches: Branches): Terms & Pick<VerifyTicket, "docker"> {
  return { ...termsForBuilding(config, branches), version: versionFor(config), docker: config.docker };
}

/** A fork's code gets nothing that could hold a secret. Any of `env` could, and so could a cache or a submodule. */
export function termsForFork(config: Config, branches: Branches): Terms & Pick<VerifyTicket, "isFork"> {
  const checkout = { ...config.checkout, submodules: false };
  const terms = termsForBuilding({ ...config, env: [], secrets: [], caches: [], checkout }, branches);
  return { ...terms, version: versionFor({ ...terms, isFork: true }), isFork: true };
}
