/** The model vendors that a job can sign in to. The proxy's routes for each are in runner/proxy/providers.ts. */

export interface Vendor {
  readonly defaultUrl: string;
  /** The part of a route that this vendor's base URLs already hold. */
  readonly basePath: string;
  /** The variable that holds a gateway's base URL. */
  readonly urlVariable: string;
  /** The secret that holds a gateway's extra headers. */
  readonly headersVariable?: string;
  /** The first key that is set is used. Agents get their proxy token under the first one's name. */
  readonly keys: readonly [Credential, ...Credential[]];
  /** Harmless variables that fit the vendor's CLI to a gateway or a cloud. Every role is given them. */
  readonly switches?: readonly string[];
}

interface Credential {
  readonly variable: string;
  /** The request header that carries the key, in lower case. In `authorization` it is a bearer token. */
  readonly header: string;
}

/** `claude setup-token` makes this token, which is meant for Claude Code alone. */
export const SUBSCRIPTION_TOKEN = "CLAUDE_CODE_OAUTH_TOKEN";

const TABLE = {
  anthropic: {
    defaultUrl: "https://api.anthropic.com",
    basePath: "",
    urlVariable: "ANTHROPIC_BASE_URL",
    headersVariable: "ANTHROPIC_CUSTOM_HEADERS",
    keys: [
      { variable: "ANTHROPIC_API_KEY", header: "x-api-key" },
      { variable: "ANTHROPIC_AUTH_TOKEN", header: "authorization" },
      { variable: SUBSCRIPTION_TOKEN, header: "authorization" },
    ],
    switches: [
      "CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS",
      "CLAUDE_CODE_DISABLE_ADAPTIVE_THINKING",
      "CLAUDE_CODE_DISABLE_1M_CONTEXT",
      "CLAUDE_CODE_MAX_OUTPUT_TOKENS",
      "DISABLE_PROMPT_CACHING",
      "ANTHROPIC_DEFAULT_HAIKU_MODEL",
      "ANTHROPIC_DEFAULT_SONNET_MODEL",
      "ANTHROPIC_DEFAULT_OPUS_MODEL",
    ],
  },
  openai: {
    defaultUrl: "https://api.openai.com/v1",
    basePath: "/v1",
    urlVariable: "OPENAI_BASE_URL",
    headersVariable: "OPENAI_CUSTOM_HEADERS",
    keys: [
      { variable: "OPENAI_API_KEY", header: "authorization" },
      { variable: "CODEX_API_KEY", header: "authorization" },
    ],
  },
  google: {
    defaultUrl: "https://generativelanguage.googleapis.com",
    basePath: "",
    urlVariable: "GOOGLE_GEMINI_BASE_URL",
    keys: [{ variable: "GEMINI_API_KEY", header: "x-goog-api-key" }],
  },
} satisfies Record<string, Vendor>;

export type VendorName = keyof typeof TABLE;

export const VENDORS: Readonly<Record<VendorName, Vendor>> = TABLE;
export const VENDOR_NAMES = Object.keys(TABLE) as readonly VendorName[];

/** The names of the secrets that sign in to a vendor. Any one of them is enough. */
export function secretNamesOf({ keys, headersVariable }: Vendor): string[] {
  return [...keys.map((key) => key.variable), ...(headersVariable ? [headersVariable] : [])];
}
