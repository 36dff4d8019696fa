/** The path that every API request takes: credentials, faults, rate limits, the route, conditional replies. */

import { createHash } from "node:crypto";
import type { HttpBindings } from "@hono/node-server";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { type Context, Hono } from "hono";
import { PatternRouter } from "hono/router/pattern-router";
import { Call, type Reply, type Route, type Services } from "./call.ts";
import { asEnterpriseReads, ENTERPRISE_HEADERS, pathOn } from "./enterprise.ts";
import type { Exchange, Fault, Interceptor } from "./exchange.ts";
import { serveLfs } from "./git-http/lfs.ts";
import { serveGit } from "./git-http/transport.ts";
import { advanceMerges } from "./operations/merge-queue.ts";
import { Refusal, unimplemented } from "./refusal.ts";
import { ROUTES } from "./rest/routes.ts";
import { accountOf, type Caller } from "./state/access.ts";
import { servePages } from "./web/apps.ts";

interface Observers {
  intercept: Interceptor;
  onExchange(exchange: Exchange): void;
}

const API_VERSION = "2022-11-28";

export function createApi(services: Services, observers: Observers): Hono {
  const app = new Hono({ router: new PatternRouter() });
  for (const route of ROUTES) {
    const path = pathOn(services.world, route.path);
    app.on(route.method, honoPath(path), (context) => handle(services, observers, context, route));
  }
  servePages(app, services);
  serveGit(app, services.world, services.credentials);
  serveLfs(app, services);
  services.attachments.serve(app);
  app.notFound((context) => handle(services, observers, context, undefined));
  return app;
}

/** `{+name}` may hold slashes; a name that ends in `number` or `_id` holds digits. */
function honoPath(template: string): string {
  return template.replace(/\{(\+?)(\w+)\}/g, (_, greedy: string, name: string) => {
    if (greedy) return `:${name}{.+}`;
    return /(number|_id)$/.test(name) && name !== "workflow_id" ? `:${name}{[0-9]+}` : `:${name}`;
  });
}

async function handle(
  services: Services,
  observers: Observers,
  context: Context,
  route: Route | undefined,
): Promise<Response> {
  const { req } = context;
  const url = new URL(req.url);
  const text = await req.text();
  const caller = attempt(() => services.credentials.identify(req.header("authorization")));
  const body = attempt(() => parseJson(text));
  const request = {
    who: nameOf(caller),
    method: req.method,
    path: url.pathname + url.search,
    route: route?.path.replaceAll("{+", "{"),
    requestBody: body instanceof Refusal ? text : body,
  };
  const { isEnterpriseServer } = services.world;
  const allowance = services.meter.of(caller instanceof Refusal ? { kind: "anonymous" } : caller);
  const isGraphql = route?.path === "/graphql";

  const perform = async (): Promise<Reply> => {
    const version = req.header("x-github-api-version") ?? API_VERSION;
    if (!route) throw unimplemented(`${req.method} ${url.pathname}`);
    if (version !== API_VERSION) throw unimplemented(`API version ${version}`);
    if (caller instanceof Refusal) throw caller;
    if (body instanceof Refusal) throw body;
    const { suspendedAt, app } = services.world;
    if (suspendedAt && (accountOf(caller) === app.bot || route.path.endsWith("/access_tokens")))
      throw new Refusal(403, "This installation has been suspended");
    // The price of a GraphQL request is known only once it has been parsed.
    if (!isGraphql) allowance.chargeRest(req.method, route.path);
    const incoming = { services, caller, url, params: req.param(), accept: req.header("accept") ?? "" };
    const read = isEnterpriseServer ? asEnterpriseReads(route.path, body) : body;
    const reply = await route.handle(new Call({ ...incoming, body: read }));
    if (req.method !== "GET") advanceMerges(services.world);
    return reply;
  };
  const { fault, reply } = await allowance.during(async () => {
    const injected = await observers.intercept(request);
    const real = injected?.when === "before" ? faultReply(injected) : await perform().catch(errorReply);
    return { fault: injected, reply: injected ? faultReply(injected) : real };
  });

  const json = reply.json === undefined ? undefined : JSON.stringify(reply.json);
  const content = reply.raw ?? json;
  const cacheable = req.method === "GET" && reply.status === 200;
  const etag = cacheable
    ? `W/"${createHash("sha1")
        .update(content ?? "")
        .digest("hex")}"`
    : undefined;
  const status = etag && etag === req.header("if-none-match") ? 304 : reply.status;
  if (status === 304 && request.who !== "anonymous") allowance.refundRest();
  observers.onExchange({
    ...request,
    status,
    responseBody: json === undefined || status === 304 ? undefined : JSON.parse(json),
    injected: fault !== undefined,
  });
  const { outgoing } = context.env as HttpBindings;
  if (status === 0) {
    outgoing.destroy();
    return new Response();
  }
  const headers = {
    date: services.world.now().toUTCString(),
    ...(json !== undefined && { "content-type": "application/json; charset=utf-8" }),
    ...(etag && { etag }),
    // Enterprise Server has no rate limits unless its administrator turns them on.
    ...(isEnterpriseServer ? ENTERPRISE_HEADERS : allowance.headers(isGraphql ? "graphql" : "core")),
    ...reply.headers,
  };
  // A Response would put the body through a web stream, which costs more than most routes do.
  outgoing.statusCode = status;
  outgoing.setHeaders(new Map(Object.entries(headers))).end(status === 304 ? undefined : content);
  return RESPONSE_ALREADY_SENT;
}

function attempt<T>(work: () => T): T | Refusal {
  try {
    return work();
  } catch (error) {
    if (error instanceof Refusal) return error;
    throw error;
  }
}

function parseJson(text: string): unknown {
  try {
    return text === "" ? undefined : JSON.parse(text);
  } catch {
    throw new Refusal(400, "Problems parsing JSON");
  }
}

function nameOf(caller: Caller | Refusal): string {
  if (caller instanceof Refusal) return "anonymous";
  return caller.kind === "jwt" ? "app" : (accountOf(caller)?.login ?? "anonymous");
}

function faultReply({ status, body = { message: "Server Error" }, headers }: Fault): Reply {
  return { status, headers, json: body };
}

function errorReply(error: unknown): Reply {
  const { status, message, errors, extras } =
    error instanceof Refusal
      ? error
      : new Refusal(
          500,
          `The GitHub stand-in failed: ${error instanceof Error ? error.stack : String(error)}`,
        );
  return {
    status,
    headers: extras.headers,
    json: {
      message,
      errors,
      ...extras.fields,
      documentation_url: "https://docs.github.com/rest",
      status: `${status}`,
    },
  };
}
