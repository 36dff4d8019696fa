/** How each provider trades the job's OIDC token for a credential of its own. */

import { z } from "zod";
import type { Credential } from "./credential.ts";
import { type Dealings, type Exchange, json, type TokenRequest } from "./identity.ts";
import type { Settings } from "./settings.ts";
import { signForAws } from "./sigv4.ts";

const TOKEN_EXCHANGE = "urn:ietf:params:oauth:grant-type:token-exchange";
const JWT = "urn:ietf:params:oauth:token-type:jwt";
const OAUTH_BETA = "oauth-2025-04-20";
const GOOGLE_SCOPE = "https://www.googleapis.com/auth/cloud-platform";
/** OAuth lets a reply leave the lifetime out. If the token dies sooner, the 401 renews it. */
const USUAL_LIFE_SECONDS = 3600;

const time = z.string().transform(Date.parse).pipe(z.number());

interface Token {
  readonly token: string;
  readonly expiresAt: number;
}

async function askForToken({ ask, secret, now }: Dealings, request: TokenRequest): Promise<Token> {
  const life = z.coerce.number().positive().catch(USUAL_LIFE_SECONDS);
  const reply = await ask(request, json(z.object({ access_token: secret, expires_in: life })));
  return { token: reply.access_token, expiresAt: now + reply.expires_in * 1000 };
}

function bearer({ token, expiresAt }: Token): Credential {
  return { expiresAt, sign: () => ({ authorization: `Bearer ${token}` }) };
}

/** The exchange goes to the API's own address, so it takes a gateway's headers too. */
export function anthropicExchange(settings: Settings, url: string, gateway: object): Exchange {
  return {
    audience: "https://api.anthropic.com",
    ifRefused:
      "Check the federation rule, whose history in the Claude Console gives the reason. A rule for several workspaces also needs ANTHROPIC_WORKSPACE_ID.",
    async trade(dealings) {
      const { token, expiresAt } = await askForToken(dealings, {
        url: `${url}/v1/oauth/token`,
        headers: { ...gateway, "anthropic-beta": `${OAUTH_BETA},oidc-federation-2026-04-01` },
        body: {
          grant_type: "urn:ietf:params:oauth:grant-type:jwt-bearer",
          assertion: dealings.jwt,
          federation_rule_id: settings.text("ANTHROPIC_FEDERATION_RULE_ID"),
          organization_id: settings.text("ANTHROPIC_ORGANIZATION_ID"),
          service_account_id: settings.text("ANTHROPIC_SERVICE_ACCOUNT_ID"),
          workspace_id: settings.text("ANTHROPIC_WORKSPACE_ID") || undefined,
        },
      });
      return {
        expiresAt,
        sign({ headers }) {
          const betas = new Set([...(headers["anthropic-beta"]?.match(/[^,\s]+/g) ?? []), OAUTH_BETA]);
          return { authorization: `Bearer ${token}`, "anthropic-beta": [...betas].join(",") };
        },
      };
    },
  };
}

export function openaiExchange(settings: Settings): Exchange {
  return {
    audience: settings.text("OPENAI_WIF_AUDIENCE"),
    ifRefused: "Check the identity provider's audience, and its mapping to the service account.",
    trade: (dealings) =>
      askForToken(dealings, {
        url: "https://auth.openai.com/oauth/token",
        body: {
          grant_type: TOKEN_EXCHANGE,
          subject_token: dealings.jwt,
          subject_token_type: JWT,
          identity_provider_id: settings.text("OPENAI_IDENTITY_PROVIDER_ID"),
          service_account_id: settings.text("OPENAI_SERVICE_ACCOUNT_ID"),
        },
      }).then(bearer),
  };
}

export function awsExchange(settings: Settings, region: string): Exchange {
  const example = "arn:aws:iam::123456789012:role/slicewise";
  const role = settings.matching("AWS_ROLE_ARN", /^arn:[\w-]+:iam::\d+:role\/\S+$/, example);
  return {
    audience: "sts.amazonaws.com",
    ifRefused: "Check AWS_ROLE_ARN, and that role's trust policy.",
    async trade({ jwt, ask, secret }) {
      const body = new URLSearchParams({
        Action: "AssumeRoleWithWebIdentity",
        Version: "2011-06-15",
        RoleArn: role,
        RoleSessionName: "slicewise",
        WebIdentityToken: jwt,
      });
      const fields = z.object({
        AccessKeyId: secret,
        SecretAccessKey: secret,
        SessionToken: secret,
        Expiration: time,
      });
      const reply = await ask(
        { url: `https://sts.${region}.amazonaws.com/`, body },
        z.string().transform(leavesOf).pipe(fields),
      );
      const key = { id: reply.AccessKeyId, secret: reply.SecretAccessKey, sessionToken: reply.SessionToken };
      return {
        expiresAt: reply.Expiration,
        sign: (request, now) => signForAws(request, key, { region, service: "bedrock-mantle", now }),
      };
    },
  };
}

/** The elements of an XML document that hold only text. Those of a credential have nothing to unescape. */
function leavesOf(xml: string): unknown {
  const leaves = [...xml.matchAll(/<(\w+)>([^<]*)<\/\1>/g)];
  return Object.fromEntries(leaves.map(([, name = "", text = ""]) => [name, text.trim()]));
}

export function googleExchange(settings: Settings): Exchange {
  const provider = settings.matching(
    "GCP_WORKLOAD_IDENTITY_PROVIDER",
    /^projects\/\d+\/locations\/[\w-]+\/workloadIdentityPools\/[\w-]+\/providers\/[\w-]+$/,
    "projects/123456789/locations/global/workloadIdentityPools/POOL/providers/PROVIDER",
  );
  const account =
    settings.text("GCP_SERVICE_ACCOUNT") &&
    settings.matching("GCP_SERVICE_ACCOUNT", /^[\w.-]+@[\w.-]+$/, "NAME@PROJECT.iam.gserviceaccount.com");
  return {
    audience: `https://iam.googleapis.com/${provider}`,
    ifRefused: `Check the provider's attribute condition${account && ", and that the pool's identity is a Workload Identity User of GCP_SERVICE_ACCOUNT"}.`,
    async trade(dealings) {
      const federated = await askForToken(dealings, {
        url: "https://sts.googleapis.com/v1/token",
        body: {
          grantType: TOKEN_EXCHANGE,
          audience: `//iam.googleapis.com/${provider}`,
          scope: GOOGLE_SCOPE,
          requestedTokenType: "urn:ietf:params:oauth:token-type:access_token",
          subjectToken: dealings.jwt,
          subjectTokenType: JWT,
        },
      });
      if (!account) return bearer(federated);
      const { accessToken, expireTime } = await dealings.ask(
        {
          url: `https://iamcredentials.googleapis.com/v1/projects/-/serviceAccounts/${account}:generateAccessToken`,
          headers: { authorization: `Bearer ${federated.token}` },
          body: { scope: [GOOGLE_SCOPE] },
        },
        json(z.object({ accessToken: dealings.secret, expireTime: time })),
      );
      return bearer({ token: accessToken, expiresAt: expireTime });
    },
  };
}

export function entraExchange(settings: Settings, usualScope: string): Exchange {
  const tenant = settings.matching(
    "AZURE_TENANT_ID",
    /^\w[\w.-]*$/,
    "example.onmicrosoft.com, or the tenant's id",
  );
  return {
    audience: "api://AzureADTokenExchange",
    ifRefused: "Check AZURE_TENANT_ID, AZURE_CLIENT_ID, and that identity's federated credential.",
    trade: (dealings) =>
      askForToken(dealings, {
        url: `https://login.microsoftonline.com/${tenant}/oauth2/v2.0/token`,
        body: new URLSearchParams({
          grant_type: "client_credentials",
          client_id: settings.text("AZURE_CLIENT_ID"),
          // Microsoft documents two scopes for these APIs.
          scope: settings.text("SLICEWISE_AZURE_SCOPE") || usualScope,
          client_assertion_type: "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
          client_assertion: dealings.jwt,
        }),
      }).then(bearer),
  };
}
