import type { Octokit } from "@octokit/rest";
import { Probot } from "probot";
import { z } from "zod";
import { createGitHub, type GitHub } from "../../github/github.ts";
import { SlicewiseOctokit } from "../../github/octokit.ts";
import { webOrigin } from "../register/addresses.ts";
import { restClient } from "../rest-client.ts";
import { readSettings } from "../serve-settings.ts";
import { dataEnvFile, hasAnyCredential, readVariables, type Variables } from "../variables.ts";

export interface Session {
  /** The server's own way to GitHub. */
  readonly github: GitHub;
  /** The origin of GitHub's pages. */
  readonly web: string;
  readonly isPolling: boolean;
  /** As the App, or as one of its installations. A client is short-lived, like its token. */
  client(installationId?: number): Promise<Octokit>;
}

/** With the server's own settings, so that what works here works there. */
export async function signIn(environment: Variables, folder: string, poll: boolean): Promise<Session> {
  const variables = readVariables(environment, folder);
  if (!hasAnyCredential(variables)) {
    throw new Error(
      `There are no App credentials in the environment or in ${dataEnvFile(variables, folder)}. ` +
        "Run `slicewise doctor` in the server's folder, with its variables. To register an App, run `slicewise serve`.",
    );
  }
  const isPolling = poll || variables.WEBHOOK_SECRET === undefined;
  const { appId, privateKey, apiUrl } = readSettings(variables, folder, { poll: isPolling });
  const probot = await new Probot({
    appId,
    privateKey,
    baseUrl: apiUrl,
    Octokit: SlicewiseOctokit,
    logLevel: "fatal",
  }).ready();
  return {
    github: createGitHub({ probot, writeGapMs: 0 }),
    web: webOrigin(apiUrl),
    isPolling,
    async client(installationId) {
      const request =
        installationId === undefined ? { type: "app" } : { type: "installation", installationId };
      const { token } = z.object({ token: z.string() }).parse(await (await probot.auth()).auth(request));
      return restClient(apiUrl, token);
    },
  };
}
