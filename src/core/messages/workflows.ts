import { code } from "../markdown/write/defuse.ts";
import type { Repository } from "../model/snapshot.ts";
import { blocks, short, toCopy } from "./format.ts";

/** What a person must do where outdated workflow files keep the App off one of its branches. */

type Home = Pick<Repository, "url" | "defaultBranch">;

function why({ defaultBranch }: Home, what: string): string {
  return `The workflow files of ${what} differ from those on ${code(defaultBranch)}. GitHub counts that as a change to them, which Slicewise may not make.`;
}

function request({ url }: Home, method: string, path: string, fields: Record<string, string>): string {
  const name = url.split("/").slice(-2).join("/");
  const flags = Object.entries(fields).map(([field, value]) => `-f ${field}=${value}`);
  return toCopy(`gh api -X ${method} repos/${name}/${path} ${flags.join(" ")}`);
}

export function mergeBaseYourself(
  repository: Home,
  { branch, base, from }: { branch: string; base: string; from: string },
): string {
  return blocks(
    `${why(repository, code(branch))} Merge ${code(base)} into ${code(branch)} yourself, and the task carries on. Unless they conflict, this does it:`,
    request(repository, "POST", "merges", { base: branch, head: from }),
  );
}

export function setBranchYourself(
  repository: Home,
  { branch, sha, isNew }: { branch: string; sha: string; isNew: boolean },
): string {
  return blocks(
    `${why(repository, short(sha))} Nothing is lost: ${isNew ? "create" : "move"} ${code(branch)} yourself, and the task carries on.`,
    isNew
      ? request(repository, "POST", "git/refs", { ref: `refs/heads/${branch}`, sha })
      : request(repository, "PATCH", `git/refs/heads/${branch}`, { sha }),
  );
}
