import { ProbotOctokit } from "probot";

const API_VERSION = "2022-11-28";

/** GitHub gives up on a request after 10 seconds, so this timeout only ends a connection that has died. */
const TIMEOUT_MS = 60_000;

function pinRequests(octokit: Pick<ProbotOctokit, "hook">): void {
  octokit.hook.before("request", (options) => {
    options.headers["x-github-api-version"] = API_VERSION;
    options.request = { signal: AbortSignal.timeout(TIMEOUT_MS), ...options.request };
  });
}

/** These defaults are a function, because Probot's options would override those of a plain object. */
function overrideProbot(options: { readonly auth?: { readonly request?: unknown } }): object {
  // Probot's own way to ask for tokens ignores `baseUrl`, and would take the App's JWT to github.com.
  const { request: _unused, ...auth } = options.auth ?? {};
  return { ...options, auth, throttle: { enabled: false }, retry: { enabled: false } };
}

/**
 * The Octokit class for `new Probot({ Octokit })`. It sends each request once: Probot's retries repeat a
 * POST that may have worked, and ignore `retry-after`. The reconciler tries again, after it has looked.
 */
export const SlicewiseOctokit: typeof ProbotOctokit =
  ProbotOctokit.plugin(pinRequests).defaults(overrideProbot);
