/** Decides where a restricted program may connect, and by which way. */

import { isIP, type Socket } from "node:net";
import { type Destination, entryFor, hostProblem, isLocal, type Refusal } from "../../ticket/network.ts";
import type { Variables } from "../support/job.ts";
import { open, proxyFor, signInToProxy, tunnel } from "../support/outbound.ts";
import { isForbidden } from "./addresses.ts";
import { Refused, type Route, type Router } from "./filter.ts";
import { dialAny, dialLocal, type Wire } from "./wire.ts";

export interface Rules {
  readonly wire: Wire;
  /** The job's own variables, which may name a proxy to go through. */
  readonly env: Variables;
  /** The ports of the runner itself that the program may reach. */
  readonly ports: readonly number[];
  /** Returns null for a host that the program may reach. */
  readonly objection: (destination: Destination) => Refusal["why"] | null;
  onRefused(entry: string, why: Refusal["why"]): void;
  onOpened(entry: string, socket: Socket): void;
}

export function explainRefusal(entry: string, why: Refusal["why"]): string {
  const because = {
    unlisted: "A writer can add it to `network.allow` in .github/slicewise.yml, on the default branch.",
    reader: "A role that only reads reaches no host.",
    address: "It leads to the runner itself, or to a link-local or metadata address.",
  }[why];
  return `Slicewise restricts this job's network, and refused ${entry}. ${because}`;
}

export function createRouter(rules: Rules): Router {
  return (destination, kind) => {
    const entry = entryFor(destination);
    const refuse = (why: Refusal["why"]): never => {
      rules.onRefused(entry, why);
      throw new Refused(explainRefusal(entry, why));
    };
    const route = routeTo(rules, destination, kind === "plain", refuse);
    return {
      ...route,
      async open() {
        const socket = await route.open();
        rules.onOpened(entry, socket);
        return socket;
      },
    };
  };
}

function routeTo(
  { wire, env, ports, objection }: Rules,
  destination: Destination,
  isPlain: boolean,
  refuse: (why: Refusal["why"]) => never,
): Route {
  const { host, port } = destination;
  // Some tools, such as Yarn, send even these through the proxy.
  if (isLocal(host)) return ports.includes(port) ? { open: () => dialLocal(port) } : refuse("address");
  if (host.startsWith("*") || hostProblem(entryFor(destination)))
    throw new Refused("That is not a host's name.");

  const literal = host.replace(/^\[|\]$/g, "");
  if (isIP(literal) ? isForbidden(literal) : host.endsWith(".localhost")) refuse("address");
  // This comes before any look-up, since a name alone can carry data to its domain's servers.
  const why = objection(destination);
  if (why) refuse(why);

  // Behind a company's proxy the runner often has no DNS, so that proxy resolves the name.
  const proxy = proxyFor(new URL(`${isPlain ? "http" : "https"}://${host}:${port}`), env);
  if (proxy && isPlain)
    return { proxyHeaders: signInToProxy(proxy), open: () => Promise.resolve(open(proxy)) };
  if (proxy) return { open: () => tunnel(proxy, literal, port) };

  return {
    // What is checked is what is dialled. A second look-up could give another address.
    async open() {
      const found = isIP(literal) ? [literal] : await wire.resolve(host);
      const allowed = found.filter((address) => !isForbidden(address));
      return allowed.length > 0 ? dialAny(wire, allowed, port) : refuse("address");
    },
  };
}
