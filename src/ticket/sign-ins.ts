/**
 * The sign-ins that a workflow chooses in place of a vendor's own key, as plain data for the Action, `init` and
 * `doctor`. Their addresses and exchanges are in runner/sign-in/.
 */

import type { VendorName } from "./vendors.ts";

export interface SignInMethod {
  readonly title: string;
  /** The vendor whose API it speaks, and whose key it replaces. */
  readonly vendor: VendorName;
  /** Setting this variable chooses the method. Unless it is also a setting, it is a switch, set to 1. */
  readonly chosenBy: string;
  /** It needs these variables with or without a key. */
  readonly settings: readonly string[];
  /** The secret that holds a key, if the method has one. A key is preferred to the job's identity. */
  readonly key?: string;
  /** It needs these variables to exchange the job's OIDC token. */
  readonly identity: readonly string[];
}

const ENTRA = ["AZURE_TENANT_ID", "AZURE_CLIENT_ID"];

const TABLE = {
  anthropic: {
    title: "Anthropic's workload identity",
    vendor: "anthropic",
    chosenBy: "ANTHROPIC_FEDERATION_RULE_ID",
    settings: ["ANTHROPIC_FEDERATION_RULE_ID"],
    identity: ["ANTHROPIC_ORGANIZATION_ID", "ANTHROPIC_SERVICE_ACCOUNT_ID"],
  },
  bedrock: {
    title: "Amazon Bedrock",
    vendor: "anthropic",
    chosenBy: "CLAUDE_CODE_USE_MANTLE",
    settings: ["AWS_REGION"],
    key: "AWS_BEARER_TOKEN_BEDROCK",
    identity: ["AWS_ROLE_ARN"],
  },
  vertex: {
    title: "Vertex AI",
    vendor: "anthropic",
    chosenBy: "CLAUDE_CODE_USE_VERTEX",
    settings: ["ANTHROPIC_VERTEX_PROJECT_ID", "CLOUD_ML_REGION"],
    identity: ["GCP_WORKLOAD_IDENTITY_PROVIDER"],
  },
  foundry: {
    title: "Microsoft Foundry",
    vendor: "anthropic",
    chosenBy: "CLAUDE_CODE_USE_FOUNDRY",
    settings: ["ANTHROPIC_FOUNDRY_RESOURCE"],
    key: "ANTHROPIC_FOUNDRY_API_KEY",
    identity: ENTRA,
  },
  openai: {
    title: "OpenAI's workload identity",
    vendor: "openai",
    chosenBy: "OPENAI_IDENTITY_PROVIDER_ID",
    settings: ["OPENAI_IDENTITY_PROVIDER_ID"],
    identity: ["OPENAI_SERVICE_ACCOUNT_ID", "OPENAI_WIF_AUDIENCE"],
  },
  "azure-openai": {
    title: "Azure OpenAI",
    vendor: "openai",
    // Codex has no switch of its own, and the endpoint alone may be there for the repository's tests.
    chosenBy: "SLICEWISE_USE_AZURE_OPENAI",
    settings: ["AZURE_OPENAI_ENDPOINT"],
    key: "AZURE_OPENAI_API_KEY",
    identity: ENTRA,
  },
} satisfies Record<string, SignInMethod>;

export type MethodName = keyof typeof TABLE;

export const METHODS: Readonly<Record<MethodName, SignInMethod>> = TABLE;
export const METHOD_NAMES = Object.keys(TABLE) as readonly MethodName[];

type Variables = Readonly<Record<string, string | undefined>>;

/** More than one for the same vendor is a mistake, which the caller reports. */
export function methodsChosenIn(env: Variables, vendor?: VendorName): MethodName[] {
  return METHOD_NAMES.filter((name) => {
    const method = METHODS[name];
    const isOff = /^(0|false|no|off|)$/i.test(env[method.chosenBy]?.trim() ?? "");
    return !isOff && method.vendor === (vendor ?? method.vendor);
  });
}

export function usesKey({ key }: SignInMethod, env: Variables): boolean {
  return key !== undefined && Boolean(env[key]?.trim());
}

/** The variables that a chosen method still lacks. */
export function missingFrom(method: SignInMethod, env: Variables): string[] {
  return [...method.settings, ...(usesKey(method, env) ? [] : method.identity)].filter(
    (name) => !env[name]?.trim(),
  );
}

/** Names the switches of methods that cannot be used together. */
export function chooseOne(names: readonly MethodName[]): string {
  return `${names.map((name) => METHODS[name].chosenBy).join(" and ")} each choose a sign-in for the same agent.`;
}
