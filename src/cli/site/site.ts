import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Octokit } from "@octokit/rest";
import type { Config } from "../../core/config/schema.ts";
import { GATE_CHECK } from "../../core/model/checks.ts";
import { START_LABELS } from "../../core/model/labels.ts";
import { signInLink } from "../../dashboard/paths.ts";
import { createWorkflowExecutor } from "../../sandbox/actions/engine/workflow-executor.ts";
import { NO_LIMITS } from "../../sandbox/meter.ts";
import { type StandIn, type StandInOptions, startStandIn } from "../../sandbox/stand-in.ts";
import { WEBHOOK_PATH } from "../register/addresses.ts";
import { type Files, PACKAGE_ROOT } from "../support/installation.ts";
import type { IssueText } from "../support/issue-text.ts";
import { messageOf } from "../support/message-of.ts";

export const OWNER = "owner";
export const TASK = 1;

const LOOPBACK = "127.0.0.1";
const SWEEP_SECONDS = 5;

/** The repository's Actions secrets and variables. */
export interface SignIn {
  readonly secrets: Readonly<Record<string, string>>;
  readonly variables: Readonly<Record<string, string>>;
}

/** A repository for the stand-in, and its one issue. */
export interface Project {
  readonly name: string;
  readonly defaultBranch?: string;
  readonly files: Files;
  /** What the config among `files` resolves to. */
  readonly config: Config;
  readonly task: IssueText;
  readonly signIn?: SignIn | undefined;
  /** Brings the rest of the code to the default branch, which then requires no check, before the App starts. */
  readonly addCode?: (destination: Destination) => Promise<void>;
}

/** Where a project's code goes. Each `gitDirectory` is a bare repository. */
export interface Destination extends Pick<Site, "folder" | "remote">, Pick<Config, "checkout"> {
  /** An import sends no webhook, so an old commit's `Fixes #1` cannot close the task. */
  importHistory(gitDirectory: string): void;
  /** Adds a repository beside the project's, for a submodule. */
  addRepository(name: string, gitDirectory: string): Promise<void>;
}

interface SiteOptions extends Pick<StandInOptions, "onEvent"> {
  /** Leaves the App for someone else to start. */
  readonly external?: boolean | undefined;
  /** Hears the inputs of each workflow run as it starts. */
  readonly onRun?: (inputs: Readonly<Record<string, string>>) => void;
  readonly onError: (problem: string) => void;
}

interface Access {
  readonly api: string;
  readonly graphql: string;
  readonly git: string;
  readonly repo: string;
  readonly tokens: Readonly<Record<"maintainer" | "developer" | "visitor" | "coderabbitai[bot]", string>>;
  /** The dashboard's link includes its token, so that it opens at once. */
  readonly dashboard: string;
  /** The variables for `slicewise serve`, if the App is external. */
  readonly env?: Readonly<Record<string, string>>;
}

export interface Site extends AsyncDisposable {
  readonly access: Access;
  /** The repository's URL for git, signed in as the maintainer. */
  readonly remote: string;
  /** This folder is deleted with the site. */
  readonly folder: string;
  /** Whether nothing is under way, in the stand-in or in an App that was started here. */
  isIdle(): boolean;
}

/** The stand-in with one repository and its task, and the App installed on it. */
export async function startSite(project: Project, options: SiteOptions): Promise<Site> {
  const cleanUps: (() => Promise<void>)[] = [];
  async function dispose(): Promise<void> {
    for (const cleanUp of cleanUps.toReversed()) {
      await cleanUp().catch((error: unknown) => options.onError(`Failed to clean up: ${messageOf(error)}`));
    }
  }

  try {
    const folder = await mkdtemp(join(tmpdir(), "slicewise-sandbox-"));
    cleanUps.push(() => rm(folder, { recursive: true, force: true, maxRetries: 3 }));

    const execute = createWorkflowExecutor();
    const standIn = await startStandIn({
      limits: NO_LIMITS,
      manifest: await readFile(join(PACKAGE_ROOT, "app.yml"), "utf8"),
      onEvent: options.onEvent,
      executeRun: async (request) => {
        // A repository's own workflows may deploy or publish, and nobody asked to have them run here.
        if (request.event) return request.skipJob("not run on the stand-in");
        options.onRun?.(request.inputs);
        return execute(request);
      },
    });
    cleanUps.push(() => standIn.close());

    const access = await addProject(standIn, project);
    const signedIn = { username: "maintainer", password: access.tokens.maintainer };
    const place = { folder, remote: Object.assign(new URL(access.git), signedIn).href };
    await project.addCode?.({
      ...place,
      checkout: project.config.checkout,
      importHistory: (gitDirectory) => standIn.importHistory(access.repo, gitDirectory),
      async addRepository(name, gitDirectory) {
        const empty = { owner: OWNER, name, files: new Map(), collaborators: {}, installed: false };
        standIn.importHistory((await standIn.createRepository(empty)).fullName, gitDirectory);
      },
    });

    const databaseUrl = join(folder, "slicewise.db");
    const dashboardToken = randomBytes(16).toString("hex");
    if (options.external) {
      const env = await expectExternalApp(standIn, databaseUrl, dashboardToken);
      const dashboard = signInLink(`http://${env.HOST}:${env.PORT}`, dashboardToken);
      return {
        access: { ...access, dashboard, env },
        ...place,
        isIdle: () => standIn.isIdle(),
        [Symbol.asyncDispose]: dispose,
      };
    }

    const { startApp } = await import("../../app/app.ts");
    const app = await startApp({
      appId: standIn.app.id,
      privateKey: standIn.app.privateKey,
      webhookSecret: standIn.app.webhookSecret,
      apiUrl: standIn.apiUrl,
      databaseUrl,
      dashboardToken,
      port: 0,
      sweepSeconds: SWEEP_SECONDS,
      writeGapMs: 0,
      logLevel: "silent",
      onError: (error, doing) => options.onError(`Failed ${doing}: ${messageOf(error)}`),
    });
    cleanUps.push(() => app.close());
    standIn.setWebhookUrl(app.webhookUrl);
    return {
      access: { ...access, dashboard: signInLink(app.webhookUrl, dashboardToken) },
      ...place,
      isIdle: () => standIn.isIdle() && app.isIdle(),
      [Symbol.asyncDispose]: dispose,
    };
  } catch (error) {
    await dispose();
    throw error;
  }
}

async function addProject(standIn: StandIn, project: Project): Promise<Omit<Access, "dashboard">> {
  const { name: repo, defaultBranch, files, task, signIn, addCode } = project;
  const owner = OWNER;
  const tokenOf = (login: string): string => standIn.createAccount(login).token;
  const tokens = {
    maintainer: tokenOf("maintainer"),
    developer: tokenOf("developer"),
    visitor: tokenOf("visitor"),
    "coderabbitai[bot]": tokenOf("coderabbitai[bot]"),
  };
  const { fullName, gitUrl } = await standIn.createRepository({
    owner,
    name: repo,
    defaultBranch,
    files,
    collaborators: { maintainer: "admin", developer: "write", visitor: "read" },
    requiredChecks: addCode ? [] : [{ context: GATE_CHECK, appId: standIn.app.id }],
    secrets: signIn?.secrets ?? {},
    variables: signIn?.variables ?? {},
  });

  const { issues } = new Octokit({ baseUrl: standIn.apiUrl, auth: tokens.maintainer });
  for (const name of START_LABELS) await issues.createLabel({ owner, repo, name, color: "5319e7" });
  await issues.create({ owner, repo, ...task });
  return { api: standIn.apiUrl, graphql: standIn.graphqlUrl, git: gitUrl, repo: fullName, tokens };
}

async function expectExternalApp(
  standIn: StandIn,
  databaseUrl: string,
  dashboardToken: string,
): Promise<Record<string, string>> {
  const port = await freePort();
  standIn.setWebhookUrl(`http://${LOOPBACK}:${port}${WEBHOOK_PATH}`);
  return {
    APP_ID: String(standIn.app.id),
    // The key is in Probot's one-line form, which survives shells and .env files.
    PRIVATE_KEY: Buffer.from(standIn.app.privateKey).toString("base64"),
    WEBHOOK_SECRET: standIn.app.webhookSecret,
    GITHUB_API_URL: standIn.apiUrl,
    NO_PROXY: LOOPBACK,
    HOST: LOOPBACK,
    PORT: String(port),
    DATABASE_URL: databaseUrl,
    SLICEWISE_DASHBOARD_TOKEN: dashboardToken,
    SLICEWISE_WRITE_GAP_MS: "0",
    SLICEWISE_SWEEP_SECONDS: String(SWEEP_SECONDS),
  };
}

async function freePort(): Promise<number> {
  const probe = createServer().listen(0, LOOPBACK);
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}
