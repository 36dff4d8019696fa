/** What git knows of a commit's submodules. */

import { fileIn, git, type GitPlace } from "../support/git.ts";

export const SUBMODULE_MODE = "160000";

interface Declaration {
  readonly name: string;
  readonly url: string;
  /** `update = none` tells a recursive checkout to skip the submodule. */
  readonly isSkipped: boolean;
}

/** Each submodule's commit by its path, in a commit or a tree. */
export async function pinnedIn(place: GitPlace, tree: string): Promise<Map<string, string>> {
  const entries = (await git(place, ["ls-tree", "-r", "-d", "-z", tree])).toString().split("\0");
  return new Map(
    entries.flatMap((entry) => {
      const [, commit, path] = /^160000 commit (\w+)\t(.+)$/s.exec(entry) ?? [];
      return commit && path ? [[path, commit] as const] : [];
    }),
  );
}

/** A commit's .gitmodules, by path. */
export async function declaredIn(place: GitPlace, commit: string): Promise<Map<string, Declaration>> {
  const query = ["config", "-z", "--no-includes", "--file=-", "--get-regexp", "^submodule\\."];
  const file = await fileIn(place, commit, ".gitmodules");
  const records = (await git({ ...place, maxExitCode: 1 }, query, file)).toString().split("\0");
  const settings = new Map(records.map((record) => record.split("\n", 2) as [string, string | undefined]));

  const declarations = new Map<string, Declaration>();
  for (const [key, path] of settings) {
    const name = /^submodule\.(.+)\.path$/.exec(key)?.[1];
    const url = settings.get(`submodule.${name}.url`);
    if (!name || !path || !url) continue;
    const isSkipped = settings.get(`submodule.${name}.update`) === "none";
    declarations.set(path.replace(/\/$/, ""), { name, url, isSkipped });
  }
  return declarations;
}
