import type { Config } from "./schema.ts";

/** The names of the job's variables that commands may see. */
export function variablesOf({ env, secrets }: Pick<Config, "env" | "secrets">): string[] {
  return [...env, ...secrets.filter((name) => !env.includes(name))];
}
