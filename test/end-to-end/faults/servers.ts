import { slicewise, spawnServer } from "../../support/serve.ts";

type Server = ReturnType<typeof spawnServer>;

/** The `slicewise serve` processes of one play. They share a folder, and so by default a data file. */
export class Servers {
  /** Set when one ends without being told to. */
  crash: string | undefined;
  readonly #folder: string;
  readonly #cli: string | undefined;
  readonly #env: Record<string, string>;
  readonly #all: Server[] = [];
  readonly #live = new Set<Server>();
  #deliveries = 0;
  #isClosed = false;

  constructor(folder: string, cli: string | undefined, env: Record<string, string>) {
    this.#folder = folder;
    this.#cli = cli;
    this.#env = env;
  }

  get live(): Server[] {
    return [...this.#live];
  }

  start(env: Record<string, string> = {}): void {
    if (this.#isClosed) return;
    const server = spawnServer({ ...this.#env, ...env }, this.#folder, { cli: this.#cli });
    this.#all.push(server);
    this.#live.add(server);
    void server.ended.then((code) => {
      if (this.#live.delete(server)) this.crash = `A server exited by itself, with ${code}.`;
    });
  }

  /** Gives their exit codes. */
  stop(signal: NodeJS.Signals, servers = this.live) {
    for (const server of servers) this.#live.delete(server);
    return Promise.all(servers.map((server) => server.stop(signal)));
  }

  /** Another command, as an operator would run it beside them. */
  run(args: string[], env: Record<string, string> = {}) {
    return slicewise(args, { ...this.#env, ...env }, this.#folder);
  }

  /** In turn, as a load balancer would choose. */
  nextWebhookUrl(): string | undefined {
    const urls = this.live.flatMap((server) => server.webhookUrl() ?? []);
    return urls[this.#deliveries++ % urls.length];
  }

  /** One for each live server; NaN while it is starting. */
  metric(name: string): Promise<number[]> {
    const read = async (url: string | undefined) => {
      const text = url ? await (await fetch(new URL("/metrics", url))).text() : "";
      return Number(new RegExp(`^${name} (.*)$`, "m").exec(text)?.[1]);
    };
    return Promise.all(this.live.map((server) => read(server.webhookUrl()).catch(() => Number.NaN)));
  }

  async areAtRest(): Promise<boolean> {
    const due = await this.metric("slicewise_keys_due");
    return due.length > 0 && due.every((count) => count === 0);
  }

  log(): string {
    return this.#all.map((server) => server.log()).join("");
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.stop("SIGKILL");
  }
}
