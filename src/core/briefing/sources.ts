import { type Reference, referencesIn } from "../markdown/visible/references.ts";
import type { Post } from "../model/facts.ts";
import type { Comment } from "../model/snapshot.ts";
import { visibleBody } from "../words/visible-words.ts";

/** A description or a writer's comment, whose links and images agents may get too. */
export interface Source {
  readonly post: Post;
  readonly references: readonly Reference[];
  /** When a comment was written. It is null for a description. */
  readonly writtenAt: number | null;
}

export function descriptionSource(on: number, visible: string): Source {
  return { post: { kind: "description", on }, references: referencesIn(visible), writtenAt: null };
}

export function commentSource(on: number, comment: Comment): Source {
  const { kind, databaseId: id, createdAt: writtenAt } = comment;
  return { post: { kind, on, id }, references: referencesIn(visibleBody(comment).text), writtenAt };
}

/** The first item of each list, then the second of each, and so on, so that one long list crowds no other out. */
export function inTurns<Item>(lists: readonly (readonly Item[])[]): Item[] {
  return lists
    .flatMap((list) => list.map((item, place) => ({ item, place })))
    .sort((a, b) => a.place - b.place)
    .map(({ item }) => item);
}
