/** The App's own settings, and whether its webhooks arrive. */

import { setTimeout } from "node:timers/promises";
import type { Octokit } from "@octokit/rest";
import { z } from "zod";
import { SECOND } from "../../core/model/time.ts";
import { nullOn } from "../../github/client/failures.ts";
import { settingsUrl, WEBHOOK_PATH } from "../register/addresses.ts";
import { APP_FILE } from "../register/manifest.ts";
import type { Session } from "./sign-in.ts";
import { fail, ok, orElse, type Verdict, warn } from "./verdict.ts";

const RECENT_DELIVERIES = 30;
/** GitHub sends a webhook, and lists it, some seconds after the event. */
const LOOKS_FOR_DELIVERY = 5;
const LEVELS = ["read", "write", "admin"];
/** GitHub may want these of an App that joins a merge queue, or that is a required check's source. */
const MAY_NEED_WRITE = ["merge_queues", "statuses"];

export const grantsSchema = z.object({
  permissions: z.record(z.string(), z.string()),
  events: z.array(z.string()),
});

type Grants = z.infer<typeof grantsSchema>;

const appSchema = grantsSchema.extend({
  id: z.int(),
  slug: z.string(),
  name: z.string(),
  html_url: z.string(),
  owner: z.object({ login: z.string().optional(), type: z.string().optional() }).nullable(),
});

export interface App extends z.infer<typeof appSchema> {
  readonly settingsUrl: string;
  readonly installUrl: string;
}

const hookSchema = z.object({
  url: z.string().nullish(),
  content_type: z.string().nullish(),
  secret: z.string().nullish(),
});

const deliveriesSchema = z.array(
  z.object({
    guid: z.string(),
    event: z.string(),
    status: z.string(),
    status_code: z.int(),
    delivered_at: z.string(),
    repository_id: z.int().nullish(),
  }),
);

type Delivery = z.infer<typeof deliveriesSchema>[number];

export async function readApp(session: Session): Promise<App> {
  const app = appSchema.parse((await (await session.client()).apps.getAuthenticated()).data);
  const organization = app.owner?.type === "Organization" ? (app.owner.login ?? null) : null;
  return {
    ...app,
    settingsUrl: `${settingsUrl(session.web, organization)}/apps/${app.slug}`,
    installUrl: `${app.html_url}/installations/new`,
  };
}

export function missingPermissions({ permissions }: Grants): string[] {
  return Object.entries(APP_FILE.default_permissions)
    .filter(([scope, level]) => LEVELS.indexOf(permissions[scope] ?? "") < LEVELS.indexOf(level))
    .map(([scope, level]) => `${scope}: ${level}`);
}

export function missingEvents({ events }: Grants): string[] {
  return APP_FILE.default_events.filter((event) => !events.includes(event));
}

export function judgePermissions(app: App): readonly Verdict[] {
  const page = `${app.settingsUrl}/permissions`;
  const needed = APP_FILE.default_permissions;
  const missing = missingPermissions(app);
  const spare = Object.entries(app.permissions)
    .filter(
      ([scope, level]) => level !== "read" && needed[scope] !== "write" && !MAY_NEED_WRITE.includes(scope),
    )
    .map(([scope, level]) => `${scope}: ${level}`);
  const problems: Verdict[] = [];
  if (missing.length > 0) {
    const fix = `Grant that at ${page}, then accept it in the installation's settings.`;
    problems.push(fail(`The App lacks ${missing.join(", ")}.`, fix));
  }
  if (spare.length > 0) {
    const summary = `The App has ${spare.join(", ")}, which Slicewise never uses and a stolen key could.`;
    problems.push(warn(summary, `Remove that at ${page}.`));
  }
  return orElse(problems, ok("It has all that Slicewise needs."));
}

export function judgeEvents(app: App): Verdict {
  const missing = missingEvents(app);
  if (missing.length === 0) return ok("It subscribes to all that Slicewise needs.");
  return fail(
    `The App does not subscribe to ${missing.join(", ")}.`,
    `Subscribe at ${app.settingsUrl}/permissions.`,
  );
}

export async function checkWebhook(octokit: Octokit, app: App): Promise<readonly Verdict[]> {
  const reply = await nullOn([404], octokit.apps.getWebhookConfigForApp());
  const { url, content_type: type, secret } = hookSchema.parse(reply?.data ?? {});
  const setUrl = `At ${app.settingsUrl}, set the webhook URL to https://YOUR-HOST${WEBHOOK_PATH}.`;
  if (!url)
    return [
      fail("The App has no webhook.", `${setUrl} If the server runs with --poll, give doctor --poll too.`),
    ];
  const { origin, pathname } = new URL(url);
  // The URL is shown without any password or query, since people paste this report into issues.
  const shown = origin + pathname;
  const problems: Verdict[] = [];
  if (!pathname.replace(/\/$/, "").endsWith(WEBHOOK_PATH)) {
    problems.push(
      warn(`${shown} does not end in ${WEBHOOK_PATH}.`, `${setUrl} A relay that forwards there is fine.`),
    );
  }
  if (type === "form") {
    const fix = "Set `content_type` to `json` with PATCH /app/hook/config.";
    problems.push(fail("Webhooks are sent as forms, and the server reads JSON.", fix));
  }
  if (!secret) {
    const fix = `At ${app.settingsUrl}, set the webhook secret to the value of WEBHOOK_SECRET.`;
    problems.push(fail("Webhooks are unsigned, so the server refuses them.", fix));
  }
  return orElse(problems, ok(shown));
}

export async function checkDeliveries(octokit: Octokit, app: App): Promise<Verdict> {
  return judgeDeliveries(await listDeliveries(octokit, RECENT_DELIVERIES), app);
}

/** Returns a check of the webhooks that GitHub sends about a repository from now on. */
export async function watchDeliveries(
  session: Session,
  app: App,
  repositoryId: number,
): Promise<() => Promise<Verdict>> {
  // The App's token lasts ten minutes, and a run may take longer.
  const list = async (): Promise<Delivery[]> => listDeliveries(await session.client(), 100);
  const earlier = new Set((await list()).map(({ guid }) => guid));
  return async () => {
    let sent: Delivery[] = [];
    for (let look = 0; look < LOOKS_FOR_DELIVERY && sent.length === 0; look++) {
      await setTimeout(look * SECOND);
      sent = (await list()).filter(
        ({ guid, repository_id: id }) => id === repositoryId && !earlier.has(guid),
      );
    }
    return judgeDeliveries(sent, app);
  };
}

async function listDeliveries(octokit: Octokit, most: number): Promise<Delivery[]> {
  const reply = await nullOn([404], octokit.apps.listWebhookDeliveries({ per_page: most }));
  // GitHub pings a new App before its server can know the secret.
  return deliveriesSchema
    .parse(reply?.data ?? [])
    .filter((delivery) => delivery.event !== "ping" || isAccepted(delivery));
}

function isAccepted({ status_code: code }: Delivery): boolean {
  return code >= 200 && code < 300;
}

function judgeDeliveries(deliveries: readonly Delivery[], app: App): Verdict {
  const [latest] = deliveries;
  if (!latest) {
    const fix = `Check that the webhook is active at ${app.settingsUrl}. Then comment on an issue, and run this again.`;
    return warn("GitHub has sent no webhook lately.", fix);
  }
  const failures = deliveries.filter((delivery) => !isAccepted(delivery));
  const [failure] = failures;
  if (!failure) return ok(`The last ${deliveries.length} arrived, the latest at ${latest.delivered_at}.`);
  const summary = `${failures.length} of the last ${deliveries.length} failed, the latest at ${failure.delivered_at}: ${failure.status}.`;
  const fix = `${cureFor(failure.status_code)} The server's replies are at ${app.settingsUrl}/advanced.`;
  return failure === latest
    ? fail(summary, fix)
    : warn(
        `${summary} They have arrived since, and the sweep makes up for lost ones.`,
        `If it happens again: ${fix}`,
      );
}

function cureFor(status: number): string {
  if (status === 400) return "Make WEBHOOK_SECRET equal to the App's webhook secret.";
  if (status === 401 || status === 403) return `Let GitHub past your proxy's sign-in for ${WEBHOOK_PATH}.`;
  if (status === 404 || status === 405) return `Make the webhook URL lead to ${WEBHOOK_PATH} on the server.`;
  if (status === 413) return "Let your proxy pass bodies of up to 25 MB.";
  if (status >= 300 && status < 400) return "GitHub follows no redirect, so give it the final URL.";
  if (status === 500) return "Read the server's log.";
  return "Start `slicewise serve`, and check that the webhook URL reaches it from outside.";
}
