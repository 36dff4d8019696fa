/** Issues tokens and recognises them. Expiry follows the real clock, as the App's signatures do. */

import { generateKeyPairSync, randomBytes, verify } from "node:crypto";
import { z } from "zod";
import { Refusal } from "../refusal.ts";
import type { Caller } from "./access.ts";

const claimsSchema = z.object({ iss: z.union([z.string(), z.number()]), iat: z.number(), exp: z.number() });
const MAX_JWT_SECONDS = 600;

let processKey: string | undefined;

/** One key serves every stand-in in a process, because making one takes longer than most tests. */
export function appPrivateKey(): string {
  processKey ??= generateKeyPairSync("rsa", {
    modulusLength: 2048,
    publicKeyEncoding: { type: "spki", format: "pem" },
    privateKeyEncoding: { type: "pkcs1", format: "pem" },
  }).privateKey;
  return processKey;
}

export class Credentials {
  readonly #appId: number;
  readonly #tokens = new Map<string, { caller: Caller; expiresAt: number }>();

  constructor(appId: number) {
    this.#appId = appId;
  }

  issue(caller: Caller, expiresAt = Number.POSITIVE_INFINITY): string {
    const part = (bytes: number): string => randomBytes(bytes).toString("base64url");
    const token =
      caller.kind === "integration"
        ? `ghs_${caller.account.app?.id}_${part(27)}.${part(288)}.${part(64)}`
        : `ghp_${randomBytes(18).toString("hex")}`;
    this.#tokens.set(token, { caller, expiresAt });
    return token;
  }

  revoke(token: string): void {
    this.#tokens.delete(token);
  }

  identify(authorization: string | undefined): Caller {
    if (authorization === undefined) return { kind: "anonymous" };
    const [, scheme = "", value = ""] = /^(token|bearer|basic) +(\S+)$/i.exec(authorization) ?? [];
    const token = /basic/i.test(scheme) ? passwordIn(value) : value;
    const grant = this.#tokens.get(token);
    if (grant && Date.now() < grant.expiresAt) return grant.caller;
    if (/bearer/i.test(scheme) && token.startsWith("eyJ")) return this.#verifyJwt(token);
    throw new Refusal(401, "Bad credentials");
  }

  #verifyJwt(jwt: string): Caller {
    const [header = "", payload = "", signature = ""] = jwt.split(".");
    const signed = Buffer.from(`${header}.${payload}`);
    const claims = verify("RSA-SHA256", signed, appPrivateKey(), Buffer.from(signature, "base64url"))
      ? claimsSchema.safeParse(JSON.parse(Buffer.from(payload, "base64url").toString())).data
      : undefined;
    if (!claims || String(claims.iss) !== String(this.#appId)) {
      throw new Refusal(401, "A JSON web token could not be decoded");
    }
    const now = Date.now() / 1000;
    if (claims.iat > now) throw new Refusal(401, "'Issued at' claim ('iat') must not be in the future");
    if (claims.exp <= now) throw new Refusal(401, "'Expiration time' claim ('exp') must be in the future");
    if (claims.exp > now + MAX_JWT_SECONDS) {
      throw new Refusal(401, "'Expiration time' claim ('exp') is too far in the future");
    }
    return { kind: "jwt" };
  }
}

function passwordIn(basic: string): string {
  const pair = Buffer.from(basic, "base64").toString();
  return pair.slice(pair.indexOf(":") + 1);
}
