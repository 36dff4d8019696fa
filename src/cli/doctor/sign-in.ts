import { Octokit } from "@octokit/rest";
import { Probot } from "probot";
import { z } from "zod";
import { SlicewiseOctokit } from "../../github/octokit.ts";
import { webOrigin } from "../register/addresses.ts";
import { allVariables, credentialsFile, hasAnyCredential, type Variables } from "../register/credentials.ts";
import { readSettings } from "../serve-settings.ts";

const TIMEOUT_MS = 60_000;
const SILENT = { debug() {}, info() {}, warn() {}, error() {} };

export interface Session {
  readonly probot: Probot;
  /** The origin of GitHub's pages. */
  readonly web: string;
  readonly isPolling: boolean;
  /** As the App, or as one of its installations. A client is short-lived, like its token. */
  client(installationId?: number): Promise<Octokit>;
}

/** With the server's own settings, so that what works here works there. */
export async function signIn(environment: Variables, folder: string, poll: boolean): Promise<Session> {
  const variables = allVariables(environment, folder);
  if (!hasAnyCredential(variables)) {
    throw new Error(
      `There are no App credentials in the environment or in ${credentialsFile(variables, folder)}. ` +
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
    probot,
    web: webOrigin(apiUrl),
    isPolling,
    async client(installationId) {
      const request =
        installationId === undefined ? { type: "app" } : { type: "installation", installationId };
      const { token } = z.object({ token: z.string() }).parse(await (await probot.auth()).auth(request));
      const octokit = new Octokit({ auth: token, baseUrl: apiUrl, log: SILENT });
      octokit.hook.before("request", (options) => {
        options.headers["x-github-api-version"] = "2022-11-28";
        options.request = { signal: AbortSignal.timeout(TIMEOUT_MS), ...options.request };
      });
      return octokit;
    },
  };
}
