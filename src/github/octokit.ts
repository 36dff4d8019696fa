import { ProbotOctokit } from "probot";

const API_VERSION = "2022-11-28";

/** GitHub gives up on a request after 10 seconds, so this only ends a connection that has died. */
const TIMEOUT_MS = 60_000;

/**
 * The Octokit class for `new Probot({ Octokit })`. It sends each request once: Probot's retries repeat a
 * POST that may have worked, and ignore `retry-after`. The reconciler tries again, after it has looked.
 */
export const SlicewiseOctokit: typeof ProbotOctokit = ProbotOctokit.plugin((octokit) => {
  octokit.hook.before("request", (options) => {
    options.headers["x-github-api-version"] = API_VERSION;
    options.request = { signal: AbortSignal.timeout(TIMEOUT_MS), ...options.request };
  });
  // Only the function form overrides the throttle options that Probot passes in.
}).defaults((options: object) => ({ ...options, throttle: { enabled: false }, retry: { enabled: false } }));
