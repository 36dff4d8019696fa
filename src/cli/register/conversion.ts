/** The last step of GitHub's manifest flow: a code, good once, for the new App's credentials. */

import { z } from "zod";
import { type Connection, restClient } from "../support/rest-client.ts";

const appSchema = z.object({
  id: z.int(),
  name: z.string(),
  html_url: z.url({ protocol: /^https?$/ }),
  pem: z.string(),
  webhook_secret: z.string().nullable(),
});

export interface NewApp {
  readonly id: number;
  readonly name: string;
  readonly installUrl: string;
  readonly credentials: Record<string, string>;
}

export async function convertCode(
  code: string,
  { apiUrl, fetch, isPolling }: Connection & { readonly isPolling: boolean },
): Promise<NewApp> {
  const { data } = await restClient({ apiUrl, fetch }).apps.createFromManifest({ code });
  const app = appSchema.parse(data);
  return {
    id: app.id,
    name: app.name,
    installUrl: `${app.html_url}/installations/new`,
    credentials: {
      APP_ID: String(app.id),
      // In base64 the key is one line, which every reader of .env files takes alike.
      PRIVATE_KEY: Buffer.from(app.pem).toString("base64"),
      // A missing secret is what tells `doctor` that the server polls.
      ...(!isPolling && app.webhook_secret && { WEBHOOK_SECRET: app.webhook_secret }),
      // The key is for this GitHub alone, and a later command must not sign in to another with it.
      ...(apiUrl && { GITHUB_API_URL: apiUrl }),
    },
  };
}
