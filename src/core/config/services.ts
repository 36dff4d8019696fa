import type { Service } from "../../ticket/services.ts";
import type { Config } from "./schema.ts";

/** The config's services, in the order in which they start. */
export function servicesOf({ services }: Pick<Config, "services">): Service[] {
  return Object.entries(services).map(([name, service]) => ({ name, ...service }));
}
