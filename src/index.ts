/** The package's entry: Slicewise as a Probot app. Its types may name only Probot's, since no other file has a .d.ts. */

import type { ApplicationFunctionOptions, Probot } from "probot";
import { embed } from "./app/embedded.ts";
import type { Instance } from "./app/instance.ts";
import { readEmbeddedSettings } from "./cli/support/serve-settings.ts";

export interface SlicewiseOptions {
  /** Variables of `slicewise serve`, such as `DATABASE_URL`. They win over the environment and `.env`. */
  readonly env?: Readonly<Record<string, string | undefined>>;
  /** Goes before `/healthz`, `/readyz` and `/metrics`, in case another app has those paths. */
  readonly monitoringPrefix?: `/${string}`;
}

/** An application function, for one Probot. */
export interface Slicewise {
  (app: Probot, options?: Partial<ApplicationFunctionOptions>): Promise<void>;
  /** Resolves when nothing is running or due now. A handler only stores its delivery, and the work comes later. */
  idle(): Promise<void>;
  /** Lets the steps under way finish, and releases the store. Later deliveries fail with the status 503. */
  close(): Promise<void>;
}

export function createSlicewise({ env, monitoringPrefix = "/" }: SlicewiseOptions = {}): Slicewise {
  if (!/^(\/[\w.-]+)*\/?$/.test(monitoringPrefix)) {
    throw new Error("monitoringPrefix must be a path, such as /slicewise.");
  }
  let loading: Promise<Instance> | undefined;
  // A failure to load has already gone to whoever loaded the app.
  const loaded = async (): Promise<Instance | undefined> => loading?.catch(() => undefined);

  async function start(app: Probot, options: Partial<ApplicationFunctionOptions>): Promise<Instance> {
    const settings = await readEmbeddedSettings(
      { ...process.env, ...env },
      options.cwd ?? process.cwd(),
      app,
    );
    return embed(app, options.addHandler, {
      ...settings,
      monitoringPrefix: monitoringPrefix.replace(/\/$/, ""),
    });
  }

  async function load(app: Probot, options: Partial<ApplicationFunctionOptions> = {}): Promise<void> {
    if (loading)
      throw new Error("This Slicewise has been loaded before. Call createSlicewise() for another.");
    loading = start(app, options);
    try {
      await loading;
    } catch (error) {
      // `probot run` prints an error with all of its causes, which may quote a secret. The message says enough.
      if (error instanceof Error) delete error.cause;
      throw error;
    }
  }

  return Object.assign(load, {
    idle: async () => (await loaded())?.service.idle(),
    close: async () => (await loaded())?.close(),
  });
}

/** Runs until the process ends, with the settings in the environment. */
export default function slicewise(app: Probot, options?: Partial<ApplicationFunctionOptions>): Promise<void> {
  return createSlicewise()(app, options);
}
