/** POST /graphql, executed on GitHub's published schema. */

import {
  buildClientSchema,
  type DocumentNode,
  execute,
  getOperationAST,
  getVariableValues,
  GraphQLError,
  type GraphQLFieldResolver,
  type GraphQLSchema,
  type IntrospectionQuery,
  OperationTypeNode,
  parse,
  validate,
} from "graphql";
import { LRUCache } from "lru-cache";
import { z } from "zod";
import { type Call, ok, type Reply, route } from "../call.ts";
import { QuotaSpent } from "../meter.ts";
import { notAccessible, Refusal, unimplemented } from "../refusal.ts";
import { accountOf, actorOf } from "../state/access.ts";
import type { Json } from "../state/model.ts";
import { measure } from "./limits.ts";
import { mutationRoot, queryRoot } from "./roots.ts";
import { createScene } from "./scene.ts";
import type { View } from "./view.ts";

const ERROR_TYPES: Record<number, string> = { 403: "FORBIDDEN", 404: "NOT_FOUND", 422: "UNPROCESSABLE" };

const TIMED_OUT = "We couldn't respond to your request in time.";

const requestSchema = z.object({
  query: z.string(),
  variables: z.record(z.string(), z.unknown()).nullish(),
  operationName: z.string().nullish(),
});

const validDocuments = new LRUCache<string, DocumentNode>({ max: 500 });
let published: Promise<GraphQLSchema> | undefined;

function githubSchema(): Promise<GraphQLSchema> {
  published ??= import("@octokit/graphql-schema").then(({ schema }) =>
    buildClientSchema(schema.json as IntrospectionQuery, { assumeValid: true }),
  );
  return published;
}

/**
 * Resolves a field, and refuses one that the view lacks or an argument that it ignores, so neither passes
 * unseen.
 */
const resolveField: GraphQLFieldResolver<View, unknown, Json> = (
  view,
  args,
  _,
  { parentType, fieldName, fieldNodes },
) => {
  const name = `${parentType.name}.${fieldName}`;
  if (!Object.hasOwn(view, fieldName)) throw unimplemented(`the GraphQL field ${name}`);
  const field = view[fieldName];
  const given = fieldNodes[0]?.arguments?.map((argument) => argument.name.value) ?? [];
  const unread = new Set(given.filter((argument) => argument in args));
  const watched = new Proxy(args, {
    get(target, key: string) {
      unread.delete(key);
      return target[key];
    },
  });
  const value = typeof field === "function" ? (field as (args: Json) => unknown)(watched) : field;
  if (unread.size > 0) throw unimplemented(`the argument ${[...unread].join(", ")} of ${name}`);
  return value;
};

/** Gives up on every list, as GitHub may on any field once a query has taken too much. */
const resolveInPart: typeof resolveField = (view, args, context, info) => {
  if (info.fieldName !== "nodes") return resolveField(view, args, context, info);
  const extensions = { type: "RESOURCE_LIMITS_EXCEEDED" };
  throw new GraphQLError("Resource limits for this query exceeded.", { extensions });
};

/** Refuses the App the fields that `answers` forbids. */
function resolverFor({ world, caller }: Call): typeof resolveField {
  const forbidden = accountOf(caller) === world.app.bot ? world.answers.forbiddenFields : [];
  if (forbidden.length === 0) return resolveField;
  return (view, args, context, info) => {
    if (forbidden.includes(`${info.parentType.name}.${info.fieldName}`)) throw notAccessible();
    return resolveField(view, args, context, info);
  };
}

function errorJson({ message, path, locations, originalError, extensions }: GraphQLError): Json {
  const isRefusal = originalError instanceof Refusal;
  // A fault of the stand-in's fails the whole request, where no client can overlook it.
  const isMeant = isRefusal
    ? originalError.status in ERROR_TYPES
    : originalError instanceof GraphQLError && "type" in extensions;
  if (path && originalError && !isMeant) throw originalError;
  const details = isRefusal ? (originalError.errors ?? []) : [];
  const reasons = details.map((detail) => (typeof detail === "string" ? detail : (detail as Json).message));
  return {
    type: isRefusal ? ERROR_TYPES[originalError.status] : extensions.type,
    message: reasons.join(" ") || message,
    path,
    locations,
  };
}

/** Unlike the specification, GitHub lets two fragments give one name two types, and gh relies on that. */
function isRefusedByGitHub({ message }: GraphQLError): boolean {
  return !message.includes("they return conflicting types");
}

function refuse(errors: readonly GraphQLError[]): Reply {
  return ok({ errors: errors.map(errorJson) });
}

async function answer(call: Call): Promise<Reply> {
  actorOf(call.caller);
  const { query, variables, operationName } = call.body(requestSchema);
  const schema = await githubSchema();
  const document = validDocuments.get(query) ?? parse(query);
  const mistakes = validDocuments.has(query) ? [] : validate(schema, document).filter(isRefusedByGitHub);
  if (mistakes.length > 0) return refuse(mistakes);
  validDocuments.set(query, document);

  const operation = getOperationAST(document, operationName);
  if (!operation) return refuse([new GraphQLError("An operation name is required")]);
  const values = getVariableValues(schema, operation.variableDefinitions ?? [], variables ?? {});
  if (values.errors) return refuse(values.errors);
  const size = measure({ schema, document, operation, variables: values.coerced });
  const isMutation = operation.operation === OperationTypeNode.MUTATION;
  const allowance = call.services.meter.of(call.caller);
  allowance.chargeGraphql(size.cost, isMutation);
  const heavy = call.services.heavyQueries();
  const givingUp = heavy && size.nodeCount > heavy.maxNodes ? heavy.answer : undefined;
  if (typeof givingUp === "number") return { status: givingUp, json: { message: TIMED_OUT } };

  const scene = createScene(call.world, call.caller);
  const { data, errors } = await execute({
    schema,
    document,
    operationName,
    variableValues: variables,
    rootValue: isMutation ? mutationRoot(scene) : queryRoot(scene, size, allowance.quota("graphql")),
    fieldResolver: givingUp ? resolveInPart : resolverFor(call),
  });
  return ok({ data, errors: errors?.map(errorJson) });
}

export const graphqlRoute = route("POST /graphql", (call) =>
  answer(call).catch((error: unknown) => {
    if (error instanceof GraphQLError) return refuse([error]);
    if (error instanceof QuotaSpent)
      return ok({ errors: [{ type: "RATE_LIMITED", message: error.message }] });
    throw error;
  }),
);
