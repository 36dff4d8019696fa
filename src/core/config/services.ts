import type { Service } from "../../ticket/services.ts";
import type { Config } from "./schema.ts";

/** The health of a service that commands may reach, and that need not be up. */
export const UNCHECKED = { command: "true" };

/** The config's services, in the order in which they start. */
export function servicesOf({ services }: Pick<Config, "services">): Service[] {
  return Object.entries(services).map(([name, service]) => ({ name, ...service }));
}

/** Whether a workspace's own code is run as a service. */
export function hasOwnService(config: Pick<Config, "services">): boolean {
  return servicesOf(config).some(({ run }) => run !== undefined);
}
