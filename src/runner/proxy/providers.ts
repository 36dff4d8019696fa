import { RunnerError, type Variables } from "../support/job.ts";

/** A model API that the proxy can stand in for. */
export interface Provider {
  /** All that is forwarded, with the query. Only POST. */
  readonly routes: RegExp;
  readonly defaultUrl: string;
  /** The part of a route that this vendor's base URLs already hold. */
  readonly basePath: string;
  readonly urlVariable: string;
  readonly headersVariable?: string;
  /** The first that is set is used. Agents get their proxy token under the first one's name. */
  readonly keys: readonly [Key, ...Key[]];
}

interface Key {
  readonly variable: string;
  readonly header: "authorization" | "x-api-key" | "x-goog-api-key";
}

/** Made by `claude setup-token`, and meant for Claude Code alone. */
export const SUBSCRIPTION_TOKEN = "CLAUDE_CODE_OAUTH_TOKEN";

export const ANTHROPIC: Provider = {
  routes: /^\/v1\/messages(\/count_tokens)?(\?beta=true)?$/,
  defaultUrl: "https://api.anthropic.com",
  basePath: "",
  urlVariable: "ANTHROPIC_BASE_URL",
  headersVariable: "ANTHROPIC_CUSTOM_HEADERS",
  keys: [
    { variable: "ANTHROPIC_API_KEY", header: "x-api-key" },
    { variable: "ANTHROPIC_AUTH_TOKEN", header: "authorization" },
    { variable: SUBSCRIPTION_TOKEN, header: "authorization" },
  ],
};

export const OPENAI: Provider = {
  routes: /^\/v1\/(responses(\/compact)?|chat\/completions)$/,
  defaultUrl: "https://api.openai.com/v1",
  basePath: "/v1",
  urlVariable: "OPENAI_BASE_URL",
  headersVariable: "OPENAI_CUSTOM_HEADERS",
  keys: [
    { variable: "OPENAI_API_KEY", header: "authorization" },
    { variable: "CODEX_API_KEY", header: "authorization" },
  ],
};

const GEMINI: Provider = {
  routes: /^\/v1beta\/models\/\w[\w.-]*:(generateContent|streamGenerateContent(\?alt=sse)?|countTokens)$/,
  defaultUrl: "https://generativelanguage.googleapis.com",
  basePath: "",
  urlVariable: "GOOGLE_GEMINI_BASE_URL",
  keys: [{ variable: "GEMINI_API_KEY", header: "x-goog-api-key" }],
};

export const PROVIDERS: readonly Provider[] = [ANTHROPIC, OPENAI, GEMINI];

export interface SignIn {
  readonly provider: Provider;
  readonly url: string;
  readonly headers: Readonly<Record<string, string>>;
  /** The secret to name when the provider refuses. */
  readonly variable: string;
}

/** Null if the job has no credential for this provider. Throws if a setting is malformed. */
export function signInTo(provider: Provider, env: Variables): SignIn | null {
  // An unset secret arrives as an empty string, and a pasted one often with a line break.
  const read = (name = ""): string => env[name]?.trim() ?? "";
  const key = provider.keys.find(({ variable }) => read(variable));
  const variable = key?.variable ?? provider.headersVariable ?? "";
  if (!read(variable)) return null;

  const url = (read(provider.urlVariable) || provider.defaultUrl).replace(/\/+$/, "");
  if (!/^https?:\/\/[^@?#\s]+$/.test(url) || !URL.canParse(url)) {
    throw new RunnerError(
      `${provider.urlVariable} is not a base URL. Set it to one like ${provider.defaultUrl}, with no password or query, or remove it.`,
    );
  }

  const headers: Record<string, string> = {};
  if (key) {
    if (!/^[!-~]+$/.test(read(variable))) {
      throw new RunnerError(
        `The secret ${variable} holds a space or a special character. Set it to the key alone.`,
      );
    }
    headers[key.header] = key.header === "authorization" ? `Bearer ${read(variable)}` : read(variable);
  }
  for (const line of linesOf(read(provider.headersVariable))) {
    const [, name, value = ""] = /^([\w-]+):\s*([ -~]+)$/.exec(line) ?? [];
    if (!name) {
      throw new RunnerError(
        `The secret ${provider.headersVariable} is malformed. Give one "Name: value" on each line.`,
      );
    }
    headers[name.toLowerCase()] = value;
  }
  return { provider, url, headers, variable };
}

export const CREDENTIAL_VARIABLES: readonly string[] = PROVIDERS.flatMap(({ keys, headersVariable }) => [
  ...keys.map((key) => key.variable),
  ...(headersVariable ? [headersVariable] : []),
]);

/** Each key, and each value of an extra header. */
export function credentialsIn(env: Variables): string[] {
  return CREDENTIAL_VARIABLES.flatMap((name) => linesOf(env[name] ?? "")).map((line) =>
    line.replace(/^[\w-]+:\s+(Bearer\s+)?/i, ""),
  );
}

function linesOf(text: string): string[] {
  return text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
}
