import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { connect, type Socket } from "node:net";
import type { Duplex } from "node:stream";

const DIAL_TIMEOUT_MS = 15_000;

/** How the filter finds and calls a host. Tests replace it, so that they never leave the machine. */
export interface Wire {
  resolve(name: string): Promise<string[]>;
  dial(address: string, port: number): Promise<Socket>;
}

export const SYSTEM_WIRE: Wire = {
  async resolve(name) {
    // GitHub's runners have no route for IPv6.
    const found = await lookup(name, { all: true });
    return found.toSorted((a, b) => a.family - b.family).map(({ address }) => address);
  },
  async dial(host, port) {
    const socket = connect({ host, port });
    try {
      await once(socket, "connect", { signal: AbortSignal.timeout(DIAL_TIMEOUT_MS) });
      return socket;
    } catch (error) {
      socket.destroy();
      throw error;
    }
  },
};

/** Connects to the first of the addresses that answers. */
export async function dialAny(wire: Wire, addresses: readonly string[], port: number): Promise<Socket> {
  let failure: unknown;
  for (const address of addresses) {
    try {
      return await wire.dial(address, port);
    } catch (error) {
      failure ??= error;
    }
  }
  throw failure;
}

/** Connects to a port of the runner itself. */
export function dialLocal(port: number): Promise<Socket> {
  return dialAny(SYSTEM_WIRE, ["127.0.0.1", "::1"], port);
}

/** Joins two connections. Each direction ends by itself, and a failure of either ends both. */
export function splice(one: Duplex, other: Duplex): void {
  for (const [from, to] of [
    [one, other],
    [other, one],
  ] as const) {
    from.allowHalfOpen = true;
    from.on("error", () => to.destroy()).pipe(to);
    if (from.destroyed) to.destroy();
  }
}
