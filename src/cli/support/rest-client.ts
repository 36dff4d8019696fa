import { Octokit } from "@octokit/rest";

const TIMEOUT_MS = 60_000;

/** Octokit would log the URL of a failed request, which may hold a registration's code. */
const SILENT = { debug() {}, info() {}, warn() {}, error() {} };

/** Where GitHub's API is, and how requests get there. */
export interface Connection {
  readonly apiUrl?: string | undefined;
  readonly fetch?: typeof fetch | undefined;
}

/** Makes a client with no retry and no endless wait, since a person is waiting for the command. */
export function restClient({ apiUrl, fetch }: Connection, token?: string): Octokit {
  const octokit = new Octokit({ auth: token, baseUrl: apiUrl, request: { fetch }, log: SILENT });
  octokit.hook.before("request", (options) => {
    options.headers["x-github-api-version"] = "2022-11-28";
    options.request = { signal: AbortSignal.timeout(TIMEOUT_MS), ...options.request };
  });
  return octokit;
}
