import type { Octokit } from "@octokit/rest";
import { Probot } from "probot";
import { z } from "zod";
import { statusOf } from "../../github/client/failures.ts";
import { SlicewiseOctokit } from "../../github/client/octokit.ts";
import { createGitHub, type GitHub } from "../../github/github.ts";
import { webOrigin } from "../register/addresses.ts";
import { messageOf } from "../support/message-of.ts";
import { restClient } from "../support/rest-client.ts";
import { BadSettings, readSettings } from "../support/serve-settings.ts";
import { dataEnvFile, hasAnyCredential, readVariables, type Variables } from "../support/variables.ts";
import { fail, type Verdict } from "./verdict.ts";

export interface Session {
  /** The server's own way to GitHub. */
  readonly github: GitHub;
  /** The origin of GitHub's pages. */
  readonly web: string;
  readonly isPolling: boolean;
  /** Signs in as the App, or as one of its installations. A client is short-lived, like its token. */
  client(installationId?: number): Promise<Octokit>;
}

class NoApp extends Error {}

/** Signs in with the server's own settings, so that what works here also works for the server. */
export async function signIn(environment: Variables, folder: string, poll: boolean): Promise<Session> {
  const variables = readVariables(environment, folder);
  if (!hasAnyCredential(variables)) {
    throw new NoApp(
      `There are no App credentials in the environment or in ${dataEnvFile(variables, folder)}.`,
    );
  }
  const isPolling = poll || variables.WEBHOOK_SECRET === undefined;
  const { appId, privateKey, apiUrl, fetch } = readSettings(variables, folder, { poll: isPolling });
  const probot = await new Probot({
    appId,
    privateKey,
    baseUrl: apiUrl,
    request: { fetch },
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
      return restClient({ apiUrl, fetch }, token);
    },
  };
}

/** Explains an error that `signIn` threw. */
export function whyUnusable(error: unknown): Verdict {
  if (error instanceof NoApp) {
    const fix =
      "Run `slicewise doctor` in the server's folder, with its variables. To register an App, run `slicewise serve`.";
    return fail(error.message, fix);
  }
  const problems = error instanceof BadSettings ? error.problems : [messageOf(error)];
  return fail("The server's settings cannot be used.", problems.join("\n"));
}

/** Explains an error from the first request to GitHub. */
export function whyUnanswered(error: unknown): Verdict {
  const status = statusOf(error);
  return status !== null && status < 500
    ? fail(
        `GitHub did not accept the App: ${messageOf(error)}`,
        "Check APP_ID, the private key, GITHUB_API_URL and this machine's clock.",
      )
    : fail(
        `GitHub did not answer as expected: ${messageOf(error)}`,
        "Check this machine's network, HTTPS_PROXY, GITHUB_API_URL and GitHub's status, and run this again.",
      );
}
