/** The `network` section: its hosts as people type them, and the setting that it rules out. */

import { z } from "zod";
import { hostProblem } from "../../ticket/network.ts";

const SCHEME = /^(?:[a-z][a-z\d+.-]*:)?\/\//;
const ADDRESS_RANGE = /^[\d.]+\/\d+$/;

export const DOCKER_IS_OPEN =
  "docker: true cannot go with network.mode: restricted, since a container can reach any host. Remove docker, or set network.mode to open.";

/** Reads a URL, capitals, a leading or trailing dot and other alphabets as the host that was meant. */
function tidyHost(typed: string): string {
  if (ADDRESS_RANGE.test(typed)) return typed;
  const authority = typed
    .toLowerCase()
    .replace(SCHEME, "")
    .replace(/[/?#]\S*$/, "");
  const [, star, name = "", port = ""] = /^(\*?\.)?(.*?)\.?(:\d+)?$/s.exec(authority) ?? [];
  const isForeign = /\P{ASCII}/u.test(name) && /^[\p{L}\p{M}\p{N}._-]+$/u.test(name);
  return `${star ? "*." : ""}${(isForeign && URL.parse(`http://${name}`)?.hostname) || name}${port}`;
}

function problemWith(entry: string): string | null {
  if (/[\s,;]/.test(entry)) return "Give one host in each entry.";
  if (entry === "*") return "To allow every host, set network.mode to open.";
  if (ADDRESS_RANGE.test(entry)) return "Name each host, since a range of addresses cannot be allowed.";
  if (entry.includes("@")) return "Name the host alone, with no user or password.";
  return hostProblem(entry);
}

const host = z
  .string()
  .trim()
  .min(1)
  .overwrite(tidyHost)
  .superRefine((value, context) => {
    const message = problemWith(value);
    if (message) context.addIssue({ code: "custom", message });
  });

export const network = z.strictObject({
  mode: z
    .enum(["open", "restricted"])
    .default("open")
    .describe("With restricted, they reach only the hosts that the base branch uses, and those in allow."),
  allow: z
    .array(host)
    .default([])
    .describe("More hosts, such as example.com, *.example.com or example.com:8443."),
});

export function isRestricted(config: { readonly network: { readonly mode: string } }): boolean {
  return config.network.mode === "restricted";
}

/** Whether the settings ask for both Docker and a restricted network. A file and its base may each set one. */
export function hasDockerConflict(settings: {
  readonly docker?: boolean | undefined;
  readonly network?: { readonly mode?: string | undefined } | undefined;
}): boolean {
  return settings.docker === true && settings.network?.mode === "restricted";
}
