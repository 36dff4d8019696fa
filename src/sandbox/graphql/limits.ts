/** The limits that GitHub checks before it runs a query: page sizes, and the number of nodes. */

import {
  type DocumentNode,
  type FieldNode,
  getNamedType,
  GraphQLError,
  type GraphQLNamedType,
  type GraphQLSchema,
  isInterfaceType,
  isObjectType,
  Kind,
  type OperationDefinitionNode,
  type SelectionSetNode,
  valueFromASTUntyped,
} from "graphql";

const MAX_PAGE = 100;
const MAX_NODES = 500_000;

interface Request {
  readonly schema: GraphQLSchema;
  readonly document: DocumentNode;
  readonly operation: OperationDefinitionNode;
  readonly variables: Record<string, unknown>;
}

type Selected = { readonly node: FieldNode; readonly parent: GraphQLNamedType | null | undefined };

function tooMuch(type: string, message: string, node?: FieldNode): GraphQLError {
  return new GraphQLError(message, { nodes: node, extensions: { type } });
}

function fieldsIn(
  request: Request,
  set: SelectionSetNode | undefined,
  parent: Selected["parent"],
): Selected[] {
  return (set?.selections ?? []).flatMap((selection) => {
    if (selection.kind === Kind.FIELD) return [{ node: selection, parent }];
    const fragment =
      selection.kind === Kind.INLINE_FRAGMENT
        ? selection
        : request.document.definitions
            .filter((definition) => definition.kind === Kind.FRAGMENT_DEFINITION)
            .find(({ name }) => name.value === selection.name.value);
    const condition = fragment?.typeCondition?.name.value;
    return fieldsIn(request, fragment?.selectionSet, condition ? request.schema.getType(condition) : parent);
  });
}

function pageSize(request: Request, node: FieldNode, children: readonly Selected[]): number {
  const name = node.name.value;
  const sizes = (node.arguments ?? [])
    .filter((argument) => ["first", "last"].includes(argument.name.value))
    .map((argument) => valueFromASTUntyped(argument.value, request.variables))
    .filter((size) => typeof size === "number");
  const [size] = sizes;
  if (size === undefined && !children.some((child) => ["nodes", "edges"].includes(child.node.name.value)))
    return 0;
  if (size === undefined || sizes.length > 1) {
    const message = `You must provide one \`first\` or \`last\` value to properly paginate the \`${name}\` connection.`;
    throw tooMuch("MISSING_PAGINATION_BOUNDARIES", message, node);
  }
  if (size < 1 || size > MAX_PAGE) {
    const message = `Requesting ${size} records on the \`${name}\` connection is outside the limit of 1 to ${MAX_PAGE} records.`;
    throw tooMuch("EXCESSIVE_PAGINATION", message, node);
  }
  return size;
}

/** Throws a GraphQLError if the query asks for too much. */
export function measure(request: Request): { cost: number; nodeCount: number } {
  let [fetches, nodeCount] = [0, 0];
  const visit = (fields: readonly Selected[], repeats: number): void => {
    for (const { node, parent } of fields) {
      const field =
        isObjectType(parent) || isInterfaceType(parent) ? parent.getFields()[node.name.value] : undefined;
      const type = getNamedType(field?.type);
      const children = fieldsIn(request, node.selectionSet, type);
      const size = type?.name.endsWith("Connection") ? pageSize(request, node, children) : 0;
      if (size > 0) fetches += repeats;
      nodeCount += repeats * size;
      visit(children, repeats * (size || 1));
    }
  };
  const { schema, operation } = request;
  visit(fieldsIn(request, operation.selectionSet, schema.getRootType(operation.operation)), 1);
  if (nodeCount > MAX_NODES) {
    const message = `This query requests up to ${nodeCount} possible nodes which exceeds the maximum limit of ${MAX_NODES}.`;
    throw tooMuch("MAX_NODE_LIMIT_EXCEEDED", message);
  }
  return { nodeCount, cost: Math.max(1, Math.round(fetches / 100)) };
}
