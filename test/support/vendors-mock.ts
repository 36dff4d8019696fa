/** GitHub's OIDC issuer, and each vendor's token service and model host, as their documents describe them. */

import { expect } from "vitest";
import { signForAws } from "../../src/runner/sign-in/sigv4.ts";

export const SUB = "repo:acme@1/shop@2:ref:refs/heads/main";
export const STORED_KEY = "dummy-key-stored-as-a-secret";
export const CAN_MINT = {
  ACTIONS_ID_TOKEN_REQUEST_URL: "https://oidc.actions.test/token?api-version=2.0",
  ACTIONS_ID_TOKEN_REQUEST_TOKEN: "dummy-token-that-mints-others",
};
export const LIFE_MS = 600_000;

const POOL = "projects/1/locations/global/workloadIdentityPools/ci/providers/github";
const ENTRA = { AZURE_TENANT_ID: "tenant-1", AZURE_CLIENT_ID: "client-1" };
const BEDROCK = { CLAUDE_CODE_USE_MANTLE: "1", AWS_REGION: "eu-west-1" };
const FOUNDRY = { CLAUDE_CODE_USE_FOUNDRY: "1", ANTHROPIC_FOUNDRY_RESOURCE: "shop" };
const AZURE = { SLICEWISE_USE_AZURE_OPENAI: "1", AZURE_OPENAI_ENDPOINT: "https://shop.openai.azure.com/" };
const VERTEX = {
  CLAUDE_CODE_USE_VERTEX: "1",
  ANTHROPIC_VERTEX_PROJECT_ID: "shop",
  CLOUD_ML_REGION: "us-east5",
  GCP_WORKLOAD_IDENTITY_PROVIDER: POOL,
};

export const KEYLESS = {
  anthropic: {
    ANTHROPIC_FEDERATION_RULE_ID: "fdrl_1",
    ANTHROPIC_ORGANIZATION_ID: "org-1",
    ANTHROPIC_SERVICE_ACCOUNT_ID: "svac_1",
  },
  bedrock: { ...BEDROCK, AWS_ROLE_ARN: "arn:aws:iam::1:role/agents" },
  vertex: VERTEX,
  "vertex as a service account": { ...VERTEX, GCP_SERVICE_ACCOUNT: "agents@shop.iam.gserviceaccount.com" },
  foundry: { ...FOUNDRY, ...ENTRA },
  openai: {
    OPENAI_IDENTITY_PROVIDER_ID: "idp_1",
    OPENAI_SERVICE_ACCOUNT_ID: "sa_1",
    OPENAI_WIF_AUDIENCE: "https://api.openai.com/v1",
  },
  "azure-openai": { ...AZURE, ...ENTRA },
};

export const WITH_KEY = {
  bedrock: { ...BEDROCK, AWS_BEARER_TOKEN_BEDROCK: STORED_KEY },
  foundry: { ...FOUNDRY, ANTHROPIC_FOUNDRY_API_KEY: STORED_KEY },
  "azure-openai": { ...AZURE, AZURE_OPENAI_API_KEY: STORED_KEY },
};

export const VERTEX_MODELS = "/v1/projects/shop/locations/us-east5/publishers/anthropic/models/";

/** Each model's address, and the header in which it takes a stored key. */
const MODEL_HOSTS: [RegExp, string?][] = [
  [/^https:\/\/api\.anthropic\.com\/v1\/messages/],
  [/^https:\/\/bedrock-mantle\.eu-west-1\.api\.aws\/anthropic\/v1\/messages/, "authorization"],
  [new RegExp(`^https://us-east5-aiplatform\\.googleapis\\.com${VERTEX_MODELS}`)],
  [/^https:\/\/shop\.services\.ai\.azure\.com\/anthropic\/v1\/messages/, "x-api-key"],
  [/^https:\/\/api\.openai\.com\/v1\/responses$/],
  [/^https:\/\/shop\.openai\.azure\.com\/openai\/v1\/responses$/, "authorization"],
];

const TOKEN_EXCHANGE = "urn:ietf:params:oauth:grant-type:token-exchange";
const JWT = "urn:ietf:params:oauth:token-type:jwt";
const GOOGLE_SCOPE = "https://www.googleapis.com/auth/cloud-platform";
const AZURE_SCOPES: Record<string, string> = {
  "https://ai.azure.com/.default": "shop.services.ai.azure.com",
  "https://cognitiveservices.azure.com/.default": "shop.openai.azure.com",
};

interface Sent {
  method: string;
  headers: Readonly<Record<string, any>>;
  body?: Buffer | string | undefined;
}

/** Requests that are signed in are passed to `model`. A request in the wrong form makes `send` throw. */
export function mockVendors(model: { url: string; key: string }, now = Date.now) {
  const unusedJwts = new Map<string, string>();
  const tokens = new Map<string, { host: string; expiresAt: number }>();
  const state = {
    /** Every JWT and token that was given out. */
    issued: [] as string[],
    exchanges: 0,
    /** The status of each request to a model's host. */
    statuses: [] as number[],
    /** While this is set, it answers every exchange. */
    tokenService: undefined as ((body: string) => Response) | undefined,
    expireTokens: () => tokens.clear(),
  };

  const issue = (host: string) => {
    const token = `issued-token-${state.issued.length}-for-${host}`;
    state.issued.push(token);
    tokens.set(token, { host, expiresAt: now() + LIFE_MS });
    return token;
  };
  const isLive = (token = "", host: string) => {
    const known = tokens.get(token.replace(/^Bearer /, ""));
    return known?.host === host && now() < known.expiresAt;
  };
  const jwtFor = (audience: string) => ({
    asymmetricMatch: (jwt: string) => unusedJwts.get(jwt) === audience,
  });
  const oauth = (host: string) => Response.json({ access_token: issue(host), expires_in: LIFE_MS / 1000 });
  const expiry = () => new Date(now() + LIFE_MS).toISOString();

  const exchanges: Record<string, (fields: any, headers: Sent["headers"]) => Response> = {
    "json https://api.anthropic.com/v1/oauth/token"(fields, headers) {
      expect(headers["anthropic-beta"]).toBe("oauth-2025-04-20,oidc-federation-2026-04-01");
      expect(fields).toEqual({
        grant_type: "urn:ietf:params:oauth:grant-type:jwt-bearer",
        assertion: jwtFor("https://api.anthropic.com"),
        federation_rule_id: "fdrl_1",
        organization_id: "org-1",
        service_account_id: "svac_1",
      });
      return oauth("api.anthropic.com");
    },
    "json https://auth.openai.com/oauth/token"(fields) {
      expect(fields).toEqual({
        grant_type: TOKEN_EXCHANGE,
        subject_token: jwtFor("https://api.openai.com/v1"),
        subject_token_type: JWT,
        identity_provider_id: "idp_1",
        service_account_id: "sa_1",
      });
      return oauth("api.openai.com");
    },
    "form https://sts.eu-west-1.amazonaws.com/"(fields) {
      expect(fields).toEqual({
        Action: "AssumeRoleWithWebIdentity",
        Version: "2011-06-15",
        RoleArn: "arn:aws:iam::1:role/agents",
        RoleSessionName: expect.stringMatching(/^[\w+=,.@-]{2,64}$/),
        WebIdentityToken: jwtFor("sts.amazonaws.com"),
      });
      const token = issue("bedrock-mantle.eu-west-1.api.aws");
      state.issued.push(awsKey(token).secret);
      return new Response(
        `<AssumeRoleWithWebIdentityResponse xmlns="https://sts.amazonaws.com/doc/2011-06-15/"><AssumeRoleWithWebIdentityResult><Credentials>
          <SessionToken>${token}</SessionToken><SecretAccessKey>${awsKey(token).secret}</SecretAccessKey>
          <Expiration>${expiry()}</Expiration><AccessKeyId>${awsKey(token).id}</AccessKeyId>
        </Credentials></AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>`,
      );
    },
    "json https://sts.googleapis.com/v1/token"(fields) {
      expect(fields).toEqual({
        grantType: TOKEN_EXCHANGE,
        audience: `//iam.googleapis.com/${POOL}`,
        scope: GOOGLE_SCOPE,
        requestedTokenType: "urn:ietf:params:oauth:token-type:access_token",
        subjectToken: jwtFor(`https://iam.googleapis.com/${POOL}`),
        subjectTokenType: JWT,
      });
      return oauth("us-east5-aiplatform.googleapis.com");
    },
    "json https://iamcredentials.googleapis.com/v1/projects/-/serviceAccounts/agents@shop.iam.gserviceaccount.com:generateAccessToken"(
      fields,
      { authorization },
    ) {
      const host = "us-east5-aiplatform.googleapis.com";
      expect([fields, isLive(authorization, host)]).toEqual([{ scope: [GOOGLE_SCOPE] }, true]);
      // Here the federated identity has no access of its own.
      tokens.delete(authorization.replace("Bearer ", ""));
      return Response.json({ accessToken: issue(host), expireTime: expiry() });
    },
    "form https://login.microsoftonline.com/tenant-1/oauth2/v2.0/token"({ scope, ...fields }) {
      expect(fields).toEqual({
        grant_type: "client_credentials",
        client_id: "client-1",
        client_assertion_type: "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
        client_assertion: jwtFor("api://AzureADTokenExchange"),
      });
      return oauth(AZURE_SCOPES[scope] ?? "no host");
    },
  };

  const mint = (url: URL, { method, headers }: Sent) => {
    expect([method, headers.authorization, url.searchParams.get("api-version")]).toEqual([
      "GET",
      `Bearer ${CAN_MINT.ACTIONS_ID_TOKEN_REQUEST_TOKEN}`,
      "2.0",
    ]);
    const claims = { sub: SUB, aud: url.searchParams.get("audience") ?? "", jti: state.issued.length };
    const value = `e30.${Buffer.from(JSON.stringify(claims)).toString("base64url")}.signature`;
    unusedJwts.set(value, claims.aud);
    state.issued.push(value);
    return Response.json({ value });
  };

  const isSignedIn = (url: URL, { headers, body = "" }: Sent, keyHeader?: string) => {
    if (keyHeader && headers[keyHeader]?.replace(/^Bearer /, "") === STORED_KEY) return true;
    if (headers["x-api-key"]) return false;
    if (url.host === "api.anthropic.com" && !headers["anthropic-beta"]?.includes("oauth-2025-04-20"))
      return false;
    if (!url.host.endsWith(".aws")) return isLive(headers.authorization, url.host);
    const token = headers["x-amz-security-token"];
    const time = Date.parse(headers["x-amz-date"].replace(/(....)(..)(..T..)(..)/, "$1-$2-$3:$4:"));
    const scope = { region: "eu-west-1", service: "bedrock-mantle", now: time };
    const { authorization } = signForAws({ url, headers, body: Buffer.from(body) }, awsKey(token), scope);
    expect([headers.authorization, Math.abs(time - now()) < 300_000]).toEqual([authorization, true]);
    return isLive(token, url.host);
  };

  const askModel = (url: URL, { headers, body }: Sent) => {
    const named = /models\/(.*):/.exec(url.pathname)?.[1];
    return fetch(model.url + (url.pathname.endsWith("/responses") ? "/v1/responses" : "/v1/messages"), {
      method: "POST",
      headers: { "x-api-key": model.key, "anthropic-beta": headers["anthropic-beta"] ?? "" },
      body: JSON.stringify({ model: named, ...JSON.parse(String(body)) }),
    });
  };

  const send = async (url: URL, request: Sent): Promise<Response> => {
    if (url.host === "oidc.actions.test") return mint(url, request);
    const text = String(request.body);
    const isForm = request.headers["content-type"] === "application/x-www-form-urlencoded";
    const exchange = exchanges[`${isForm ? "form" : "json"} ${url.href}`];
    if (exchange) {
      if (state.tokenService) return state.tokenService(text);
      const reply = exchange(
        isForm ? Object.fromEntries(new URLSearchParams(text)) : JSON.parse(text),
        request.headers,
      );
      for (const jwt of unusedJwts.keys())
        if (text.includes(jwt) && unusedJwts.delete(jwt)) state.exchanges++;
      return reply;
    }

    const host = MODEL_HOSTS.find(([address]) => address.test(url.href));
    if (!host) throw new Error(`No vendor has the address ${url.href}.`);
    const reply = isSignedIn(url, request, host[1])
      ? await askModel(url, request)
      : Response.json(
          { message: "The token is expired." },
          { status: url.host.endsWith(".aws") ? 403 : 401 },
        );
    state.statuses.push(reply.status);
    return reply;
  };
  return Object.assign(state, { send });
}

function awsKey(sessionToken: string) {
  return {
    id: "ASIADUMMYKEYID000000",
    secret: `aws-secret-${/\d+/.exec(sessionToken)?.[0]}-of-the-mock`,
    sessionToken,
  };
}
