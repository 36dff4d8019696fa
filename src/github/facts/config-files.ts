import { GraphqlResponseError } from "@octokit/graphql";
import { z } from "zod";
import { CONFIG_PATHS, type FileLocation, type RepositoryName } from "../../core/config/location.ts";
import { MAX_CONFIG_BYTES, TOO_LARGE } from "../../core/config/parse.ts";
import type { ConfigChange, FileContent } from "../../core/model/facts.ts";
import type { FoundFile, StoredFile } from "../../core/model/snapshot.ts";
import { parseReply } from "../client/api.ts";
import { cached } from "../client/caches.ts";
import { type Context, REPO } from "../client/context.ts";
import { graphqlErrorsOf, nullOn } from "../client/failures.ts";
import { aliasOf, FILE } from "../snapshot/documents.ts";
import { fileNode } from "../snapshot/nodes.ts";
import { readBlob } from "./objects.ts";

/** Reads the config files that a snapshot lacks: other repositories', and those a pull request proposes. */

const FILES_PER_QUERY = 50;
const MAX_COMPARED_FILES = 300;

const FORBIDDEN: FoundFile = {
  unreadable:
    "GitHub does not let the App read it. Install the App there, and check the owner's IP allow list.",
};

const replySchema = z.record(z.string(), z.object({ object: fileNode }).nullable());

const comparisonSchema = z.object({
  files: z.array(z.object({ filename: z.string(), previous_filename: z.string().optional() })).default([]),
});

/** Looks up files in any repositories, many to a request. The answers are in the order of `files`. */
export async function findFiles(
  context: Context,
  files: readonly FileLocation[],
  revision = "HEAD",
): Promise<FoundFile[]> {
  const found: FoundFile[] = [];
  for (let start = 0; start < files.length; start += FILES_PER_QUERY) {
    found.push(...(await findBatch(context, files.slice(start, start + FILES_PER_QUERY), revision)));
  }
  return found;
}

async function findBatch(
  context: Context,
  files: readonly FileLocation[],
  revision: string,
): Promise<FoundFile[]> {
  const variables = Object.fromEntries(
    files.flatMap(({ owner, repo, path }, n) => [
      [`owner${n}`, owner],
      [`repo${n}`, repo],
      [`file${n}`, `${revision}:${path}`],
    ]),
  );
  const fields = files.map(
    (_file, n) =>
      `${aliasOf(n)}: repository(owner: $owner${n}, name: $repo${n}) { object(expression: $file${n}) ${FILE} }`,
  );
  const declared = Object.keys(variables).map((name) => `$${name}: String!`);
  const { data, forbidden } = await context.api
    .query(`query Files(${declared.join(", ")}) { ${fields.join("\n")} }`, variables)
    .then((whole) => ({ data: whole, forbidden: new Set<unknown>() }), withoutHidden);
  const reply = parseReply(replySchema, data, "the query for config files");
  return files.map((_file, n) =>
    forbidden.has(aliasOf(n)) ? FORBIDDEN : (reply[aliasOf(n)]?.object ?? null),
  );
}

/**
 * Accepts a reply whose only errors are missing or forbidden repositories. Any other error is thrown, so that
 * an outage never passes for a missing file.
 */
function withoutHidden(error: unknown): { data: unknown; forbidden: Set<unknown> } {
  const errors = graphqlErrorsOf(error);
  const isHidden = errors.every(({ type, path }) => path && (type === "NOT_FOUND" || type === "FORBIDDEN"));
  if (!(error instanceof GraphqlResponseError) || errors.length === 0 || !isHidden) throw error;
  const forbidden = errors.filter(({ type }) => type === "FORBIDDEN").map(({ path }) => path?.[0]);
  return { data: error.data, forbidden: new Set(forbidden) };
}

/** Reads a config file, without downloading one that is too large. */
export async function readConfigFile(
  context: Context,
  { owner, repo }: RepositoryName,
  file: StoredFile,
): Promise<FileContent> {
  if (file.size > MAX_CONFIG_BYTES) return { unreadable: TOO_LARGE };
  return readBlob({ ...context, at: { owner, repo } }, file.blob);
}

export async function readConfigChanges(
  context: Context,
  base: string,
  head: string,
): Promise<ConfigChange[]> {
  const changed = await cached(context, context.caches.configChanges, [base, head], async () => {
    const paths = await changedConfigPaths(context, base, head);
    const found = await findFiles(
      context,
      paths.map((path) => ({ ...context.at, path })),
      head,
    );
    return paths.map((path, index) => ({ path, file: found[index] ?? null }));
  });
  return Promise.all(
    changed.map(async ({ path, file }) => ({
      path,
      content: file && "blob" in file ? await readConfigFile(context, context.at, file) : file,
    })),
  );
}

/** The config paths that differ between two commits, or all of them if GitHub cannot list the change. */
async function changedConfigPaths(context: Context, base: string, head: string): Promise<readonly string[]> {
  const params = { ...context.at, basehead: `${base}...${head}` };
  const comparison = await nullOn(
    [404, 422],
    context.api.getOnce(comparisonSchema, `${REPO}/compare/{basehead}`, params),
  );
  if (!comparison || comparison.files.length >= MAX_COMPARED_FILES) return CONFIG_PATHS;
  return CONFIG_PATHS.filter((path) =>
    comparison.files.some((file) => file.filename === path || file.previous_filename === path),
  );
}
