/** Reads one page of merged pull requests, at a size that GitHub answers. */

import { z } from "zod";
import { type FileLocation, idOf, OWNERS_REPOSITORY, usualFilesOf } from "../../core/config/location.ts";
import type { StoredFile } from "../../core/model/snapshot.ts";
import type { Access } from "../../core/report/writers.ts";
import { parseReply } from "../client/api.ts";
import { type Context, nameOf } from "../client/context.ts";
import { graphqlErrorsOf } from "../client/failures.ts";
import { atSizeThatFits, type Sizes } from "../client/query-sizes.ts";
import { isWithheld, partialReply, shownPart } from "../client/withheld.ts";
import { RepositoryGone } from "../errors.ts";
import { type Connection, connection, queryPages } from "../snapshot/pages.ts";
import { accessNode } from "./access.ts";
import { MERGES_PAGE, openingDocument } from "./documents.ts";
import { type MergeNode, mergeNode } from "./merge.ts";

/** GitHub's 10-second time limit is the tight one, and long comments by bots use it up. */
const MERGES_PER_QUERY: Sizes = { name: "merges", steps: [25, 10, 5, 2, 1] };

/** A report can do without these, and many tokens may not read them. */
const OPTIONAL = /^(?:owners|repository\.(?:collaborators|config\d))\b/;

const REQUEST = "the query for merged pull requests";

const fileNode = z
  .object({
    oid: z.string(),
    byteSize: z.int().optional(),
    text: z.string().nullish(),
    isTruncated: z.boolean().optional(),
  })
  .nullable()
  .transform((node) =>
    node?.byteSize === undefined
      ? null
      : { blob: node.oid, size: node.byteSize, text: node.isTruncated ? null : (node.text ?? null) },
  );

const configFiles = z.object({ config0: fileNode, config1: fileNode });
const page = z.object({ pullRequests: connection(mergeNode) });

const openingSchema = z.object({
  repository: page.extend({
    ...configFiles.shape,
    nameWithOwner: z.string(),
    collaborators: accessNode.nullish(),
  }),
  owners: configFiles.nullable(),
});

export type Page = Connection<MergeNode>;

export interface Opening {
  /** The repository's name as GitHub now spells it. */
  readonly name: string;
  /** The repository's and its owner's config files, by `idOf`. A file that is not plain UTF-8 has no text. */
  readonly configFiles: ReadonlyMap<string, (StoredFile & { readonly text: string | null }) | null>;
  /** Whether the token may not read the repository's files. */
  readonly isConfigHidden: boolean;
  /** Null if GitHub does not list the collaborators for this token. */
  readonly access: Access | null;
}

export async function readOpening(context: Context, most: number): Promise<{ opening: Opening; page: Page }> {
  const ask = (withAccess: boolean): Promise<Reply> =>
    query(context, openingDocument({ withAccess }), null, most);
  // A token's missing scope fails the whole query, where a person's missing access fails only the field.
  const { data, refused } = await ask(true).catch((error: unknown) => {
    if (!graphqlErrorsOf(error).some(({ type }) => type === "INSUFFICIENT_SCOPES")) throw error;
    return ask(false);
  });
  const { repository, owners } = parseReply(openingSchema, data, REQUEST);
  const found = [repository.config0, repository.config1, owners?.config0, owners?.config1];
  const locations: FileLocation[] = [context.at, { ...context.at, repo: OWNERS_REPOSITORY }].flatMap(
    usualFilesOf,
  );
  const opening = {
    name: repository.nameWithOwner,
    configFiles: new Map(locations.map((location, index) => [idOf(location), found[index] ?? null])),
    isConfigHidden: refused.includes("repository.config0"),
    access: repository.collaborators ?? null,
  };
  return { opening, page: repository.pullRequests };
}

export async function readPage(context: Context, cursor: string, most: number): Promise<Page> {
  const { data } = await query(context, MERGES_PAGE, cursor, most);
  return parseReply(z.object({ repository: page }), data, REQUEST).repository.pullRequests;
}

interface Reply {
  readonly data: unknown;
  /** The paths of the optional fields that GitHub refused. */
  readonly refused: readonly string[];
}

function query(context: Context, document: string, cursor: string | null, most: number): Promise<Reply> {
  async function atSize(size: number): Promise<Reply> {
    const variables = { ...context.at, size, cursor };
    try {
      // A page that is too heavy is split first. Only a lone pull request has its lists made shorter.
      const data = await (size > 1
        ? context.api.query(document, variables)
        : queryPages(context, document, variables));
      return { data, refused: [] };
    } catch (error) {
      return withoutOptional(context, error);
    }
  }
  return atSizeThatFits(context, MERGES_PER_QUERY, atSize, most);
}

function withoutOptional(context: Context, error: unknown): Reply {
  const errors = graphqlErrorsOf(error);
  if (errors.some(({ type, path }) => type === "NOT_FOUND" && path?.join() === "repository"))
    throw new RepositoryGone(`GitHub shows no repository ${nameOf(context)}.`);
  const isOptional = ({ type, path }: (typeof errors)[number]): boolean =>
    (type === "NOT_FOUND" || type === "FORBIDDEN") && OPTIONAL.test(path?.join(".") ?? "");
  const reply = partialReply(error, (each) => isOptional(each) || isWithheld(each));
  return {
    data: shownPart(reply),
    refused: errors.filter(isOptional).map(({ path }) => path?.join(".") ?? ""),
  };
}
