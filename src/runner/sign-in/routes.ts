/** Where each sign-in method sends requests, and what the agent is told so that it words them for that place. */

import type { MethodName } from "../../ticket/sign-ins.ts";
import { type Vendor, VENDORS } from "../../ticket/vendors.ts";
import type { Provider } from "../proxy/providers.ts";
import type { Variables } from "../support/job.ts";
import {
  anthropicExchange,
  awsExchange,
  entraExchange,
  googleExchange,
  openaiExchange,
} from "./exchanges.ts";
import type { Exchange } from "./identity.ts";
import type { Settings } from "./settings.ts";

export interface Route {
  readonly url: string;
  /** The variable that can replace the address. */
  readonly urlVariable: string;
  /** The paths, where they are not the vendor's own. */
  readonly paths?: Pick<Provider, "routes" | "basePath">;
  /** The header for the method's key, if that is no bearer token. */
  readonly keyHeader?: string;
  /** Gets the headers of the gateway at `url`, if there is one. */
  exchange(gateway: object): Exchange;
  /** Tells the agent of its proxy. Where the paths are the vendor's own, it gets the vendor's variables too. */
  variables?(url: string, token: string): Variables;
  /** Says what the credential must be allowed. */
  readonly access: string;
  /** Says how models are named here. */
  readonly models?: string;
}

function at(settings: Settings, urlVariable: string, otherwise: string): Pick<Route, "url" | "urlVariable"> {
  return { urlVariable, url: settings.url(urlVariable, otherwise) };
}

export function atVendor(settings: Settings, vendor: Vendor): Pick<Route, "url" | "urlVariable"> {
  return at(settings, vendor.urlVariable, vendor.defaultUrl);
}

const DEPLOYMENTS = "the names of your deployments";

export const ROUTES: Readonly<Record<MethodName, (settings: Settings) => Route>> = {
  anthropic(settings) {
    const place = atVendor(settings, VENDORS.anthropic);
    return {
      ...place,
      exchange: (gateway) => anthropicExchange(settings, place.url, gateway),
      access: "the scope workspace:inference",
    };
  },

  // Of Bedrock's two endpoints, Mantle is the one that speaks the Messages API, with its plain event stream.
  bedrock(settings) {
    const region = settings.word("AWS_REGION", "us-east-1");
    return {
      ...at(
        settings,
        "ANTHROPIC_BEDROCK_MANTLE_BASE_URL",
        `https://bedrock-mantle.${region}.api.aws/anthropic`,
      ),
      exchange: () => awsExchange(settings, region),
      variables: (url, token) => ({
        CLAUDE_CODE_USE_MANTLE: "1",
        CLAUDE_CODE_SKIP_MANTLE_AUTH: "1",
        ANTHROPIC_BEDROCK_MANTLE_BASE_URL: url,
        ANTHROPIC_AUTH_TOKEN: token,
      }),
      access: "bedrock-mantle:CreateInference, and access to the model",
      models: `ids that your account has in ${region}, which start with "anthropic."`,
    };
  },

  vertex(settings) {
    const project = settings.word("ANTHROPIC_VERTEX_PROJECT_ID", "my-project");
    const region = settings.word("CLOUD_ML_REGION", "global");
    return {
      ...at(settings, "ANTHROPIC_VERTEX_BASE_URL", `https://${vertexHost(region)}/v1`),
      // Google's token opens every project and API that the identity may use, so the path is all that confines it.
      paths: {
        basePath: "/v1",
        routes: new RegExp(
          String.raw`^/v1/projects/${project}/locations/${region}/publishers/anthropic/models/\w[\w.@-]*:(streamRaw|raw)Predict$`,
        ),
      },
      exchange: () => googleExchange(settings),
      variables: (url, token) => ({
        CLAUDE_CODE_USE_VERTEX: "1",
        CLAUDE_CODE_SKIP_VERTEX_AUTH: "1",
        ANTHROPIC_VERTEX_BASE_URL: `${url}/v1`,
        ANTHROPIC_VERTEX_PROJECT_ID: project,
        CLOUD_ML_REGION: region,
        ANTHROPIC_AUTH_TOKEN: token,
      }),
      access: `roles/aiplatform.user in ${project}`,
      models: `ids that are enabled in Model Garden and served in ${region}`,
    };
  },

  foundry(settings) {
    const resource = settings.word("ANTHROPIC_FOUNDRY_RESOURCE", "my-resource");
    return {
      ...at(settings, "ANTHROPIC_FOUNDRY_BASE_URL", `https://${resource}.services.ai.azure.com/anthropic`),
      keyHeader: "x-api-key",
      exchange: () => entraExchange(settings, "https://ai.azure.com/.default"),
      variables: (url, token) => ({
        CLAUDE_CODE_USE_FOUNDRY: "1",
        // Claude Code refuses a resource beside an address.
        ANTHROPIC_FOUNDRY_RESOURCE: undefined,
        ANTHROPIC_FOUNDRY_BASE_URL: url,
        ANTHROPIC_FOUNDRY_API_KEY: token,
      }),
      access: `the role Azure AI User on ${resource}`,
      models: DEPLOYMENTS,
    };
  },

  openai: (settings) => ({
    ...atVendor(settings, VENDORS.openai),
    exchange: () => openaiExchange(settings),
    access: "the permission to make model requests",
  }),

  "azure-openai"(settings) {
    const { url, urlVariable } = at(
      settings,
      "AZURE_OPENAI_ENDPOINT",
      "https://my-resource.openai.azure.com",
    );
    return {
      urlVariable,
      // The portal shows the endpoint both with and without this path.
      url: `${url.replace(/\/openai(\/v1)?$/, "")}/openai/v1`,
      exchange: () => entraExchange(settings, "https://cognitiveservices.azure.com/.default"),
      access: "the role Cognitive Services OpenAI User",
      models: DEPLOYMENTS,
    };
  },
};

function vertexHost(region: string): string {
  if (region === "global") return "aiplatform.googleapis.com";
  return /^(us|eu)$/.test(region)
    ? `aiplatform.${region}.rep.googleapis.com`
    : `${region}-aiplatform.googleapis.com`;
}
