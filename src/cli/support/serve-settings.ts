import { createHmac, createPrivateKey } from "node:crypto";
import { resolve } from "node:path";
import { getPrivateKey } from "@probot/get-private-key";
import type { Probot } from "probot";
import { z } from "zod";
import type { AppOptions } from "../../app/app.ts";
import type { EmbeddedSettings } from "../../app/embedded.ts";
import type { InstanceSettings } from "../../app/instance.ts";
import { withoutCopiesOf } from "./env-file.ts";
import { readProxy } from "./proxy-settings.ts";
import { DEFAULT_DATABASE_URL, readVariables, type Variables } from "./variables.ts";

const SHORTEST_SECRET = 16;
const FEWEST_DISTINCT_CHARACTERS = 5;
/** Matches a secret made only of words from examples, such as `development` or `your-webhook-secret-here`. */
const PLACEHOLDER =
  /^(?:development|change|replace|placeholder|example|password|secret|webhook|github|slicewise|default|dummy|test|your|this|here|with|app|key|me|my|[^a-z])+$/i;

const SECRET_FIX =
  "Anyone who guesses it can forge webhooks. Make one with `openssl rand -hex 32`, " +
  "and set it both here and in the App's settings on GitHub.";

const DASHBOARD_FIX = "Anyone who guesses it can read every task. Make one with `openssl rand -hex 32`.";

const UNSET_SECRET_FIX =
  "Make one with `openssl rand -hex 32`, and set it both here and in the App's settings on GitHub. " +
  "For an App with no webhook, run `slicewise serve --poll`.";

function strongSecret(fix: string, ifUnset = fix): z.ZodString {
  return z.string(`is not set. ${ifUnset}`).superRefine((secret, context) => {
    const weakness = weaknessOf(secret);
    if (weakness) context.addIssue({ code: "custom", message: `${weakness}. ${fix}` });
  });
}

function wholeNumber(least: number, most: number, problem: string): z.ZodType<number, string> {
  return z
    .string(problem)
    .trim()
    .regex(/^\d+$/, problem)
    .transform(Number)
    .refine((value) => value >= least && value <= most, problem);
}

function oneOf<const T extends readonly string[]>(values: T): z.ZodEnum<{ [V in T[number]]: V }> {
  return z.enum(values, `must be one of ${values.join(", ")}.`);
}

export const variablesSchema = z.object({
  APP_ID: wholeNumber(
    1,
    Number.MAX_SAFE_INTEGER,
    'must be the number shown as "App ID" in the App\'s settings.',
  ),
  WEBHOOK_SECRET: strongSecret(SECRET_FIX, UNSET_SECRET_FIX),
  HOST: z.string().default("localhost"),
  PORT: wholeNumber(0, 65_535, "must be a port number, from 0 to 65535.").default(3000),
  LOG_LEVEL: oneOf(["trace", "debug", "info", "warn", "error", "fatal", "silent"]).default("info"),
  LOG_FORMAT: oneOf(["pretty", "json"]).default("pretty"),
  DATABASE_URL: z.string().default(DEFAULT_DATABASE_URL),
  GITHUB_API_URL: z
    .url({ protocol: /^https?$/, error: "must be a URL, such as https://github.example.com/api/v3." })
    .transform((url) => url.replace(/\/+$/, ""))
    .optional(),
  SLICEWISE_SWEEP_SECONDS: wholeNumber(
    0,
    86_400,
    "must be a whole number of seconds, at most 86400.",
  ).default(60),
  SLICEWISE_WRITE_GAP_MS: wholeNumber(
    0,
    60_000,
    "must be a whole number of milliseconds, at most 60000.",
  ).default(1000),
  SLICEWISE_TAKEOVER_SECONDS: wholeNumber(
    1,
    3600,
    "must be a whole number of seconds, from 1 to 3600.",
  ).optional(),
  SLICEWISE_DASHBOARD_TOKEN: strongSecret(DASHBOARD_FIX).trim().optional(),
  SLICEWISE_METRICS_TOKEN: z
    .string()
    .trim()
    .min(
      SHORTEST_SECRET,
      `is shorter than ${SHORTEST_SECRET} characters. Make one with \`openssl rand -hex 32\`.`,
    )
    .optional(),
});

const pollingSchema = variablesSchema.extend({
  WEBHOOK_SECRET: z
    .string()
    .optional()
    .transform(() => undefined),
  SLICEWISE_SWEEP_SECONDS: wholeNumber(
    1,
    86_400,
    "must be from 1 to 86400 with --poll, which runs on the sweep alone.",
  ).default(60),
});

/** A host Probot has the App's credentials, the port and the log. */
const embeddedSchema = variablesSchema.omit({
  APP_ID: true,
  WEBHOOK_SECRET: true,
  HOST: true,
  PORT: true,
  LOG_LEVEL: true,
  LOG_FORMAT: true,
});

export class BadSettings extends Error {
  /** The field is private so that an uncaught error does not print each problem twice. */
  readonly #problems: readonly string[];

  constructor(problems: readonly string[]) {
    super(["Slicewise cannot start:", ...problems.map((problem) => `- ${problem}`)].join("\n"));
    this.#problems = problems;
  }

  get problems(): readonly string[] {
    return this.#problems;
  }
}

/** Throws one error that lists every problem. */
export function readSettings(environment: Variables, folder: string, { poll = false } = {}): AppOptions {
  const variables = readVariables(environment, folder);
  const parsed = (poll ? pollingSchema : variablesSchema).safeParse(variables);
  const key = readPrivateKey(variables, folder);
  const proxy = readProxy(variables);
  const problems = [
    ...problemsIn(parsed.error),
    ...proxy.problems,
    ...("problem" in key ? [key.problem] : []),
  ];
  if (variables.GHE_HOST && !variables.GITHUB_API_URL) {
    // Ignoring GHE_HOST would send the App's token to github.com, when its owner meant their own server.
    problems.push("GHE_HOST is not read. Set GITHUB_API_URL to https://YOUR-HOST/api/v3 instead.");
  }
  if (!parsed.success || "problem" in key || problems.length > 0) {
    throw new BadSettings(problems);
  }
  const { data } = parsed;
  return {
    appId: data.APP_ID,
    privateKey: key.pem,
    webhookSecret: data.WEBHOOK_SECRET,
    apiUrl: data.GITHUB_API_URL,
    fetch: proxy.fetch,
    host: data.HOST,
    port: data.PORT,
    logLevel: data.LOG_LEVEL,
    logFormat: data.LOG_FORMAT,
    ...instanceSettings(data),
  };
}

/** Reads the variables that apply inside a host Probot. Throws one error that lists every problem. */
export async function readEmbeddedSettings(
  environment: Variables,
  folder: string,
  host: Probot,
): Promise<EmbeddedSettings> {
  const variables = readVariables(withoutCopiesOf(resolve(folder, ".env"), environment), folder);
  const parsed = embeddedSchema.safeParse(variables);
  const proxy = readProxy(variables);
  const problems = [
    ...(await problemsWithSecret(host, variables.WEBHOOK_SECRET)),
    ...problemsIn(parsed.error),
    ...proxy.problems,
  ];
  if (!parsed.success || problems.length > 0) throw new BadSettings(problems);
  const { data } = parsed;
  return {
    apiUrl: data.GITHUB_API_URL,
    fetch: proxy.fetch,
    webhookSecret: variables.WEBHOOK_SECRET,
    ...instanceSettings(data),
  };
}

function instanceSettings(data: z.infer<typeof embeddedSchema>): InstanceSettings {
  return {
    databaseUrl: data.DATABASE_URL,
    sweepSeconds: data.SLICEWISE_SWEEP_SECONDS,
    writeGapMs: data.SLICEWISE_WRITE_GAP_MS,
    takeoverSeconds: data.SLICEWISE_TAKEOVER_SECONDS,
    metricsToken: data.SLICEWISE_METRICS_TOKEN,
    dashboardToken: data.SLICEWISE_DASHBOARD_TOKEN,
  };
}

function problemsIn(error: z.ZodError | undefined): string[] {
  return error?.issues.map((issue) => `${issue.path.join(".")} ${issue.message}`) ?? [];
}

/** Probot does not tell its secret, but its signatures show whether that is its default or the variable. */
async function problemsWithSecret(host: Probot, variable: string | undefined): Promise<string[]> {
  const sample = "sample";
  const signature = await (await host.ready()).webhooks.sign(sample);
  const isInUse = (secret: string): boolean =>
    signature === `sha256=${createHmac("sha256", secret).update(sample).digest("hex")}`;
  if (isInUse("development")) {
    return [`Probot's webhook secret (WEBHOOK_SECRET) is its default, "development". ${SECRET_FIX}`];
  }
  const weakness = variable !== undefined && isInUse(variable) ? weaknessOf(variable) : null;
  return weakness ? [`WEBHOOK_SECRET ${weakness}. ${SECRET_FIX}`] : [];
}

function weaknessOf(secret: string): string | null {
  if (/[a-z]/i.test(secret) && PLACEHOLDER.test(secret)) return "is a placeholder";
  if (secret.trim().length < SHORTEST_SECRET) return `is shorter than ${SHORTEST_SECRET} characters`;
  if (new Set(secret).size < FEWEST_DISTINCT_CHARACTERS) return "only repeats a few characters";
  return null;
}

export function readPrivateKey(variables: Variables, folder: string): { pem: string } | { problem: string } {
  const fix = "Generate a private key in the App's settings, and set PRIVATE_KEY_PATH to the .pem file.";
  const { PRIVATE_KEY, PRIVATE_KEY_PATH } = variables;
  if (!PRIVATE_KEY && !PRIVATE_KEY_PATH)
    return { problem: `Neither PRIVATE_KEY nor PRIVATE_KEY_PATH is set. ${fix}` };
  try {
    const pem = getPrivateKey({ env: { PRIVATE_KEY: PRIVATE_KEY?.trim(), PRIVATE_KEY_PATH }, cwd: folder });
    if (pem && createPrivateKey(pem).asymmetricKeyType === "rsa") return { pem };
  } catch {
    // The library's message would repeat PRIVATE_KEY_PATH, into which people paste the key itself.
  }
  const source = PRIVATE_KEY ? "PRIVATE_KEY is not" : "PRIVATE_KEY_PATH does not lead to";
  return { problem: `${source} an RSA private key in PEM form. ${fix}` };
}
