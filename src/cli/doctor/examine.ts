/** Every check, in the order in which a new installation would trip over them. */

import { z } from "zod";
import { readDatabaseUrl, type Variables } from "../support/variables.ts";
import { type App, checkDeliveries, checkWebhook, judgeEvents, judgePermissions, readApp } from "./app.ts";
import { examineRepository } from "./repository.ts";
import { type Session, signIn, whyUnanswered, whyUnusable } from "./sign-in.ts";
import { checkStore } from "./store.ts";
import { diagnose, type Diagnosis, fail, ok, skip } from "./verdict.ts";

const APP = "App";

export interface DoctorOptions {
  /** By default, every repository that has the App is checked. */
  readonly repository?: string | undefined;
  readonly run?: boolean;
  /** Whether `run` also calls the models, as it does by default. */
  readonly models?: boolean;
  readonly poll?: boolean;
  /** Hears what a check that takes long is waiting for. */
  readonly onStep?: (step: string) => void;
}

export async function* examine(
  environment: Variables,
  folder: string,
  options: DoctorOptions,
): AsyncGenerator<Diagnosis> {
  const { repository, run = false, models = true, poll = false, onStep = () => undefined } = options;
  let session: Session | undefined;
  let app: App;
  try {
    session = await signIn(environment, folder, poll);
    app = await readApp(session);
  } catch (error) {
    yield { subject: APP, check: "sign-in", ...(session ? whyUnanswered(error) : whyUnusable(error)) };
    return;
  }

  yield { subject: APP, check: "sign-in", ...ok(`${app.name}, with the App ID ${app.id}.`) };
  yield* await diagnose(APP, "permissions", () => judgePermissions(app));
  if (session.isPolling) {
    const summary = poll
      ? "With --poll, the server needs none."
      : "With no WEBHOOK_SECRET, this App is for `slicewise serve --poll`, which needs none.";
    yield { subject: APP, check: "webhook", ...skip(summary) };
  } else {
    const octokit = await session.client();
    yield* await diagnose(APP, "events", () => judgeEvents(app));
    yield* await diagnose(APP, "webhook", () => checkWebhook(octokit, app));
    yield* await diagnose(APP, "deliveries", () => checkDeliveries(octokit, app));
  }
  yield* await diagnose(APP, "store", () => checkStore(readDatabaseUrl(environment, folder), folder));

  const names = repository ? [repository] : [];
  if (!repository) {
    yield* await diagnose(APP, "installations", async () => {
      const { found, suspended } = await listRepositories(session);
      names.push(...found);
      if (suspended.length > 0)
        return suspended.map((page) => fail("An installation is suspended.", `Unsuspend it at ${page}.`));
      return found.length > 0
        ? ok(`It is on ${found.length} ${found.length === 1 ? "repository" : "repositories"}.`)
        : fail("The App is installed on no repository.", `Install it at ${app.installUrl}.`);
    });
  }
  for (const name of names) yield* examineRepository(session, app, name, { run, models, onStep });
}

const installationsSchema = z.array(
  z.object({ id: z.int(), html_url: z.string(), suspended_at: z.string().nullish() }),
);
const repositoriesSchema = z.array(z.object({ full_name: z.string(), archived: z.boolean() }));

async function listRepositories(session: Session): Promise<{ found: string[]; suspended: string[] }> {
  const asApp = await session.client();
  const installations = installationsSchema.parse(
    await asApp.paginate(asApp.apps.listInstallations, { per_page: 100 }),
  );
  const found: string[] = [];
  for (const { id } of installations.filter((installation) => !installation.suspended_at)) {
    const octokit = await session.client(id);
    const listed = await octokit.paginate(octokit.apps.listReposAccessibleToInstallation, { per_page: 100 });
    for (const { full_name, archived } of repositoriesSchema.parse(listed))
      if (!archived) found.push(full_name);
  }
  const suspended = installations
    .filter((installation) => installation.suspended_at)
    .map(({ html_url }) => html_url);
  return { found: found.sort(), suspended };
}
