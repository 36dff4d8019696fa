/** Slicewise inside a Probot that someone else made, and that other apps may share. */

import { type ApplicationFunctionOptions, Probot } from "probot";
import { credentialsOf } from "../github/client/credentials.ts";
import { SlicewiseOctokit } from "../github/client/octokit.ts";
import { handlerFor } from "./http/adapters.ts";
import { type Instance, type InstanceSettings, openInstance } from "./instance.ts";
import { handleEvents } from "./intake/handlers.ts";

export interface EmbeddedSettings extends InstanceSettings {
  /** Applies unless the host names a server other than github.com. */
  readonly apiUrl: string | undefined;
  /** Goes through the proxy, and applies unless the host has a `fetch` of its own. */
  readonly fetch: typeof fetch | undefined;
  /** The host checks the signatures. Slicewise only keeps the secret out of its log. */
  readonly webhookSecret: string | undefined;
}

export async function embed(
  host: Probot,
  addHandler: ApplicationFunctionOptions["addHandler"] | undefined,
  settings: EmbeddedSettings,
): Promise<Instance> {
  const credentials = await credentialsOf(host);
  if (!credentials) {
    throw new Error(
      "Slicewise runs as a GitHub App. Give Probot an appId and a privateKey, and no githubToken.",
    );
  }
  // The host's Octokit repeats a create that may have worked, and the other apps rely on it as it is.
  const client = await new Probot({
    ...credentials,
    baseUrl: credentials.baseUrl ?? settings.apiUrl,
    request: { ...credentials.request, fetch: (credentials.request?.fetch as unknown) ?? settings.fetch },
    log: host.log,
    Octokit: SlicewiseOctokit,
  }).ready();
  const log = host.log.child({ name: "slicewise" });
  const secrets = [credentials.privateKey, settings.webhookSecret];
  const instance = await openInstance(settings, { client, log, secrets });
  try {
    await instance.start();
  } catch (error) {
    await instance.close();
    throw error;
  }

  handleEvents(host, {
    ...instance,
    onHandled: (status, seconds) => instance.metrics.webhooks.observe({ status }, seconds),
  });
  log.info(`Running as ${instance.self.login}.`);
  if (!addRoutes(instance, addHandler))
    log.info("This Probot has no server, so there are no probes, metrics or dashboard.");
  else if (instance.dashboardPath) log.info(`The dashboard is at ${instance.dashboardPath}`);
  return instance;
}

function addRoutes(
  { routes }: Instance,
  addHandler: ApplicationFunctionOptions["addHandler"] | undefined,
): boolean {
  const handler = handlerFor(routes);
  try {
    addHandler?.(handler);
    return addHandler !== undefined;
  } catch {
    // A Probot without a server still passes an `addHandler`, which throws.
    return false;
  }
}
