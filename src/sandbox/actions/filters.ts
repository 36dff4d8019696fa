/** Whether a workflow's `on:` asks for an event. */

import { minimatch } from "minimatch";
import { z } from "zod";

const list = z.union([z.string().transform((one) => [one]), z.array(z.string())]).optional();

export const filtersSchema = z
  .object({
    types: list,
    branches: list,
    "branches-ignore": list,
    tags: list,
    "tags-ignore": list,
    paths: list,
    "paths-ignore": list,
  })
  .nullable();

type Filters = NonNullable<z.infer<typeof filtersSchema>>;

export interface Subject {
  readonly action?: string;
  /** The full name of the ref. For a pull request or a merge group, it is the base's. */
  readonly ref: string;
  readonly changedPaths: () => readonly string[];
}

const DEFAULT_TYPES = ["opened", "synchronize", "reopened", "checks_requested"];

export function passes(filters: Filters, { action, ref, changedPaths }: Subject): boolean {
  if (action !== undefined && !(filters.types ?? DEFAULT_TYPES).includes(action)) return false;
  const [, space, name = ""] = /^refs\/(heads|tags)\/(.+)$/.exec(ref) ?? [];
  if (!space) return false;
  const [own, other] = space === "heads" ? (["branches", "tags"] as const) : (["tags", "branches"] as const);
  const has = (kind: "branches" | "tags" | "paths"): boolean =>
    Boolean(filters[kind] ?? filters[`${kind}-ignore`]);
  const allows = (kind: "branches" | "tags" | "paths", value: string): boolean =>
    matches(filters[kind] ?? ["**"], value) && !matches(filters[`${kind}-ignore`] ?? [], value);

  // A filter on only one kind of ref shuts out the other kind.
  if (has(own) ? !allows(own, name) : has(other)) return false;
  return own === "tags" || !has("paths") || changedPaths().some((path) => allows("paths", path));
}

/** The last pattern that matches decides, and one that starts with `!` excludes. */
function matches(patterns: readonly string[], value: string): boolean {
  const last = patterns.findLast((pattern) => {
    // GitHub's `**` crosses directories even inside a name, as in `**.js`.
    const glob = pattern.replace(/^!/, "").replace(/(?<=[^/])\*\*|\*\*(?=[^/])/g, "{*,*/**/*}");
    return minimatch(value, glob, { dot: true, nocomment: true, nonegate: true });
  });
  return last !== undefined && !last.startsWith("!");
}
