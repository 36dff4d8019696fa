/** Registering the App from a manifest, and the code that is then exchanged for its credentials. */

import { randomBytes } from "node:crypto";
import { z } from "zod";
import { Refusal, unimplemented } from "../refusal.ts";
import { appJson, userJson } from "../render/accounts.ts";
import { appPrivateKey } from "../state/credentials.ts";
import type { Account, Json, World } from "../state/model.ts";
import { addApp } from "../state/world.ts";
import type { Webhooks } from "../webhooks.ts";

const CODE_LIFE_MS = 3_600_000;
const LONGEST_NAME = 34;

export const grantsSchema = z.object({
  default_permissions: z.record(z.string(), z.enum(["read", "write"])).default({}),
  default_events: z.array(z.string()).default([]),
});

const webUrl = z.url({ protocol: /^https?$/ });

const manifestSchema = z
  .strictObject({
    ...grantsSchema.shape,
    name: z.string().optional(),
    description: z.string().optional(),
    url: webUrl,
    redirect_url: webUrl,
    public: z.boolean().optional(),
    hook_attributes: z.strictObject({ url: webUrl, active: z.boolean().default(true) }).optional(),
  })
  .refine((manifest) => manifest.hook_attributes ?? manifest.default_events.length === 0, {
    error: "Hook url cannot be blank",
  });

type Manifest = z.infer<typeof manifestSchema>;

export function readManifest(json: string): Manifest {
  try {
    return manifestSchema.parse(JSON.parse(json));
  } catch (error) {
    const reason = error instanceof z.ZodError ? z.prettifyError(error) : "It is not JSON.";
    throw new Refusal(422, `Invalid GitHub App configuration. ${reason}`);
  }
}

export class Registrations {
  readonly #world: World;
  readonly #webhooks: Webhooks;
  readonly #codes = new Map<string, { expiresAt: number }>();

  constructor(world: World, webhooks: Webhooks) {
    this.#world = world;
    this.#webhooks = webhooks;
  }

  /** Registers the App, and returns the code that `convert` exchanges for its credentials. */
  register(manifest: Manifest, name: string, owner: Account, sender: Account): string {
    const world = this.#world;
    if (world.stage !== "unregistered") throw unimplemented("a second App of your own");
    const slug = name
      .toLowerCase()
      .replace(/[^a-z0-9]+/g, "-")
      .replace(/^-|-$/g, "");
    if (slug === "" || name.length > LONGEST_NAME)
      throw new Refusal(422, `Name must have from 1 to ${LONGEST_NAME} characters`);
    // Names are unique across GitHub, and `slicewise` counts as taken.
    if (world.accounts.has(`${slug}[bot]`)) throw new Refusal(422, "Name is already taken");

    const { default_permissions: permissions, default_events: events, hook_attributes: hook } = manifest;
    world.app = addApp(world, { id: world.app.id, slug, name, owner, permissions, events });
    world.stage = "registered";
    this.#webhooks.url = hook?.active ? hook.url : undefined;
    if (hook) this.#ping(hook, sender);
    const code = randomBytes(20).toString("hex");
    this.#codes.set(code, { expiresAt: world.now().getTime() + CODE_LIFE_MS });
    return code;
  }

  /** A code works once, for an hour. */
  convert(code: string): Json {
    const { app } = this.#world;
    const grant = this.#codes.get(code);
    if (!grant || this.#world.now().getTime() >= grant.expiresAt) throw new Refusal(404, "Not Found");
    this.#codes.delete(code);
    return {
      ...appJson(app),
      client_id: `Iv1.${app.id}`,
      client_secret: randomBytes(20).toString("hex"),
      webhook_secret: this.#webhooks.secret,
      pem: appPrivateKey(),
    };
  }

  /** Sends the `ping` webhook, which arrives before the receiver can know the secret. */
  #ping({ url, active }: NonNullable<Manifest["hook_attributes"]>, sender: Account): void {
    const { app } = this.#world;
    const at = this.#world.timestamp();
    const hook = {
      type: "App",
      id: app.id,
      app_id: app.id,
      name: "web",
      active,
      events: app.events,
      config: { url, content_type: "json", insecure_ssl: "0" },
      created_at: at,
      updated_at: at,
    };
    const payload = { zen: "Mind the gate.", hook_id: hook.id, hook, sender: userJson(sender) };
    this.#world.publish("ping", payload, { app: true });
  }
}
