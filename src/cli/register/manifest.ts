/** What `app.yml` asks for, and the manifest that GitHub is sent. */

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { z } from "zod";
import { PACKAGE_ROOT } from "../support/installation.ts";

const LONGEST_NAME = 34;

const appFileSchema = z.object({
  name: z.string(),
  description: z.string(),
  public: z.boolean(),
  default_permissions: z.record(z.string(), z.enum(["read", "write"])),
  default_events: z.array(z.string()),
});

export type AppFile = z.infer<typeof appFileSchema>;

export const APP_FILE: AppFile = appFileSchema.parse(
  parse(readFileSync(join(PACKAGE_ROOT, "app.yml"), "utf8")),
);

interface Choices {
  /** Names are unique across GitHub, so the App's own needs something after it. */
  readonly nameSuffix: string;
  readonly homepage: string;
  readonly redirectUrl: string;
  /** The URL is null for a server that polls. */
  readonly webhookUrl: string | null;
}

export function manifestFor({ nameSuffix, homepage, redirectUrl, webhookUrl }: Choices): object {
  const { default_events, ...app } = APP_FILE;
  return {
    ...app,
    name: `${app.name} ${nameSuffix}`.slice(0, LONGEST_NAME),
    url: homepage,
    redirect_url: redirectUrl,
    // GitHub takes no hook without a URL, even an inactive one, and events are for hooks alone.
    ...(webhookUrl && { hook_attributes: { url: webhookUrl }, default_events }),
  };
}
