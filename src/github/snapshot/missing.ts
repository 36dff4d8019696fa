/** Tells from a GraphQL reply that a repository, an issue or a pull request is gone. */

import { GraphqlResponseError } from "@octokit/graphql";
import { type Context, nameOf } from "../client/context.ts";
import { graphqlErrorsOf } from "../client/failures.ts";
import { isWithheld, shownPart } from "../client/withheld.ts";
import { RepositoryGone } from "../errors.ts";

/** Accepts a reply whose only errors say that an issue or pull request is missing. Any other error is thrown. */
export function withoutMissing(
  context: Context,
  error: unknown,
  aliases: readonly string[],
): { data: unknown; gone: Set<string> } {
  if (!(error instanceof GraphqlResponseError)) throw error;
  const missing = graphqlErrorsOf(error)
    .filter((each) => !isWithheld(each))
    .map(({ type, path }) => (type === "NOT_FOUND" ? path?.join(".") : null));
  if (missing.includes("repository")) {
    throw new RepositoryGone(`${nameOf(context)} was deleted, or the App no longer has access to it.`);
  }
  const gone = aliases.filter((alias) => missing.includes(`repository.${alias}`));
  if (gone.length === 0 || gone.length < missing.length) throw error;
  return { data: shownPart(error), gone: new Set(gone) };
}

/** Queries go by name, and a name can pass to another repository. */
export function refuseNamesake(context: Context, databaseId: number): void {
  if (databaseId !== context.id) {
    throw new RepositoryGone(`${nameOf(context)} is now the name of another repository.`);
  }
}
