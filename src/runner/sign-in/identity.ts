/** Gets the job's OIDC token from GitHub, and has it exchanged for a provider's credential. */

import { z } from "zod";
import { WORKFLOW_FILE } from "../../ticket/ticket.ts";
import { credentialsIn, ID_TOKEN_REQUEST } from "../proxy/providers.ts";
import { type Job, messageOf, NeedsPerson, RunnerError } from "../support/job.ts";
import { mask } from "../support/mask.ts";
import type { Outgoing } from "../support/outbound.ts";
import { excerpt, parseJson } from "../support/text.ts";
import type { Credential } from "./credential.ts";

const TIMEOUT_MS = 30_000;
/** AWS and Entra report these passing troubles with a 400. */
const PASSING = /\b(IDPCommunicationError|Throttling|temporarily_unavailable)\b/;

const GRANT_PERMISSION = `Add \`id-token: write\` to the \`permissions\` of the job \`agent\` in .github/workflows/${WORKFLOW_FILE}.`;

/** What a sign-in has of its job, and of the world. */
export interface Surroundings extends Pick<Job, "env" | "signal"> {
  readonly obtained: Set<string>;
  send(url: URL, request: Outgoing): Promise<Response>;
  now(): number;
}

export interface TokenRequest {
  readonly url: string;
  readonly headers?: Readonly<Record<string, string>>;
  /** A form is sent as a form, and any other object as JSON. With no body the request is a GET. */
  readonly body?: URLSearchParams | object;
}

/** What an exchange works with. */
export interface Dealings {
  /** A new OIDC token, since Anthropic takes each only once. */
  readonly jwt: string;
  /** The schema reads the reply's text, and marks each secret in it with `secret`. */
  readonly ask: <T>(request: TokenRequest, reply: z.ZodType<T, string>) => Promise<T>;
  /** Parses a token, which is masked from then on. */
  readonly secret: z.ZodType<string>;
  readonly now: number;
}

export interface Exchange {
  readonly audience: string;
  /** Tells a person where to look when the exchange is refused. */
  readonly ifRefused: string;
  trade(dealings: Dealings): Promise<Credential>;
}

export function json<T>(schema: z.ZodType<T>): z.ZodType<T, string> {
  return z.string().transform(parseJson).pipe(schema);
}

/** Throws at once if the job cannot get an OIDC token. Returns what obtains a credential, each time anew. */
export function exchanging(
  title: string,
  exchange: Exchange,
  world: Surroundings,
): () => Promise<Credential> {
  const address = world.env.ACTIONS_ID_TOKEN_REQUEST_URL ?? "";
  const bearer = world.env[ID_TOKEN_REQUEST];
  if (!bearer || !URL.canParse(address))
    throw new NeedsPerson(
      `${title} needs the job's OIDC token, which this job cannot get. ${GRANT_PERMISSION}`,
    );
  const url = new URL(address);
  url.searchParams.set("audience", exchange.audience);
  const secret = z
    .string()
    .regex(/^[!-~]+$/)
    .transform((token) => {
      world.obtained.add(token);
      return token;
    });

  return async () => {
    const { value: jwt } = await ask(
      world,
      { url: url.href, headers: { authorization: `Bearer ${bearer}` } },
      json(z.object({ value: secret })),
      GRANT_PERMISSION,
    );
    const advice = `${exchange.ifRefused} The job's token has ${claimsOf(jwt)}.`;
    return exchange.trade({
      jwt,
      secret,
      now: world.now(),
      ask: (request, reply) => ask(world, request, reply, advice),
    });
  };
}

/** Throws `NeedsPerson` if asking again cannot help, and any other error for an outage. */
async function ask<T>(
  world: Surroundings,
  { url, headers, body }: TokenRequest,
  schema: z.ZodType<T, string>,
  advice: string,
): Promise<T> {
  const { host } = new URL(url);
  const isForm = body instanceof URLSearchParams;
  const type = isForm ? "application/x-www-form-urlencoded" : "application/json";
  const timeout = AbortSignal.timeout(TIMEOUT_MS);
  let status: number;
  let text: string;
  try {
    const reply = await world.send(new URL(url), {
      method: body ? "POST" : "GET",
      headers: { "user-agent": "slicewise-action", ...(body && { "content-type": type }), ...headers },
      body: isForm ? body.toString() : body && JSON.stringify(body),
      signal: world.signal ? AbortSignal.any([world.signal, timeout]) : timeout,
    });
    ({ status } = reply);
    text = await reply.text();
  } catch (error) {
    if (error instanceof NeedsPerson) throw error;
    throw new RunnerError(`The token service ${host} could not be reached: ${messageOf(error)}`);
  }

  if (status === 200) {
    const parsed = schema.safeParse(text);
    if (parsed.success) return parsed.data;
    // The reply is not quoted, since it may hold a token.
    throw new RunnerError(`The token service ${host} gave a reply of an unexpected form.`);
  }
  const reason = excerpt(mask(text, [...world.obtained, ...credentialsIn(world.env)]));
  if (status >= 500 || status === 408 || status === 429 || PASSING.test(text))
    throw new RunnerError(`The token service ${host} is failing (${status}): ${reason}`);
  throw new NeedsPerson(`${host} refused to sign the job in (${status}). ${advice}\n${reason}`);
}

const claim = z.unknown().optional();
const claimsSchema = z.object({ sub: claim, aud: claim, workflow_ref: claim });

/** The claims are read from the token, since `sub` has several forms and a trust rule must match it exactly. */
function claimsOf(jwt: string): string {
  const payload = parseJson(Buffer.from(jwt.split(".")[1] ?? "", "base64url").toString());
  const claims = Object.entries(claimsSchema.safeParse(payload).data ?? {});
  return claims.map(([name, value]) => `${name} ${JSON.stringify(value)}`).join(", ") || "no readable claims";
}
