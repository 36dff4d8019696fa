/** Which branches a workflow's `on:` admits. `init` and `doctor` both judge by it. */

import { z } from "zod";

const PULL_EVENTS = ["pull_request", "pull_request_target"];

/** A pattern with more wildcards matches nothing, since trying it could take hours. */
const MAX_WILDCARDS = 6;

const patterns = z.union([z.array(z.coerce.string()), z.string().transform((one) => [one])]).nullish();
const filtersSchema = z
  .object({
    branches: patterns,
    "branches-ignore": patterns,
    tags: patterns,
    "tags-ignore": patterns,
    types: patterns,
  })
  .catch({});

type Filters = z.infer<typeof filtersSchema>;

export const triggersSchema = z.union([
  z
    .union([z.string(), z.array(z.string())])
    .transform((events) =>
      Object.fromEntries([events].flat().map((event): [string, Filters] => [event, {}])),
    ),
  z.record(z.string(), filtersSchema),
]);

export type Triggers = z.infer<typeof triggersSchema>;

/** The events by which the workflow guards one of `branches`, with pull requests first. */
export function guardingEvents(on: Triggers, branches: readonly string[]): string[] {
  const followsCommits = (event: string): boolean => on[event]?.types?.includes("synchronize") ?? true;
  return ["pull_request", "merge_group", "push"].filter(
    (event) =>
      branches.some((branch) => admits(on[event], branch)) &&
      (event === "merge_group" || followsCommits(event)),
  );
}

export function runsFor(on: Triggers, head: string, base: string): boolean {
  return admits(on.push, head) || PULL_EVENTS.some((event) => admits(on[event], base));
}

/** The edit that makes the workflow run for Slicewise's pull requests, the last of which goes into `base`. */
export function fixFor(on: Triggers, base: string): string {
  const event = PULL_EVENTS.find((name) => name in on);
  const filters = on[event ?? "push"];
  const lineOf = (key: string, list: readonly string[]): string =>
    `\`${key}: [${list.map((name) => (/^[a-z][\w/-]*$/i.test(name) ? name : JSON.stringify(name))).join(", ")}]\``;
  if (filters?.["branches-ignore"]) {
    return `Make \`on.${event ?? "push"}.branches-ignore\` spare \`slicewise/**\`, or add the line \`pull_request:\` under \`on\`, with no filter.`;
  }
  // A workflow for pushes may also deploy what is pushed, so its filter is left alone.
  if (!event) return "Add the line `pull_request:` under `on`, and keep any job that deploys to pushes.";
  const listed = filters?.branches ?? [];
  const added = [
    ...(matches(listed, base) ? [] : [base]),
    ...(listed.at(-1) === "slicewise/**" ? [] : ["slicewise/**"]),
  ];
  const line = lineOf("branches", [...listed, ...added]);
  return `Add ${added.map((name) => `\`${name}\``).join(" and ")} at the end of \`on.${event}.branches\`: ${line}`;
}

function admits(filters: Filters | undefined, branch: string): boolean {
  if (!filters) return false;
  const { branches, "branches-ignore": ignored } = filters;
  if (branches) return matches(branches, branch);
  // A filter on tags alone shuts out every branch.
  return ignored ? !matches(ignored, branch) : !filters.tags && !filters["tags-ignore"];
}

/** The last pattern that matches decides, and one that starts with `!` excludes. */
function matches(list: readonly string[], branch: string): boolean {
  const last = list.findLast(
    (pattern) =>
      (pattern.match(/\*\*?|[?+]/g) ?? []).length <= MAX_WILDCARDS &&
      toRegExp(pattern.replace(/^!/, ""))?.test(branch),
  );
  return last !== undefined && !last.startsWith("!");
}

/** GitHub's filters are not globs: `?` and `+` apply to the character before them. */
function toRegExp(pattern: string): RegExp | null {
  const source = pattern.replace(/\\(.)|\*\*\/?|\*|\[[\w-]+\]|[^\w/?+]/g, (token, escaped?: string) => {
    if (token.startsWith("**")) return token.endsWith("/") ? "(?:.*/)?" : ".*";
    if (token === "*") return "[^/]*";
    return token.length > 2 ? token : (escaped ?? token).replace(/\W/, "\\$&");
  });
  try {
    // A `?` or `+` with nothing before it to repeat would not compile.
    return new RegExp(`^${source.replace(/(?<=^|(?<!\\)[*?+])[?+]+/g, "")}$`);
  } catch {
    // A range such as [z-a] is no pattern.
    return null;
  }
}
