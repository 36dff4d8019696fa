import { secretNamesOf, type Vendor, VENDOR_NAMES, type VendorName, VENDORS } from "../../ticket/vendors.ts";
import { RunnerError, type Variables } from "../support/job.ts";

/** What the proxy lets through to a vendor. */
interface Api {
  /** The paths, with their queries, to which a POST is forwarded. Every other request is refused. */
  readonly routes: RegExp;
  /** The request headers that this vendor's CLIs need, besides those that every client sends. */
  readonly requestHeaders?: RegExp;
  readonly replyHeaders?: RegExp;
}

const APIS: Readonly<Record<VendorName, Api>> = {
  anthropic: {
    routes: /^\/v1\/messages(\/count_tokens)?(\?beta=true)?$/,
    requestHeaders: /^(x-app|anthropic-(beta|version)|x-claude-code-.*)$/,
  },
  openai: {
    routes: /^\/v1\/(responses(\/compact)?|chat\/completions)$/,
    requestHeaders:
      /^(originator|(session|thread|x-client-request)-id|openai-beta|x-(codex|openai-internal)-.*)$/,
    replyHeaders: /^x-codex-turn-state$/,
  },
  google: {
    routes: /^\/v1beta\/models\/\w[\w.-]*:(generateContent|streamGenerateContent(\?alt=sse)?|countTokens)$/,
  },
};

/** A model API that the proxy can stand in for. */
export type Provider = Vendor & Api;

export function providerOf(vendor: VendorName): Provider {
  return { ...VENDORS[vendor], ...APIS[vendor] };
}

export const PROVIDERS: readonly Provider[] = VENDOR_NAMES.map(providerOf);

/** Only listed headers pass, since some gateways let a header choose where the key is sent. */
export function passesInRequest(header: string): boolean {
  return (
    /^(accept|content-type|user-agent|x-stainless-.*)$/.test(header) ||
    PROVIDERS.some(({ requestHeaders }) => requestHeaders?.test(header))
  );
}

export function passesInReply(header: string): boolean {
  return (
    /^(content-type|(x-)?request-id)$/.test(header) ||
    PROVIDERS.some(({ replyHeaders }) => replyHeaders?.test(header))
  );
}

export interface SignIn {
  readonly provider: Provider;
  readonly url: string;
  readonly headers: Readonly<Record<string, string>>;
  /** The secret to name when the provider refuses. */
  readonly variable: string;
}

/** Returns null if the job has no credential for the provider, and throws if a setting is malformed. */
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

export const CREDENTIAL_VARIABLES: readonly string[] = PROVIDERS.flatMap(secretNamesOf);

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
