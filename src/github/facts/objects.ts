import { z } from "zod";
import type { Diff, DiffFile, Tree } from "../../core/model/facts.ts";
import { cached } from "../client/caches.ts";
import { type Context, REPO } from "../client/context.ts";
import { nullOn } from "../client/failures.ts";

const withSha = z.object({ sha: z.string() });

const treeSchema = z.object({
  truncated: z.boolean(),
  tree: z.array(
    z.object({
      path: z.string(),
      mode: z.string(),
      type: z.string(),
      sha: z.string(),
      size: z.int().default(0),
    }),
  ),
});

const blobSchema = z.object({ encoding: z.literal("base64"), content: z.string() });

const comparedFile = z.object({
  filename: z.string(),
  status: z.string(),
  previous_filename: z.string().optional(),
  patch: z.string().optional(),
  changes: z.int().optional(),
});

/** GitHub gives null or an empty object for an address that belongs to no account. */
const commitAuthor = z.object({ login: z.string().optional() }).nullish();

const comparisonSchema = z.object({
  merge_base_commit: withSha,
  behind_by: z.int(),
  commits: z.array(z.object({ sha: z.string(), parents: z.array(withSha), author: commitAuthor })),
  files: z.array(comparedFile).default([]),
});

export async function readBranch({ api, at }: Context, name: string): Promise<string | null> {
  const ref = api.get(z.object({ object: withSha }), `${REPO}/git/ref/{ref}`, {
    ...at,
    ref: `heads/${name}`,
  });
  return (await nullOn([404], ref))?.object.sha ?? null;
}

export function readBlob(context: Context, sha: string): Promise<Uint8Array> {
  return cached(context, context.caches.blobs, [sha], async () => {
    const blob = await context.api.getOnce(blobSchema, `${REPO}/git/blobs/{sha}`, { ...context.at, sha });
    return new Uint8Array(Buffer.from(blob.content, "base64"));
  });
}

export function readTree(context: Context, commit: string): Promise<Tree> {
  return cached(context, context.caches.trees, [commit], async () => {
    const params = { ...context.at, commit, recursive: "1" };
    const { tree, truncated } = await context.api.getOnce(treeSchema, `${REPO}/git/trees/{commit}`, params);
    const files = tree.filter(({ type }) => type !== "tree");
    return {
      entries: new Map(files.map(({ path, mode, sha, size }) => [path, { mode, sha, size }])),
      isTruncated: truncated,
    };
  });
}

/** A comparison stops at 300 files and has no modes, so the list of files comes from the two trees. */
export function readDiff(context: Context, base: string, head: string): Promise<Diff> {
  return cached(context, context.caches.diffs, [base, head], async () => {
    const params = { ...context.at, basehead: `${base}...${head}` };
    const comparison = await context.api.getOnce(comparisonSchema, `${REPO}/compare/{basehead}`, params);
    const mergeBase = comparison.merge_base_commit.sha;
    const [before, after] = await Promise.all([readTree(context, mergeBase), readTree(context, head)]);
    return {
      mergeBase,
      behindBy: comparison.behind_by,
      commits: comparison.commits.map(({ sha, parents, author }) => ({
        sha,
        parents: parents.map((one) => one.sha),
        author: author?.login,
      })),
      files: changedFiles(before, after, comparison.files),
      isComplete: !before.isTruncated && !after.isTruncated,
    };
  });
}

/** GitHub refuses to compare unrelated histories, and gives up on a very large change in several ways. */
export function readDiffIfAny(context: Context, base: string, head: string): Promise<Diff | null> {
  return nullOn([404, 422, 500, 502, 504], readDiff(context, base, head));
}

function changedFiles(from: Tree, to: Tree, compared: readonly z.infer<typeof comparedFile>[]): DiffFile[] {
  const listed = new Map(compared.map((file) => [file.filename, file]));
  const renames = new Map<string, DiffFile["renamed"]>();
  for (const { filename, status, previous_filename: previous } of compared) {
    if (status !== "renamed" || previous === undefined) continue;
    renames.set(filename, { from: previous }).set(previous, { to: filename });
  }

  return [...new Set([...from.entries.keys(), ...to.entries.keys()])].sort().flatMap((path) => {
    const before = from.entries.get(path) ?? null;
    const after = to.entries.get(path) ?? null;
    if (before?.sha === after?.sha && before?.mode === after?.mode) return [];
    // A truncated listing does not show that a file is absent.
    if ((!before && from.isTruncated) || (!after && to.isTruncated)) return [];
    const file = listed.get(path);
    const renamed = renames.get(path) ?? null;
    // The lines of a moved file are counted once, at its new path.
    const lines = file?.changes ?? (renamed && "to" in renamed ? 0 : null);
    return [{ path, before, after, patch: file?.patch ?? null, lines, renamed }];
  });
}
