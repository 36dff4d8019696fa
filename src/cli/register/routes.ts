/** GitHub's manifest flow, for whoever holds the token that the log shows. */

import { randomBytes } from "node:crypto";
import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { secureHeaders } from "hono/secure-headers";
import { isSameSecret } from "../../dashboard/secret.ts";
import type { Connection } from "../support/rest-client.ts";
import { readPublicUrl, settingsUrl, WEBHOOK_PATH, webOrigin } from "./addresses.ts";
import { convertCode, type NewApp } from "./conversion.ts";
import { saveCredentials } from "./credentials.ts";
import { APP_FILE, manifestFor } from "./manifest.ts";
import { type Answer, problemPage, proposalPage, questionsPage, registeredPage } from "./pages.ts";

const MAX_FORM_BYTES = 8192;
const NO_STORE = { "cache-control": "no-store" };
const LOGIN = /^[a-z\d][\w-]{0,38}$/i;

const HEADERS = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: ["'none'"],
    styleSrc: ["'unsafe-inline'"],
    frameAncestors: ["'none'"],
  },
  // This policy keeps the token from GitHub, and still lets a form say which origin it came from.
  referrerPolicy: "strict-origin",
  strictTransportSecurity: false,
});

export interface Flow extends Connection {
  readonly token: string;
  readonly isPolling: boolean;
  /** The form offers this URL as its answer. */
  readonly publicUrl: string | undefined;
  readonly credentialsFile: string;
  readonly hasDashboard?: boolean;
  readonly onRegistered: (registration: Registration) => void;
}

export interface Registration {
  readonly app: NewApp;
  /** Serves the last page again, for the server that takes the port over. */
  readonly lastPage: Hono;
}

export function registrationRoutes(flow: Flow): Hono {
  const { token, isPolling, credentialsFile } = flow;
  const github = webOrigin(flow.apiUrl);
  // The state is a second random value, since GitHub sees it and must not see the token.
  const state = randomBytes(24).toString("hex");
  /** GitHub gives the key once for each code, so a reload after a failed save must find it here. */
  const conversions = new Map<string, Promise<NewApp>>();

  const routes = new Hono().use(HEADERS, bodyLimit({ maxSize: MAX_FORM_BYTES }), async (context, next) => {
    context.header("cache-control", "no-store");
    await next();
  });

  routes.get("/healthz", (context) => context.text("ok\n"));

  /** The last answers, so that going back to the form does not mean typing them again. */
  let answers = { organization: "", publicUrl: flow.publicUrl ?? "" };

  routes.get("/register", (context) => {
    if (!isSameSecret(context.req.query("token") ?? "", token)) return refuse(context);
    const { organization, publicUrl } = answers;
    return context.html(
      questionsPage(token, { value: organization }, isPolling ? null : { value: publicUrl }),
    );
  });

  // The form uses GET, since a browser cannot go back from GitHub to the answer to a POST.
  routes.get("/proposal", (context) => propose(context, new URL(context.req.url).searchParams));
  routes.post("/register", async (context) =>
    propose(context, new URLSearchParams(await context.req.text())),
  );

  function propose(context: Context, form: URLSearchParams): Response | Promise<Response> {
    if (!isSameSecret(form.get("token") ?? "", token)) return refuse(context);
    answers = { organization: form.get("organization") ?? "", publicUrl: form.get("publicUrl") ?? "" };
    const owner = readOrganization(answers.organization);
    const address = isPolling ? null : readAddress(answers.publicUrl, github);
    if (owner.problem ?? address?.problem) return context.html(questionsPage(token, owner, address), 422);

    const organization = owner.value || null;
    const webhookUrl = address && address.value + WEBHOOK_PATH;
    const manifest = manifestFor({
      nameSuffix: organization ?? randomBytes(3).toString("hex"),
      homepage: address?.value ?? github,
      redirectUrl: `${browserBase(context, address?.value)}/registered`,
      webhookUrl,
    });
    const action = `${settingsUrl(github, organization)}/apps/new?state=${state}`;
    const permissions = APP_FILE.default_permissions;
    return context.html(proposalPage({ token, organization, webhookUrl, permissions, action, manifest }));
  }

  routes.get("/registered", async (context) => {
    const code = context.req.query("code");
    if (!code || !isSameSecret(context.req.query("state") ?? "", state)) return refuse(context);
    const conversion = conversions.get(code) ?? convertCode(code, flow);
    conversions.set(code, conversion);
    let app: NewApp;
    try {
      app = await conversion;
    } catch (error) {
      conversions.delete(code);
      const advice = `Asking for it failed (${(error as Error).message}). Reload this page to try again. GitHub allows an hour: after that, delete the App in GitHub's settings and start again from the link in the server's log.`;
      return context.html(problemPage("GitHub did not hand over the App's key", advice), 502);
    }
    try {
      await saveCredentials(credentialsFile, app.credentials);
    } catch (error) {
      const advice = `The credentials could not be saved in ${credentialsFile} (${(error as Error).message}). Only this server has them, so leave it running, put that right and reload this page.`;
      return context.html(problemPage("The App's key is not saved yet", advice), 500);
    }
    const page = registeredPage(app, credentialsFile, flow);
    const lastPage = new Hono().get("/registered", HEADERS, (again, next) =>
      isSameSecret(again.req.query("state") ?? "", state) ? again.html(page, 200, NO_STORE) : next(),
    );
    flow.onRegistered({ app, lastPage });
    return context.html(page, 200, { connection: "close" });
  });

  return routes.notFound((context) =>
    context.text(
      "Slicewise has no GitHub App yet. To register one, open the link in the server's log.\n",
      503,
    ),
  );
}

function refuse(context: Context): Response | Promise<Response> {
  const advice = "Open the link in the server's log. It changes each time the server starts.";
  return context.html(problemPage("This link does not work", advice), 403);
}

function readOrganization(text: string): Answer {
  const value = text.trim().replace(/^@|^https?:\/\/[^/]+\/(?:orgs\/)?|\/$/g, "");
  if (value === "" || LOGIN.test(value)) return { value };
  return { value: text, problem: "Give the name as it is in the organization's URL, such as acme." };
}

function readAddress(text: string, github: string): Answer {
  const read = readPublicUrl(text, github);
  return "url" in read ? { value: read.url } : { value: text, problem: `The public URL ${read.problem}` };
}

/**
 * Returns the address that the browser used, which a proxy may hide. A proxy's path prefix shows in the
 * public URL.
 */
function browserBase({ req }: Context, publicUrl: string | undefined): string {
  const stated = req.header("origin") ?? req.header("referer") ?? "";
  const { origin } = new URL(URL.canParse(stated) ? stated : req.url);
  return publicUrl && new URL(publicUrl).origin === origin ? publicUrl : origin;
}
