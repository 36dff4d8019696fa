/** One job's restricted network: what each sandbox may reach, and the record of what was asked for. */

import type { ChildProcess } from "node:child_process";
import type { Socket } from "node:net";
import {
  covers,
  type Destination,
  hostProblem,
  localPortsIn,
  MAX_ASKER_LENGTH,
  MAX_LEARNED_HOSTS,
  MAX_REFUSALS,
  type NetworkReport,
  type NetworkTerms,
  type Refusal,
} from "../../ticket/network.ts";
import type { Job } from "../support/job.ts";
import type { Attendant } from "../support/process.ts";
import { createFilter } from "./filter.ts";
import { attendRelay, type Crossings, relayPrefix } from "./relay.ts";
import { createRouter, explainRefusal } from "./router.ts";
import { watchForStrays } from "./strays.ts";
import { PROXY_PORT } from "./variables.ts";
import { dialLocal, splice, type Wire } from "./wire.ts";

/** What a program sent just before it ended has this long to arrive. */
const LINGER_MS = 1000;
const MAX_REFUSALS_IN_NOTE = 5;

const IGNORED_PROXY =
  "Slicewise restricts this job's network, and a program tried to reach it without the proxy that HTTPS_PROXY names. If that is why this failed, set the program to use it.";

/** What one program may reach. */
export interface Reach {
  /** Who asks, for the record. */
  readonly by: string;
  /** A reader reaches `ports` alone. Any other also reaches the ticket's hosts and services. */
  readonly isReader?: boolean;
  /** Ports on which the Action serves this program. */
  readonly ports?: readonly number[];
  /** The port on which the program is a service. */
  readonly serves?: number | undefined;
  /** Gets each of the runner's own ports as the program connects to it. */
  readonly onLocal?: (port: number) => void;
}

interface Setting {
  readonly job: Job;
  readonly terms: NetworkTerms;
  readonly servicePorts: readonly number[];
  readonly wire: Wire;
  readonly bash: string;
}

export class Network {
  readonly #setting: Setting;
  readonly #refused = new Map<string, Refusal>();
  readonly #unproxied = new Set<string>();
  readonly #reached = new Set<string>();
  readonly #configured = new Set<string>();

  constructor(setting: Setting) {
    this.#setting = setting;
  }

  get summary(): string {
    const { terms } = this.#setting;
    return terms.mode === "learning"
      ? "This run learns the hosts that commands need, so its proxy lets each one through."
      : `The network is restricted to these hosts: ${terms.hosts.join(", ") || "none"}.`;
  }

  /** Takes hosts from the package managers' settings, in a learning run. */
  learn(entries: readonly string[]): void {
    for (const entry of entries) keep(this.#configured, entry, MAX_LEARNED_HOSTS);
  }

  report(): NetworkReport {
    return {
      refused: [...this.#refused.values()],
      ...(this.#unproxied.size > 0 && { unproxied: [...this.#unproxied] }),
      ...(this.#setting.terms.mode === "learning" && {
        reached: [...this.#reached].toSorted(),
        configured: [...this.#configured].toSorted(),
      }),
    };
  }

  /** Returns what to put before one program's command line, and what looks after its process. */
  enclose(reach: Reach): { prefix: string[]; attendant: Attendant } {
    const { job, wire, bash } = this.#setting;
    const by = reach.by.slice(0, MAX_ASKER_LENGTH);
    const ports = this.#portsFor(reach);
    const notes = new Set<string>();
    const sockets = new Set<Socket>();
    let hasEnded = false;

    const onSocket = (socket: Socket): void => {
      sockets.add(socket.setNoDelay().on("error", () => {}));
      socket.on("close", () => sockets.delete(socket));
      if (hasEnded) socket.destroy();
    };
    const router = createRouter({
      wire,
      env: job.env,
      ports,
      objection: (destination) => this.#objection(reach, destination),
      onRefused: (host, why) => {
        keep(notes, explainRefusal(host, why), MAX_REFUSALS_IN_NOTE);
        this.#refuse({ host, by, why });
      },
      onOpened: (entry, socket) => {
        onSocket(socket);
        // The runner's own ports are open only because something else names them.
        const [port] = localPortsIn([entry]);
        if (port === undefined) keep(this.#reached, entry, MAX_LEARNED_HOSTS);
        else reach.onLocal?.(port);
      },
    });
    const toLocal =
      (port: number) =>
      (client: Socket): void =>
        void dialLocal(port).then(
          (upstream) => {
            onSocket(upstream);
            reach.onLocal?.(port);
            splice(client, upstream);
          },
          () => client.destroy(),
        );
    const outward: Crossings["outward"] = new Map([
      ...ports.map((port) => [port, toLocal(port)] as const),
      [PROXY_PORT, createFilter(router)],
    ]);

    const attendant = (child: ChildProcess): ReturnType<Attendant> => {
      let hadStrays = (): boolean => false;
      const stop = attendRelay(child, {
        outward,
        served: reach.serves,
        onSocket,
        onListening: () => (hadStrays = watchForStrays(child.pid)),
        onError: (error) => job.log(`[network] ${error.message}`),
      });
      return (hasFailed) => {
        stop();
        setTimeout(() => {
          hasEnded = true;
          for (const socket of sockets) socket.destroy();
        }, LINGER_MS).unref();
        if (hadStrays() && hasFailed) {
          notes.add(IGNORED_PROXY);
          keep(this.#unproxied, by, MAX_REFUSALS);
        }
        return hasFailed ? [...notes] : [];
      };
    };
    return { prefix: relayPrefix(bash, { outward, served: reach.serves }), attendant };
  }

  #portsFor({ isReader, ports = [], serves }: Reach): number[] {
    const { terms, servicePorts } = this.#setting;
    const hosts = [...terms.hosts, ...this.#configured];
    const shared = isReader ? [] : [...servicePorts, ...localPortsIn(hosts)];
    return [...new Set([...ports, ...shared])].filter((port) => port !== serves);
  }

  #objection({ isReader }: Reach, destination: Destination): Refusal["why"] | null {
    const { terms } = this.#setting;
    if (isReader) return "reader";
    return terms.mode === "learning" || covers(terms.hosts, destination) ? null : "unlisted";
  }

  #refuse(refusal: Refusal): void {
    const { host, why } = refusal;
    if (this.#refused.has(host) || this.#refused.size >= MAX_REFUSALS || hostProblem(host)) return;
    this.#refused.set(host, refusal);
    this.#setting.job.log(`[network] ${explainRefusal(host, why)}`);
  }
}

function keep(items: Set<string>, item: string, max: number): void {
  if (items.size < max) items.add(item);
}
