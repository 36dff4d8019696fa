/** What is left of a GraphQL reply when GitHub forbids some of its fields. */

import { GraphqlResponseError } from "@octokit/graphql";
import { graphqlErrorsOf } from "./failures.ts";

type FieldError = ReturnType<typeof graphqlErrorsOf>[number];
type Path = readonly (string | number)[];

/** Null in one of these fields already means "not known". A comment's author is not among them: it decides what counts. */
const DISPENSABLE =
  /\.(?:app|actor|editor|mergedBy|resolvedBy|commit|mergeCommit|item\d+\.author)(?:\.(?:login|oid|databaseId))?$/;

/** Whether an error only forbids a field that can be done without, or a part of one item in a list. */
export function isWithheld({ type, path }: FieldError): boolean {
  return type === "FORBIDDEN" && !!path && (DISPENSABLE.test(path.join(".")) || placeOfItem(path) !== -1);
}

/**
 * The data beside the errors. A list item that lacks a field which matters becomes null, so that it never passes for
 * a whole one. A suite whose workflow is forbidden is kept and marked, since its status still tells how the run went.
 */
export function shownPart(error: GraphqlResponseError<unknown>): unknown {
  for (const { path } of graphqlErrorsOf(error).filter(isWithheld)) {
    if (!path || DISPENSABLE.test(path.join("."))) continue;
    const [run, item] = [path.indexOf("workflowRun"), placeOfItem(path)];
    if (run === -1) assignAt(error.data, path.slice(0, item), { [String(path[item])]: null });
    else assignAt(error.data, path.slice(0, run), { workflowRun: null, isRunWithheld: true });
  }
  return error.data;
}

/** Accepts a reply whose only errors are withheld parts. Any other error is thrown. */
export function withoutWithheld(error: unknown): unknown {
  return shownPart(partialReply(error, isWithheld));
}

/** The error as a reply with data, if all that went wrong can be borne. Otherwise it is thrown. */
export function partialReply(
  error: unknown,
  isBearable: (error: FieldError) => boolean,
): GraphqlResponseError<unknown> {
  const errors = graphqlErrorsOf(error);
  if (error instanceof GraphqlResponseError && errors.length > 0 && errors.every(isBearable)) return error;
  throw error;
}

/** Where a path has the index of its innermost list item, or -1. */
function placeOfItem(path: Path): number {
  return path.findLastIndex((step) => typeof step === "number");
}

/** Nothing is changed if GitHub has already put null in place of a parent. */
function assignAt(data: unknown, path: Path, fields: object): void {
  const target = path.reduce((parent, step) => (isObject(parent) ? parent[step] : null), data);
  if (isObject(target)) Object.assign(target, fields);
}

function isObject(value: unknown): value is Record<string | number, unknown> {
  return typeof value === "object" && value !== null;
}
