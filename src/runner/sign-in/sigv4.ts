/** AWS Signature Version 4, for a POST whose path needs no escaping. */

import { createHash, createHmac } from "node:crypto";
import type { Unsigned } from "./credential.ts";

export interface AwsKey {
  readonly id: string;
  readonly secret: string;
  readonly sessionToken?: string;
}

const ALGORITHM = "AWS4-HMAC-SHA256";

/** Returns the headers to add. Of the request's own headers, only the content type is signed. */
export function signForAws(
  { url, headers, body }: Unsigned,
  key: AwsKey,
  { region, service, now }: { readonly region: string; readonly service: string; readonly now: number },
): Record<string, string> {
  const time = new Date(now).toISOString().replace(/[-:]|\.\d+/g, "");
  const added = { "x-amz-date": time, ...(key.sessionToken && { "x-amz-security-token": key.sessionToken }) };
  const type = headers["content-type"]?.trim().replace(/\s+/g, " ");
  // AWS wants the names sorted, as they are here.
  const signed = Object.entries({ ...(type && { "content-type": type }), host: url.host, ...added });
  const names = signed.map(([name]) => name).join(";");
  const query = new URLSearchParams(url.search);
  query.sort();
  const canonical = [
    "POST",
    url.pathname,
    query.toString(),
    ...signed.map(([name, value]) => `${name}:${value}`),
    "",
    names,
    sha256(body),
  ].join("\n");

  const scope = [time.slice(0, 8), region, service, "aws4_request"];
  const text = [ALGORITHM, time, scope.join("/"), sha256(canonical)].join("\n");
  const signature = [...scope, text].reduce<Buffer>(
    (secret, part) => createHmac("sha256", secret).update(part).digest(),
    Buffer.from(`AWS4${key.secret}`),
  );
  return {
    ...added,
    authorization: `${ALGORITHM} Credential=${key.id}/${scope.join("/")}, SignedHeaders=${names}, Signature=${signature.toString("hex")}`,
  };
}

function sha256(data: Buffer | string): string {
  return createHash("sha256").update(data).digest("hex");
}
