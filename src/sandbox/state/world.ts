/** An empty GitHub: its clock, its id sequences and its accounts. */

import type { Account, App, Identity, Node, NodeKind, Permissions, World, Writing } from "./model.ts";

/** Each kind counts from its own start, so ids of different kinds say nothing about order. */
const SEQUENCES: Record<NodeKind, readonly [prefix: string, start: number]> = {
  Account: ["U", 11_000_000],
  Repository: ["R", 22_000_000],
  Label: ["LA", 33_000_000],
  Workflow: ["W", 44_000_000],
  Reaction: ["REA", 55_000_000],
  QueueEntry: ["MQE", 66_000_000],
  Thread: ["PRRT", 77_000_000],
  Review: ["PRR", 300_000_000],
  Pull: ["PR", 400_000_000],
  Issue: ["I", 500_000_000],
  ReviewComment: ["PRRC", 600_000_000],
  IssueEvent: ["E", 700_000_000],
  Artifact: ["A", 800_000_000],
  IssueComment: ["IC", 900_000_000],
  Status: ["SC", 1_000_000_000],
  CheckSuite: ["CS", 1_100_000_000],
  CheckRun: ["CR", 1_200_000_000],
  Run: ["WFR", 1_300_000_000],
  ReadyEvent: ["RFRE", 1_400_000_000],
  Activity: ["PSH", 1_500_000_000],
};

const APP_ID = 424_242;
const ACTIONS_APP_ID = 15_368;
const INSTALLATION_ID = 8_080_808;

interface WorldOptions
  extends Pick<
    World,
    "origin" | "directory" | "answers" | "isEnterpriseServer" | "now" | "stage" | "publish" | "trigger"
  > {
  readonly permissions: Permissions;
  readonly events: readonly string[];
  readonly listLagMs: number;
}

type Registry = Pick<World, "origin" | "accounts" | "nodes" | "identify">;

export function toTimestamp(date: Date): string {
  return `${date.toISOString().slice(0, 19)}Z`;
}

export function createWorld({ permissions, events, listLagMs, ...options }: WorldOptions): World {
  const issued = new Map<NodeKind, number>();
  const registry: Registry = {
    origin: options.origin,
    accounts: new Map(),
    nodes: new Map(),
    identify<Kind extends NodeKind>(kind: Kind): Identity<Kind> {
      const [, start] = SEQUENCES[kind];
      const id = (issued.get(kind) ?? start) + 1;
      issued.set(kind, id);
      const now = options.now();
      return { kind, id, nodeId: nodeIdOf(kind, id), createdAt: toTimestamp(now), bornAt: now.getTime() };
    },
  };
  return {
    ...options,
    ...registry,
    app: addApp(registry, { id: APP_ID, slug: "slicewise", permissions, events }),
    actionsApp: addApp(registry, { id: ACTIONS_APP_ID, slug: "github-actions", permissions: {}, events: [] }),
    installationId: INSTALLATION_ID,
    repositories: new Map(),
    nullItems: new Set(),
    timestamp: () => toTimestamp(options.now()),
    hasSettled: (instant) => listLagMs === 0 || options.now().getTime() - instant >= listLagMs,
  };
}

export function nodeIdOf(kind: NodeKind, id: number): string {
  return `${SEQUENCES[kind][0]}_${Buffer.from(String(id)).toString("base64url")}`;
}

/** Makes a record reachable by its id. */
export function remember<T extends Node>(world: Pick<World, "nodes">, node: T): T {
  world.nodes.set(node.nodeId, node);
  return node;
}

export function accountNamed(world: Registry, login: string, type: Account["type"]): Account {
  const known = world.accounts.get(login.toLowerCase());
  if (known) return known;
  const account = remember<Account>(world, {
    ...world.identify("Account"),
    origin: world.origin,
    login,
    type,
  });
  world.accounts.set(login.toLowerCase(), account);
  return account;
}

export function addApp(world: Registry, details: Omit<App, "bot">): App {
  const bot = accountNamed(world, `${details.slug}[bot]`, "Bot");
  bot.app ??= { ...details, bot };
  return bot.app;
}

/** What a list shows: everything but the items that are too new. */
export function listed<T extends { readonly bornAt: number }>(world: World, items: readonly T[]): T[] {
  return items.filter((item) => world.hasSettled(item.bornAt));
}

/** A text as GitHub reads it back. If that is normalised, each emoji becomes a short code, here by its number. */
export function asStored({ answers }: World, text: string): string {
  if (!answers.textIsNormalised) return text;
  return text
    .replace(/\p{Extended_Pictographic}\uFE0F?/gu, (emoji) => `:u${emoji.codePointAt(0)?.toString(16)}:`)
    .split("\n")
    .map((line) => line.trimEnd())
    .join("\n")
    .trim();
}

export function newWriting(repo: Writing["repo"], author: Account, body: string): Writing {
  return { repo, author, body, updatedAt: repo.world.timestamp(), reactions: [] };
}
