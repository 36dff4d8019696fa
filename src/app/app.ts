import { type Options, Probot } from "probot";
import { parseConfig } from "../core/config/parse.ts";
import { decide, scopeOf } from "../core/decide.ts";
import { RateLimited, RepositoryGone } from "../github/errors.ts";
import { createGitHub } from "../github/github.ts";
import { SlicewiseOctokit } from "../github/octokit.ts";
import { openStore } from "../store/store.ts";
import { type Clock, systemClock } from "./clock.ts";
import { Service } from "./service.ts";
import { serveWebhooks } from "./webhooks.ts";

export interface AppOptions {
  readonly appId: number | string;
  readonly privateKey: string;
  readonly webhookSecret: string;
  readonly apiUrl?: string | undefined;
  readonly databaseUrl: string;
  /** Loopback unless set. */
  readonly host?: string | undefined;
  /** 0 picks a free one. */
  readonly port: number;
  /** With 0, only `sweep()` sweeps. */
  readonly sweepSeconds: number;
  readonly writeGapMs: number;
  readonly logLevel?: Options["logLevel"] | "silent";
  readonly logFormat?: Options["logFormat"];
  readonly clock?: Clock | undefined;
  /** Hears of each failure that is logged, with what the App was doing. */
  readonly onError?: (error: unknown, doing: string) => void;
}

export interface App {
  readonly webhookUrl: string;
  /** Resolves once the keys that it found are woken; `idle()` waits for their work. */
  sweep(): Promise<void>;
  /** Resolves when nothing is running or due now. */
  idle(): Promise<void>;
  isIdle(): boolean;
  /** Lets the passes under way finish, then releases the port and the data file. */
  close(): Promise<void>;
}

export async function startApp(options: AppOptions): Promise<App> {
  const { appId, privateKey, writeGapMs, host = "127.0.0.1", port, clock = systemClock } = options;
  const probot = await new Probot({
    appId,
    privateKey,
    secret: options.webhookSecret,
    baseUrl: options.apiUrl,
    // Probot hands this to pino, which also knows "silent".
    logLevel: options.logLevel as Options["logLevel"],
    logFormat: options.logFormat,
    Octokit: SlicewiseOctokit,
  }).ready();

  function report(error: unknown, doing: string): void {
    // Not the error itself: Octokit's carry the whole request.
    const { message, stack } = error instanceof Error ? error : new Error(String(error));
    if (error instanceof RateLimited || error instanceof RepositoryGone)
      probot.log.warn(`Stopped ${doing}: ${message}`);
    else probot.log.error({ stack }, `Failed ${doing}: ${message}`);
    options.onError?.(error, doing);
  }

  const store = await openStore(options.databaseUrl);
  try {
    const github = createGitHub({ probot, writeGapMs, now: () => clock.now() });
    const self = await github.identity().catch(explainSignInFailure);
    const service = new Service({
      core: { decide, scopeOf, parseConfig },
      github,
      store,
      clock,
      self,
      report,
    });
    const server = await serveWebhooks({
      probot,
      host,
      port,
      report,
      receive: (delivery) => service.receive(delivery),
    });
    const stop = async (): Promise<void> => {
      await Promise.all([server.close(), service.close()]);
    };
    await service.start(options.sweepSeconds).catch(async (error: unknown) => {
      await stop();
      throw error;
    });
    probot.log.info(`Running as ${self.login}. Listening for webhooks at ${server.url}`);

    let closed: Promise<void> | undefined;
    return {
      webhookUrl: server.url,
      sweep: () => service.sweep(),
      idle: () => service.idle(),
      isIdle: () => service.isIdle(),
      close: () => (closed ??= stop().finally(() => store.close())),
    };
  } catch (error) {
    await store.close();
    throw error;
  }
}

function explainSignInFailure(error: unknown): never {
  const reason = error instanceof Error ? error.message : String(error);
  throw new Error(
    `Cannot sign in to GitHub as the App (${reason}). Check APP_ID, the private key and GITHUB_API_URL.`,
    { cause: error },
  );
}
