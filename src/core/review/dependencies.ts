import {
  bearsOnDependencies,
  type DependencyChanges,
  dependencyChanges,
} from "../change/dependencies/changes.ts";
import type { Pull } from "../model/snapshot.ts";
import type { Turn } from "../turn/turn.ts";

/** What a sheet must say of a change's dependencies, or null if it touches none. */
export function unacceptedDependencies(
  { facts, state: { adopted } }: Turn,
  { baseHead, head }: Pick<Pull, "baseHead" | "head">,
): DependencyChanges | null {
  const { files } = facts.diff(baseHead, head);
  if (!files.some(bearsOnDependencies)) return null;
  const readBlobs = (blobs: readonly string[]): Map<string, string> => {
    const queries = blobs.map((blob) => ({ blob }));
    facts.require("text", queries);
    return new Map(queries.map((query) => [query.blob, facts.get("text", query)]));
  };
  const accepted = adopted?.by ? (adopted.plan.dependencies ?? []) : [];
  return dependencyChanges(files, facts.get("tree", { commit: head }), readBlobs, accepted);
}
