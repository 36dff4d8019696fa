/** The last step of GitHub's manifest flow: a code, good once, for the new App's credentials. */

import { Octokit } from "@octokit/rest";
import { z } from "zod";

const TIMEOUT_MS = 60_000;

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

export async function convertCode(code: string, apiUrl: string | undefined): Promise<NewApp> {
  // Octokit would log the URL of a failed request, and the code is in it.
  const log = { debug() {}, info() {}, warn() {}, error() {} };
  const { data } = await new Octokit({ baseUrl: apiUrl, log }).apps.createFromManifest({
    code,
    headers: { "x-github-api-version": "2022-11-28" },
    request: { signal: AbortSignal.timeout(TIMEOUT_MS) },
  });
  const app = appSchema.parse(data);
  return {
    id: app.id,
    name: app.name,
    installUrl: `${app.html_url}/installations/new`,
    credentials: {
      APP_ID: String(app.id),
      // On one line, which every reader of .env files takes alike.
      PRIVATE_KEY: Buffer.from(app.pem).toString("base64"),
      ...(app.webhook_secret && { WEBHOOK_SECRET: app.webhook_secret }),
      // The key is for this GitHub alone, and a later command must not sign in to another with it.
      ...(apiUrl && { GITHUB_API_URL: apiUrl }),
    },
  };
}
