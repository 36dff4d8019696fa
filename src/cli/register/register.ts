/** The first start: serves registration on the server's own port until there is an App. */

import { generateKeyPairSync, randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import type { AppOptions } from "../../app/app.ts";
import { BadSettings, readSettings } from "../support/serve-settings.ts";
import { dataEnvFile, type Variables } from "../support/variables.ts";
import { readPublicUrl, webOrigin } from "./addresses.ts";
import { checkWritable } from "./credentials.ts";
import { type Registration, registrationRoutes } from "./routes.ts";

/** The server waits this long for the last page to reach the browser. */
const CLOSING_MS = 1000;

interface Start {
  readonly variables: Variables;
  readonly folder: string;
  readonly poll: boolean;
  readonly signal: AbortSignal;
}

interface Registered {
  readonly variables: Variables;
  readonly lastPage: Registration["lastPage"];
}

/** Gives what to serve with, or null if the signal came first. */
export async function register({ variables, folder, poll, signal }: Start): Promise<Registered | null> {
  // No App is made for a server that would then refuse its other settings.
  const settings = readSettings({ ...variables, ...throwawayCredentials() }, folder, { poll });
  const { host = "localhost", apiUrl, fetch } = settings;
  const publicUrl = poll ? undefined : publicUrlIn(variables, apiUrl);
  const file = dataEnvFile(variables, folder);
  checkWritable(file);

  const token = randomBytes(24).toString("hex");
  const server = createServer();
  const registered = new Promise<Registration | null>((resolve) => {
    const flow = {
      token,
      apiUrl,
      fetch,
      isPolling: poll,
      publicUrl,
      credentialsFile: file,
      hasDashboard: settings.dashboardToken !== undefined,
      onRegistered: resolve,
    };
    const listener = getRequestListener(registrationRoutes(flow).fetch, { overrideGlobalObjects: false });
    server.on("request", (request, response) => void listener(request, response));
    if (signal.aborted) resolve(null);
    signal.addEventListener("abort", () => resolve(null));
  });
  const port = await listen(server, host, settings.port);
  const bases = new Set([publicUrl ?? [], `http://${browsable(host)}:${port}`].flat());
  const links = [...bases].map((base) => `${base}/register?token=${token}`);
  tell(settings, `Slicewise has no GitHub App yet. To register one, open ${links.join(" or ")}`);

  const registration = await registered;
  await close(server);
  if (!registration) return null;
  const { app, lastPage } = registration;
  tell(
    settings,
    `Registered App ${app.id}, with its credentials in ${file}. Install it at ${app.installUrl} and then run \`slicewise doctor\`.`,
  );
  // The port that PORT=0 picked may be in the public URL by now.
  return { variables: { ...variables, ...app.credentials, PORT: String(port) }, lastPage };
}

function throwawayCredentials(): Variables {
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  return {
    APP_ID: "1",
    PRIVATE_KEY: privateKey.export({ type: "pkcs1", format: "pem" }).toString(),
    WEBHOOK_SECRET: randomBytes(32).toString("hex"),
  };
}

function publicUrlIn(
  { SLICEWISE_PUBLIC_URL: text }: Variables,
  apiUrl: string | undefined,
): string | undefined {
  if (text === undefined) return undefined;
  const read = readPublicUrl(text, webOrigin(apiUrl));
  if ("problem" in read) throw new BadSettings([`SLICEWISE_PUBLIC_URL ${read.problem}`]);
  return read.url;
}

async function listen(server: Server, host: string, port: number): Promise<number> {
  await once(server.listen(port, host), "listening").catch((cause: Error) => {
    throw new Error(`Cannot listen on ${host}:${port} (${cause.message}). Choose another HOST or PORT.`, {
      cause,
    });
  });
  return (server.address() as AddressInfo).port;
}

async function close(server: Server): Promise<void> {
  const closed = once(server.close(), "close");
  // A browser opens spare connections, which never end by themselves.
  const timer = setTimeout(() => server.closeAllConnections(), CLOSING_MS);
  await closed;
  clearTimeout(timer);
}

function browsable(host: string): string {
  if (host === "0.0.0.0" || host === "::") return "localhost";
  return host.includes(":") ? `[${host}]` : host;
}

/** Prints at any LOG_LEVEL, since nothing happens until a person has read the message. */
function tell({ logFormat }: AppOptions, msg: string): void {
  console.log(logFormat === "json" ? JSON.stringify({ level: 30, time: Date.now(), msg }) : msg);
}
