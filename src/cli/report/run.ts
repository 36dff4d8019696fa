import { originUrl } from "../init/checkout.ts";
import { hostIn, repositoryNameIn, repositoryNameOfRemote } from "../support/repository-name.ts";
import type { Variables } from "../support/variables.ts";
import { readLocalConfig } from "./config.ts";
import { gather, type Gathered, type Surroundings } from "./gather.ts";
import { readCredential, refuseOtherHost } from "./sign-in.ts";

export interface ReportOptions {
  /** OWNER/NAME, or a repository's address. By default, that of the remote `origin`. */
  readonly repository?: string | undefined;
  readonly last: number;
  readonly config?: string | undefined;
}

/** Checks all that was given before it sends anything. */
export async function runReport(
  environment: Variables,
  folder: string,
  options: ReportOptions,
  surroundings: Surroundings,
): Promise<Gathered> {
  const address = options.repository ?? (await originUrl(folder));
  const name = options.repository ? repositoryNameIn(address) : repositoryNameOfRemote(address);
  if (!name) {
    throw new Error(
      "This folder has no remote `origin` on GitHub. Name the repository: slicewise report OWNER/NAME",
    );
  }
  const config = options.config === undefined ? undefined : await readLocalConfig(options.config);
  const credential = readCredential(environment, folder);
  refuseOtherHost(hostIn(address), credential);
  const [owner = "", repo = ""] = name.split("/");
  return gather({ at: { owner, repo }, credential, last: options.last, config }, surroundings);
}
