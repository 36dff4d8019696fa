import { type Ticket, type VerifyTicket, versionFor } from "../../ticket/ticket.ts";
import type { Config } from "../config/schema.ts";

/** The part of a ticket that the config decides. */
type Terms = Omit<Ticket, "id" | "head" | "kind">;

type Branches = NonNullable<Ticket["branches"]>;

/** For agents that only read. They run no command, so they get nothing that only commands need. */
export function termsForReading({ checkout, limits }: Config, branches: Branches): Terms {
  const files = { checkout: { history: "recent", submodules: checkout.submodules, lfs: false } } as const;
  return {
    version: versionFor(files),
    setup: [],
    env: [],
    timeoutMinutes: limits.runMinutes,
    ...files,
    branches,
  };
}

export function termsForBuilding(
  { setup, env, checkout, caches, limits }: Config,
  branches: Branches,
): Terms {
  const version = versionFor({ checkout });
  return { version, setup, env, timeoutMinutes: limits.runMinutes, checkout, branches, caches };
}

export function termsForVerifying(config: Config, branches: Branches): Terms & Pick<VerifyTicket, "docker"> {
  return { ...termsForBuilding(config, branches), version: versionFor(config), docker: config.docker };
}
