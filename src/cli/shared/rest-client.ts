import { Octokit } from "@octokit/rest";

const TIMEOUT_MS = 60_000;

/** Octokit would log the URL of a failed request, which may hold a registration's code. */
const SILENT = { debug() {}, info() {}, warn() {}, error() {} };

/** Makes a client with no retry and no endless wait, since a person is waiting for the command. */
export function restClient(apiUrl: string | undefined, token?: string): Octokit {
  const octokit = new Octokit({ auth: token, baseUrl: apiUrl, log: SILENT });
  octokit.hook.before("request", (options) => {
    options.headers["x-github-api-version"] = "2022-11-28";
    options.request = { signal: AbortSignal.timeout(TIMEOUT_MS), ...options.request };
  });
  return octokit;
}
