/** One repository, as its installation sees it. */

import type { Octokit } from "@octokit/rest";
import { z } from "zod";
import type { Config } from "../../core/config/schema.ts";
import { nullOn } from "../../github/client/failures.ts";
import type { RepositoryClient } from "../../github/github.ts";
import type { App } from "./app.ts";

export const repositorySchema = z.object({
  id: z.int(),
  full_name: z.string(),
  html_url: z.string(),
  default_branch: z.string(),
  private: z.boolean(),
  archived: z.boolean(),
  has_issues: z.boolean(),
  // GitHub leaves these fields out for some tokens.
  has_pull_requests: z.boolean().default(true),
  pull_request_creation_policy: z.string().default("all"),
  allow_merge_commit: z.boolean().default(true),
  allow_squash_merge: z.boolean().default(true),
  allow_rebase_merge: z.boolean().default(true),
});

export type Repository = z.infer<typeof repositorySchema>;

export interface Target {
  readonly octokit: Octokit;
  readonly app: App;
  /** The server's own client, for what must be read or sent exactly as the server does it. */
  readonly client: RepositoryClient;
  readonly at: { readonly owner: string; readonly repo: string };
  readonly repository: Repository;
}

/** The branch where tasks land. */
export function baseOf({ repository }: Target, config: Pick<Config, "base">): string {
  return config.base ?? repository.default_branch;
}

const fileSchema = z.object({
  type: z.literal("file"),
  sha: z.string(),
  encoding: z.string(),
  content: z.string(),
});

/** Reads a file from the default branch. Returns null if there is no such file. */
export async function readFile({ octokit, at }: Target, path: string): Promise<Buffer | null> {
  const reply = await nullOn([404], octokit.repos.getContent({ ...at, path }));
  const file = fileSchema.safeParse(reply?.data).data;
  if (!file) return null;
  if (file.encoding === "base64") return Buffer.from(file.content, "base64");
  // GitHub leaves out the content of a file over 1 MB.
  const { data } = await octokit.git.getBlob({ ...at, file_sha: file.sha });
  return Buffer.from(z.string().parse(data.content), "base64");
}
