import type { Options, Probot } from "probot";
import { z } from "zod";

/** What a Probot signs in with, and where it sends its requests. */
export interface Credentials {
  readonly appId: number;
  readonly privateKey: string;
  /** This is undefined for github.com. */
  readonly baseUrl: string | undefined;
  /** Holds a custom `fetch`, such as one that goes through a proxy. */
  readonly request: Options["request"];
}

const strategySchema = z.object({
  appId: z.number(),
  privateKey: z.union([z.string(), z.instanceof(Buffer).transform(String)]),
  octokitOptions: z.object({
    baseUrl: z.string().optional(),
    request: z.custom<Options["request"]>().optional(),
  }),
});

/** Reads a Probot's credentials, without a request. Gives null if it is not signed in as a GitHub App. */
export async function credentialsOf(probot: Probot): Promise<Credentials | null> {
  // Probot keeps its options private, but Octokit hands them to a `factory`, so that it can make another client.
  const octokit = await probot.auth();
  const strategy = await octokit.auth({
    type: "installation",
    installationId: 1,
    factory: (options: unknown) => options,
  });
  const parsed = strategySchema.safeParse(strategy).data;
  if (!parsed) return null;
  const { appId, privateKey, octokitOptions } = parsed;
  const baseUrl = octokitOptions.baseUrl?.replace(/\/+$/, "");
  const isGitHubCom = baseUrl === "https://api.github.com";
  return { appId, privateKey, baseUrl: isGitHubCom ? undefined : baseUrl, request: octokitOptions.request };
}
