/** Slicewise with a server of its own, as `slicewise serve` runs it. embedded.ts runs it in another's Probot. */

import type { Hono } from "hono";
import { type Logger, type Options, Probot } from "probot";
import { SlicewiseOctokit } from "../github/client/octokit.ts";
import { withFrontDoor } from "./http/front-door.ts";
import { type HttpServer, listen } from "./http/server.ts";
import { createWebhookRoute } from "./http/webhook.ts";
import { type Instance, type InstanceSettings, openInstance } from "./instance.ts";
import { handleEvents } from "./intake/handlers.ts";

export interface AppOptions extends InstanceSettings {
  readonly appId: number | string;
  readonly privateKey: string;
  /** Without a secret the App runs on the sweep alone, and opens a port only for the dashboard. */
  readonly webhookSecret: string | undefined;
  readonly apiUrl?: string | undefined;
  /** Sends every request in place of Node's own `fetch`, for instance through a proxy. */
  readonly fetch?: typeof fetch | undefined;
  /** The default is the loopback address. */
  readonly host?: string | undefined;
  /** Port 0 picks a free one. */
  readonly port: number;
  readonly logLevel?: Options["logLevel"] | "silent";
  readonly logFormat?: Options["logFormat"];
}

export interface App {
  /** This is empty for an App that runs on the sweep alone. */
  readonly webhookUrl: string;
  /** Resolves once the keys that the sweep found are woken; `idle()` waits for their work. */
  sweep(): Promise<void>;
  /** Resolves when nothing is running or due now. */
  idle(): Promise<void>;
  isIdle(): boolean;
  /** Lets the passes under way finish, then releases the port and the store. */
  close(): Promise<void>;
}

/** `extraRoutes` are served too, such as the last page of registration. */
export async function startApp(options: AppOptions, extraRoutes?: Hono): Promise<App> {
  const { appId, privateKey, webhookSecret, host = "127.0.0.1", port } = options;
  const client = await new Probot({
    appId,
    privateKey,
    baseUrl: options.apiUrl,
    request: { fetch: options.fetch },
    // Probot hands the level to pino, which also knows "silent".
    logLevel: options.logLevel as Options["logLevel"],
    logFormat: options.logFormat,
    Octokit: SlicewiseOctokit,
  }).ready();
  const { log } = client;
  const instance = await openInstance(options, { client, log, secrets: [privateKey, webhookSecret] });
  const { service, routes, metrics, dashboardPath } = instance;

  try {
    const receiver =
      webhookSecret === undefined ? undefined : await createReceiver(instance, webhookSecret, log);
    let server: HttpServer | undefined;
    if (receiver || dashboardPath) {
      const webhook = createWebhookRoute({
        receiver,
        warn: (text) => log.warn(text),
        onReply: (status, seconds) => metrics.webhooks.observe({ status }, seconds),
      });
      server = await listen({
        host,
        port,
        routes: withFrontDoor(routes, dashboardPath, extraRoutes),
        webhook,
      });
    }
    await instance.start(server);

    const webhookUrl = server && receiver ? `${server.origin}${receiver.webhookPath}` : "";
    const source = receiver
      ? `Listening for webhooks at ${webhookUrl}`
      : `Polling GitHub every ${options.sweepSeconds} s.`;
    log.info(`Running as ${instance.self.login}. ${source}`);
    if (server && dashboardPath)
      log.info(`The dashboard is at ${new URL(dashboardPath, server.origin).href}`);
    return {
      webhookUrl,
      sweep: () => service.sweep(),
      idle: () => service.idle(),
      isIdle: () => service.isIdle(),
      close: () => instance.close(),
    };
  } catch (error) {
    await instance.close();
    throw error;
  }
}

/** Makes the Probot that checks signatures and runs the handlers. It sends no request. */
async function createReceiver(instance: Instance, secret: string, log: Logger): Promise<Probot> {
  const receiver = new Probot({
    secret,
    // Given the App's key, Probot would build an Octokit for each delivery, and the handlers use none.
    githubToken: "unused",
    Octokit: SlicewiseOctokit,
    // The handlers log their own failures. Probot would log each again, with the whole payload.
    log: log.child({}, { level: "silent" }),
  });
  await receiver.load((app) => handleEvents(app, instance));
  return receiver;
}
