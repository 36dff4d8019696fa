/** Holds the stand-in and its clients to GitHub's published OpenAPI descriptions. */

import { existsSync, readFileSync } from "node:fs";
import { Ajv, type ValidateFunction } from "ajv";
import formats from "ajv-formats";
import type { Exchange } from "../../src/sandbox/stand-in.ts";

type Schema = Record<string, any>;

/** One description, whose schemas are compiled only when first needed: the whole would take minutes. */
class Description {
  readonly document: Schema;
  readonly #ajv = new Ajv({
    strict: false,
    meta: false,
    validateSchema: false,
    inlineRefs: false,
    logger: false,
    code: { optimize: false },
  });
  readonly #validators = new Map<Schema, ValidateFunction>();
  readonly #components = new Set<string>();

  constructor(name: string, product: string, correct: (schemas: Schema) => void) {
    const file = new URL(
      `../descriptions/node_modules/@octokit/${name}/generated/${product}.json`,
      import.meta.url,
    );
    if (!existsSync(file))
      throw new Error(`@octokit/${name} is missing. Run \`npm test\` once to install it.`);
    this.document = JSON.parse(readFileSync(file, "utf8"));
    correct(this.document.components.schemas);
    formats.default(this.#ajv, ["date-time", "uri"]);
  }

  resolve(node: Schema | undefined): Schema | undefined {
    if (!node?.$ref) return node;
    const [, , section, name] = node.$ref.split("/");
    return this.document.components[section][name];
  }

  /** What is wrong with a value, or undefined. */
  check(schema: Schema, value: unknown): string | undefined {
    const validate = this.#validators.get(schema) ?? this.#ajv.compile(this.#translate(schema));
    this.#validators.set(schema, validate);
    return validate(value) ? undefined : this.#ajv.errorsText(validate.errors, { dataVar: "body" });
  }

  /** From OpenAPI's dialect to JSON Schema. */
  #translate(source: Schema): Schema {
    if (source.$ref) {
      const name = source.$ref.split("/").at(-1);
      if (!this.#components.has(name)) {
        this.#components.add(name);
        this.#ajv.addSchema(this.#translate(this.document.components.schemas[name]), name);
      }
      return { $ref: name };
    }
    const { nullable, oneOf, discriminator: _d, example: _e, examples: _es, ...schema } = source;
    const translate = (child: Schema) => this.#translate(child);
    // GitHub's alternatives overlap, so that its own replies match more than one.
    if (oneOf) schema.allOf = [...(schema.allOf ?? []), { anyOf: oneOf }];
    for (const key of ["allOf", "anyOf"]) schema[key] &&= schema[key].map(translate);
    for (const key of ["items", "additionalProperties"]) {
      if (typeof schema[key] === "object") schema[key] = translate(schema[key]);
    }
    schema.properties &&= Object.fromEntries(
      Object.entries<Schema>(schema.properties).map(([name, child]) => [name, translate(child)]),
    );
    if (schema.enum && [schema.type].flat().includes("null"))
      schema.enum = [...new Set([...schema.enum, null])];
    return nullable ? { if: { type: "null" }, else: schema } : schema;
  }
}

/** Places where the description contradicts the rest of itself, or GitHub's GraphQL schema. */
function correctRest(schemas: Schema): void {
  // An installation's account is a user or an enterprise, not both.
  const { allOf, ...account } = schemas.installation.properties.account;
  schemas.installation.properties.account = { ...account, anyOf: allOf };
  // A label needs no description anywhere else.
  schemas["pull-request-simple"].properties.labels.items.properties.description.nullable = true;
  // An outdated comment has no line, as the webhooks' description allows.
  schemas["pull-request-review-comment"].properties.line.nullable = true;
}

function correctWebhooks(schemas: Schema): void {
  // This copy of the list of events predates merge queues.
  const { app } = schemas["webhook-check-suite-rerequested"].properties.check_suite.properties;
  app.properties.events.items.enum.push("merge_group");
}

const restOf: Record<string, Description> = {};
let webhooks: Description | undefined;

function jsonSchemaOf(description: Description, node: Schema | undefined): Schema | undefined {
  return description.resolve(node)?.content?.["application/json"]?.schema;
}

function exchangeProblems(exchange: Exchange, product: string) {
  const { method, route, status, requestBody, responseBody, injected } = exchange;
  // The stand-in's own faults are 500 and 501, and it answers 502 or 504 only when told to.
  if (injected || status === 502 || status === 504) return [];
  if (status >= 500) return [(responseBody as { message: string }).message];
  // GraphQL is held to its own schema as it runs, and a refused request has had its answer.
  if (route === undefined || route === "/graphql" || status >= 400 || status === 304) return [];
  const rest = (restOf[product] ??= new Description("openapi", product, correctRest));
  const operation = rest.document.paths[route]?.[method.toLowerCase()];
  if (!operation) return ["GitHub has no such operation"];
  if (!operation.responses[status]) return ["GitHub never answers with this status"];

  const problems: string[] = [];
  const request = jsonSchemaOf(rest, operation.requestBody);
  const wrongRequest = request && requestBody !== undefined && rest.check(request, asDescribed(requestBody));
  if (wrongRequest) problems.push(`request ${wrongRequest}`);
  const reply = jsonSchemaOf(rest, operation.responses[status]);
  const wrongReply = reply && responseBody !== undefined && rest.check(reply, responseBody);
  if (wrongReply) problems.push(`reply ${wrongReply}`);
  return problems;
}

/** The description requires `commit_id` and `path` of a reply, while its text says that they are ignored. */
function asDescribed(body: unknown): unknown {
  return typeof body === "object" && body && "in_reply_to" in body
    ? { commit_id: "", path: "", ...body }
    : body;
}

function eventProblem(key: string, payload: unknown): string | undefined {
  webhooks ??= new Description("openapi-webhooks", "api.github.com", correctWebhooks);
  const schema = jsonSchemaOf(webhooks, webhooks.document.webhooks[key]?.post.requestBody);
  return schema ? webhooks.check(schema, payload) : "GitHub has no such event";
}

/** Pass `onExchange` and `onEvent` to the stand-in, and expect `violations` to stay empty. */
export function createContract(product = "api.github.com") {
  const violations: string[] = [];
  return {
    violations,
    onExchange: (exchange: Exchange): void => {
      for (const problem of exchangeProblems(exchange, product)) {
        violations.push(`${exchange.method} ${exchange.path} (${exchange.status}): ${problem}`);
      }
    },
    onEvent: ({ name, payload }: { name: string; payload: Record<string, unknown> }): void => {
      const key = [name, payload.action].filter(Boolean).join("-").replaceAll("_", "-");
      const problem = eventProblem(key, payload);
      if (problem) violations.push(`webhook ${key}: ${problem}`);
    },
  };
}
