import { Probot, type ProbotOctokit } from "probot";
import { z } from "zod";
import type { RepositoryName } from "../../core/config/location.ts";
import { Api, reportQuotas } from "../client/api.ts";
import { createCaches } from "../client/caches.ts";
import { type Context, REPO } from "../client/context.ts";
import { nullOn } from "../client/failures.ts";
import { SlicewiseOctokit } from "../client/octokit.ts";
import { RepositoryGone } from "../errors.ts";
import { Limiter, pacesInMemory } from "../limits/limiter.ts";

/** A credential, with the one address that it may be sent to. */
export interface SignIn {
  readonly as: { readonly githubToken: string } | { readonly appId: number; readonly privateKey: string };
  readonly apiUrl: string;
  /** Holds a custom `fetch`, such as one that goes through a proxy. */
  readonly fetch: typeof fetch | undefined;
}

/** Opens a repository for reading. Every request ends when `signal` aborts. */
export async function connect(
  { as, apiUrl, fetch: send = fetch }: SignIn,
  at: RepositoryName,
  { signal, now }: { readonly signal: AbortSignal; readonly now: () => number },
): Promise<Context> {
  const untilAborted: typeof fetch = (url, init) =>
    send(url, { ...init, signal: AbortSignal.any([signal, ...(init?.signal ? [init.signal] : [])]) });
  const probot = await new Probot({
    ...as,
    baseUrl: apiUrl,
    request: { fetch: untilAborted },
    Octokit: SlicewiseOctokit,
    logLevel: "fatal",
  }).ready();
  const caches = createCaches();

  async function apiOf(installationId: number | null): Promise<Api> {
    const limiter = new Limiter({
      paces: pacesInMemory(),
      installation: installationId ?? 0,
      writeGapMs: 0,
      now,
      pauseUntil: () => Promise.resolve(),
    });
    const signedIn = reportQuotas(await probot.auth(installationId ?? undefined), limiter);
    const octokit = (): Promise<ProbotOctokit> => Promise.resolve(signedIn);
    // Like the sweep, a report leaves the last of the quota to the gates of a server that shares it.
    return new Api({ octokit, installationId, limiter, etags: caches.etags, now }).for({ reads: "sweep" });
  }

  let api = await apiOf(null);
  if ("appId" in as) {
    const found = await nullOn(
      [404],
      api.getOnce(z.object({ id: z.int() }), `${REPO}/installation`, { ...at }),
    );
    if (!found) throw new RepositoryGone(`The App is not installed on ${at.owner}/${at.repo}.`);
    api = await apiOf(found.id);
  }
  const identity = (): Promise<never> => Promise.reject(new Error("A report does not act as the App."));
  return { api, id: 0, at, caches, identity, now };
}
