/**
 * How a record is shown to GraphQL: an object with one property for each field that the stand-in has.
 * A property is a value, or a function of the field's arguments when it is costly or takes any.
 */

import { Refusal, unimplemented } from "../refusal.ts";
import { authorize, type Caller, reading } from "../state/access.ts";
import type { Node, Repository, World } from "../state/model.ts";

export type View = Record<string, unknown>;

/** A git object or ref, which has no record of its own. */
export interface GitNode {
  readonly kind: "GitObject" | "Ref";
  readonly repo: Repository;
  readonly name: string;
}

export interface Scene {
  readonly world: World;
  readonly caller: Caller;
  /** The view of any record. Views reach each other through this method, so their files need no import cycle. */
  show(node: Node | GitNode | undefined): View | null;
}

export interface Paging {
  readonly first?: number | null;
  readonly last?: number | null;
  readonly after?: string | null;
  readonly before?: string | null;
}

export interface Ordering {
  readonly orderBy?: { readonly field: string; readonly direction: "ASC" | "DESC" } | null;
}

export function requireRead(scene: Scene, repo: Repository, scope: string): void {
  authorize(scene.caller, repo, reading(scope));
}

export function identityView({ id, nodeId, createdAt }: Node): View {
  return { id: nodeId, databaseId: id, fullDatabaseId: `${id}`, createdAt };
}

function cursorAt(index: number): string {
  return Buffer.from(`cursor:${index}`).toString("base64");
}

function indexAt(cursor: string): number {
  const index = /^cursor:(\d+)$/.exec(Buffer.from(cursor, "base64").toString())?.[1];
  if (index === undefined) throw new Refusal(422, `\`${cursor}\` does not appear to be a valid cursor.`);
  return Number(index);
}

export function connection<T>(
  items: readonly T[],
  paging: Paging,
  show: (item: T) => View | null,
  edgeOf?: (item: T) => View,
): View {
  const { first, last, after, before } = paging;
  let start = after ? indexAt(after) + 1 : 0;
  let end = Math.min(before ? indexAt(before) : items.length, items.length);
  if (first) end = Math.min(end, start + first);
  if (last) start = Math.max(start, end - last);
  const page = items.slice(start, end);
  return {
    totalCount: items.length,
    nodes: () => page.map((item) => show(item)),
    edges: () =>
      page.map((item, offset) => ({
        ...edgeOf?.(item),
        cursor: cursorAt(start + offset),
        node: () => show(item),
      })),
    pageInfo: {
      hasPreviousPage: start > 0,
      hasNextPage: end < items.length,
      startCursor: page.length > 0 ? cursorAt(start) : null,
      endCursor: page.length > 0 ? cursorAt(end - 1) : null,
    },
  };
}

/** An empty connection, for what the stand-in leaves out, such as assignees. */
export function none(paging: Paging): View {
  return connection([], paging, () => null);
}

/** A connection of records, from which the newest may still be missing. */
export function records(scene: Scene, nodes: readonly Node[], paging: Paging): View {
  const settled = nodes.filter((node) => scene.world.hasSettled(node.bornAt));
  return connection(settled, paging, (node) => itemView(scene, node));
}

/** A record as an item of a list, where GitHub may give null for it. */
export function itemView(scene: Scene, node: Node): View | null {
  return scene.world.nullItems.has(node.nodeId) ? null : scene.show(node);
}

/** Orders items that are in order of creation. */
export function ordered<T extends { readonly updatedAt: string }>(
  items: readonly T[],
  { orderBy }: Ordering,
): T[] {
  const { field = "CREATED_AT", direction = "ASC" } = orderBy ?? {};
  if (field !== "CREATED_AT" && field !== "UPDATED_AT") throw unimplemented(`ordering by ${field}`);
  const ascending = items.toSorted((a, b) =>
    field === "UPDATED_AT" ? a.updatedAt.localeCompare(b.updatedAt) : 0,
  );
  return direction === "ASC" ? ascending : ascending.reverse();
}
