/** Brings in a repository from this machine's disk, as GitHub's importer does: no rule applies, and no webhook is sent. */

import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { runGit } from "../git/run.ts";
import type { Repository } from "../state/model.ts";

/** `source` is a bare repository. Its branches and tags replace those of the same name. */
export function importHistory(repo: Repository, source: string): void {
  const { gitDirectory } = repo.objects;
  for (const part of ["objects", "shallow", join("lfs", "objects")]) {
    if (existsSync(join(source, part)))
      cpSync(join(source, part), join(gitDirectory, part), { recursive: true, force: false });
  }
  const lines = (...args: string[]): string[] => runGit(source, args).output.split("\n").filter(Boolean);
  for (const line of lines("for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/tags")) {
    const [sha = "", ref = ""] = line.split(" ");
    repo.refs.set(ref, sha);
  }
  // Nearly every request reads some of these objects, and starting git for each would take minutes.
  const files = lines("rev-list", "--objects", "--no-object-names", "--no-walk", "--branches");
  repo.objects.adoptPacks([...lines("rev-list", "--all"), ...files]);
}
