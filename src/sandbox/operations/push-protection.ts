/** Secret scanning's push protection, as the Git data API applies it. */

import { createHash } from "node:crypto";
import { Refusal } from "../refusal.ts";
import type { Repository } from "../state/model.ts";

/** Refuses new content that holds a secret. The reply names each kind of token, and no place. */
export function refuseSecrets({ pushProtection }: Repository, content: Buffer | string): void {
  if (!pushProtection) return;
  const text = content.toString();
  const placeholders = Object.entries(pushProtection.patterns).flatMap(([type, pattern]) => {
    const [secret] = text.match(pattern) ?? [];
    return secret
      ? [{ placeholder_id: createHash("sha1").update(secret).digest("hex"), token_type: type }]
      : [];
  });
  if (placeholders.length === 0) return;
  const message = "Repository rule violations found\n\nSecret detected in content\n\n";
  const metadata = { secret_scanning: { bypass_placeholders: placeholders } };
  throw new Refusal(pushProtection.status, message, undefined, { fields: { metadata } });
}
