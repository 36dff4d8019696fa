import { METHODS, methodsChosenIn } from "../../ticket/sign-ins.ts";
import { secretNamesOf, type Vendor, VENDOR_NAMES, type VendorName, VENDORS } from "../../ticket/vendors.ts";
import type { Variables } from "../support/job.ts";

/** What the proxy lets through to a vendor. */
interface Api {
  /** The paths, with their queries, to which a POST is forwarded. Every other request is refused. */
  readonly routes: RegExp;
}

const APIS: Readonly<Record<VendorName, Api>> = {
  anthropic: {
    routes: /^\/v1\/messages(\/count_tokens)?(\?beta=true)?$/,
  },
  openai: {
    routes: /^\/v1\/(responses(\/compact)?|chat\/completions)$/,
  },
  google: {
    routes: /^\/v1beta\/models\/\w[\w.-]*:(generateContent|streamGenerateContent(\?alt=sse)?|countTokens)$/,
  },
};

/** A model API that the proxy can stand in for. */
export type Provider = Vendor & Api & { readonly vendor: VendorName };

export function providerOf(vendor: VendorName): Provider {
  return { ...VENDORS[vendor], ...APIS[vendor], vendor };
}

export const PROVIDERS: readonly Provider[] = VENDOR_NAMES.map(providerOf);

export interface SignIn {
  readonly provider: Provider;
  /** The secret or the setting that chose this sign-in. */
  readonly variable: string;
  /** The models that the job's variables put in place of the agent's aliases. */
  readonly models: readonly string[];
  /** Whole sentences on what to do when the provider refuses the credential, or does not know the model. */
  readonly advice: { readonly refused: string; readonly unknown: string };
  /** The variables that lead an agent to the proxy with this address and token. */
  variablesFor(url: string, token: string): Variables;
  /**
   * Makes one try at a request, with a current credential. One that has expired is renewed, and the request
   * repeated, once. A redirect is not followed, since it would take the credential to another address.
   * It rejects with `NeedsPerson` if trying again cannot help. The reply may quote the credential.
   */
  send(
    request: {
      readonly path: string;
      readonly headers: Readonly<Record<string, string>>;
      readonly body: Buffer;
    },
    signal: AbortSignal,
  ): Promise<Response>;
}

/** With this token the job can get OIDC tokens, for any audience. */
export const ID_TOKEN_REQUEST = "ACTIONS_ID_TOKEN_REQUEST_TOKEN";

/** A cloud's key counts only where that cloud is chosen. Elsewhere it may be meant for the repository's tests. */
export function credentialVariablesIn(env: Variables): string[] {
  const cloudKeys = methodsChosenIn(env).flatMap((name) => METHODS[name].key ?? []);
  return [...PROVIDERS.flatMap(secretNamesOf), ...cloudKeys, ID_TOKEN_REQUEST];
}

/** A shorter key is a placeholder, and masking it would hide ordinary text. */
export const MIN_SECRET_LENGTH = 16;

/** Each key, and each value of an extra header. */
export function credentialsIn(env: Variables): string[] {
  return credentialVariablesIn(env)
    .flatMap((name) => linesOf(env[name] ?? ""))
    .map((line) => line.replace(/^[\w-]+:\s+(Bearer\s+)?/i, ""))
    .filter((key) => key.length >= MIN_SECRET_LENGTH);
}

function linesOf(text: string): string[] {
  return text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
}
