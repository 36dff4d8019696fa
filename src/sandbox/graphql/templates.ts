/** The pull request templates that GitHub finds for a repository. */

import { walkTree } from "../git/trees.ts";
import { tipOf } from "../state/lookup.ts";
import type { Repository } from "../state/model.ts";
import type { View } from "./view.ts";

const FOLDERS = [".github/", "", "docs/"];
const TEMPLATE = /^pull_request_template(?:(?:\/[^/]+)?\.(?:md|txt))?$/i;

/** A repository with none of its own has those of its owner's `.github` repository. */
export function templateViews(repo: Repository): View[] {
  const own = templatesIn(repo);
  const defaults = repo.world.repositories.get(`${repo.owner.login}/.github`.toLowerCase());
  return own.length === 0 && defaults ? templatesIn(defaults) : own;
}

function templatesIn(repo: Repository): View[] {
  const { objects } = repo;
  const tip = tipOf(repo, repo.defaultBranch);
  const files = tip ? walkTree(objects, objects.commit(tip).tree).filter(({ type }) => type === "blob") : [];
  return FOLDERS.flatMap((folder) =>
    files.filter(({ name }) => name.startsWith(folder) && TEMPLATE.test(name.slice(folder.length))),
  ).map(({ name, sha }) => ({ filename: name.split("/").at(-1), body: objects.blob(sha).toString() }));
}
