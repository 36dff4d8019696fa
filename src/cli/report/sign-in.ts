/** Chooses a report's credential, and keeps it from every address but the one that it was given for. */

import { join } from "node:path";
import type { SignIn } from "../../github/report/connect.ts";
import { webOrigin } from "../register/addresses.ts";
import { readEnvFile } from "../support/env-file.ts";
import { readProxy } from "../support/proxy-settings.ts";
import { readPrivateKey, variablesSchema } from "../support/serve-settings.ts";
import { hasAnyCredential, readVariables, type Variables } from "../support/variables.ts";

const TOKENS = ["GH_TOKEN", "GITHUB_TOKEN"];
const KEYS = ["PRIVATE_KEY", "PRIVATE_KEY_PATH"];
const HOSTS = ["GH_HOST", "GHE_HOST"];

const NO_CREDENTIAL = `There is no token to read GitHub with. Set GH_TOKEN, for example:
  GH_TOKEN=$(gh auth token) slicewise report
It needs only to read pull requests and contents. Or run this in the server's
folder, to sign in as the App.`;

/** `source` names the credential for messages. */
export interface Credential extends SignIn {
  readonly source: string;
}

/** A token in the environment comes first, and then the App of `slicewise serve`. */
export function readCredential(environment: Variables, folder: string): Credential {
  const isSet = (name: string): boolean => Boolean(environment[name]?.trim());
  const source = TOKENS.find(isSet);
  const variables = readVariables(environment, folder);
  if (!source && !hasAnyCredential(variables)) throw new Error(NO_CREDENTIAL);
  if (variables.GITHUB_API_URL && !isSet("GITHUB_API_URL")) {
    // A report may be run in anyone's clone, whose `.env` must not choose where a secret from elsewhere goes.
    const here = readEnvFile(join(folder, ".env"));
    const isFromElsewhere = (name: string): boolean =>
      isSet(name) || Boolean(here.GITHUB_API_URL?.trim() && variables[name] && !here[name]?.trim());
    const secret = source ?? KEYS.find(isFromElsewhere);
    if (secret) {
      throw new Error(
        `GITHUB_API_URL is set only in a .env file, and ${secret} elsewhere, so nothing was sent. If they belong together, set GITHUB_API_URL in the environment.`,
      );
    }
  }
  if (!source) return { source: "the App", as: readApp(variables, folder), ...readRoute(variables) };

  const githubToken = environment[source]?.trim() ?? "";
  // The error of `fetch` about a bad header would quote it.
  if (!/^[!-~]+$/.test(githubToken))
    throw new Error(`${source} holds a space, a line break or an odd character. Set it to the token alone.`);
  return { source, as: { githubToken }, ...readRoute(environment) };
}

function readApp(variables: Variables, folder: string): SignIn["as"] {
  const key = readPrivateKey(variables, folder);
  if ("problem" in key) throw new Error(`${key.problem} Or set GH_TOKEN.`);
  const id = variablesSchema.shape.APP_ID.safeParse(variables.APP_ID);
  if (!id.success) throw new Error(`APP_ID ${id.error.issues[0]?.message} Or set GH_TOKEN.`);
  return { appId: id.data, privateKey: key.pem };
}

function readRoute(variables: Variables): Pick<SignIn, "apiUrl" | "fetch"> {
  const url = variablesSchema.shape.GITHUB_API_URL.safeParse(variables.GITHUB_API_URL?.trim() || undefined);
  if (!url.success) throw new Error(`GITHUB_API_URL ${url.error.issues[0]?.message}`);
  const elsewhere = HOSTS.find((name) => !["", "github.com"].includes(variables[name]?.trim() ?? ""));
  if (elsewhere && !url.data) {
    throw new Error(
      `${elsewhere} names another GitHub than github.com, so nothing was sent. Set GITHUB_API_URL, such as https://YOUR-HOST/api/v3.`,
    );
  }
  const { fetch, problems } = readProxy(variables);
  if (problems.length > 0) throw new Error(problems.join("\n"));
  return { apiUrl: url.data ?? "https://api.github.com", fetch };
}

/** A repository's address never chooses the API, and one on another host would be a namesake there. */
export function refuseOtherHost(host: string | undefined, { apiUrl }: SignIn): void {
  const { hostname } = new URL(webOrigin(apiUrl));
  if (host === undefined || [hostname, `ssh.${hostname}`, `www.${hostname}`].includes(host)) return;
  throw new Error(
    `The repository is on ${host}, but the credential is for ${hostname}, so nothing was sent. For an Enterprise Server, set GITHUB_API_URL to https://${host}/api/v3, with a token from there. If both are one GitHub, name the repository as OWNER/NAME.`,
  );
}
