/** Copies a commit from a person's repository to a scratch one, with all that `checkout` asks a job to fetch. */

import { existsSync } from "node:fs";
import { cp, mkdtemp, writeFile } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { declaredIn, pinnedIn, SUBMODULE_MODE } from "../../runner/checkout/gitmodules.ts";
import { RECENT_COMMITS } from "../../runner/checkout/history.ts";
import type { Destination } from "../site/site.ts";
import { messageOf } from "../support/message-of.ts";
import { printable } from "../support/terminal.ts";
import { git, ownPlace, type Place, scratchPlace } from "./git.ts";

/** A commit of the repository or checked-out submodule in `dir`. */
interface Source {
  readonly dir: string;
  readonly commit: string;
}

/** Afterwards the scratch index holds the commit's tree, with its submodules pointing at the stand-in. */
export async function carry(source: Source, scratch: Place, destination: Destination): Promise<void> {
  const { history, lfs, submodules } = destination.checkout;
  await carryHistory(source, scratch, history === "full");
  await git(scratch, ["read-tree", source.commit]);
  if (lfs) await carryLfs(source, scratch);
  if (submodules) await carrySubmodules(source, scratch, destination);
}

async function carryHistory({ dir, commit }: Source, scratch: Place, isFull: boolean): Promise<void> {
  const place = { dir: scratch.dir, env: { ...ownPlace(dir).env, GIT_DIR: scratch.dir } };
  const options = ["--quiet", "--keep", "--update-shallow", "--no-tags", "--no-auto-gc"];
  const fetch = (...args: string[]): Promise<string> =>
    git(place, ["fetch", ...options, dir, commit, ...args]);
  try {
    if (isFull) await fetch("+refs/tags/*:refs/tags/*");
    // A partial clone has the files of the commit that is checked out, and may have no others.
    else await fetch(`--depth=${RECENT_COMMITS}`).catch(() => fetch("--depth=1"));
  } catch (cause) {
    const advice = "A trial needs a complete clone, and `git submodule update --init --recursive`.";
    throw new Error(printable(`Cannot copy ${commit} from ${dir}. ${advice}\n${messageOf(cause)}`), {
      cause,
    });
  }
}

async function carryLfs({ dir, commit }: Source, scratch: Place): Promise<void> {
  const listing = await git(scratch, ["lfs", "ls-files", "--long", commit]).catch((cause: unknown) => {
    throw new Error("`checkout.lfs` is on, so a trial needs git-lfs. Install it.", { cause });
  });
  const gitDir = resolve(dir, await git(ownPlace(dir), ["rev-parse", "--git-common-dir"]));
  const storage = await git(ownPlace(dir), ["config", "--default=lfs", "lfs.storage"]);
  for (const [, oid = "", path] of listing.matchAll(/^(\w{64}) . (.*)$/gm)) {
    const object = join("objects", oid.slice(0, 2), oid.slice(2, 4), oid);
    const file = resolve(gitDir, storage, object);
    if (!existsSync(file))
      throw new Error(printable(`${dir} lacks the Git LFS content of ${path}. Run \`git lfs fetch\` there.`));
    await cp(file, join(scratch.dir, "lfs", object));
  }
}

async function carrySubmodules(
  { dir, commit }: Source,
  scratch: Place,
  destination: Destination,
): Promise<void> {
  const place = { cwd: scratch.dir, env: scratch.env, signal: new AbortController().signal };
  const declared = await declaredIn(place, commit);
  const urls = new Map<string, string>();
  for (const [path, pinned] of await pinnedIn(place, commit)) {
    const declaration = declared.get(path);
    if (!declaration || declaration.isSkipped) continue;
    if (!existsSync(join(dir, path, ".git"))) {
      // A job can fetch a submodule with a web address for itself.
      if (/^https?:/.test(declaration.url)) continue;
      const advice = "Run `git submodule update --init --recursive`.";
      throw new Error(printable(`The submodule ${join(dir, path)} is not checked out. ${advice}`));
    }
    const copy = await publish({ dir: join(dir, path), commit: pinned }, destination);
    await git(scratch, ["update-index", "--cacheinfo", SUBMODULE_MODE, copy.commit, path]);
    urls.set(declaration.name, copy.url);
  }
  if (urls.size === 0) return;

  const file = join(scratch.dir, "gitmodules");
  await writeFile(file, `${await git(scratch, ["cat-file", "blob", `${commit}:.gitmodules`])}\n`);
  for (const [name, url] of urls)
    await git(scratch, ["config", "--file", file, `submodule.${name}.url`, url]);
  const blob = await git(scratch, ["hash-object", "-w", file]);
  await git(scratch, ["update-index", "--cacheinfo", "100644", blob, ".gitmodules"]);
}

/** Gives a submodule a repository on the stand-in. One with submodules of its own needs a commit for their URLs. */
async function publish(source: Source, destination: Destination): Promise<{ url: string; commit: string }> {
  const scratch = scratchPlace(await mkdtemp(join(destination.folder, "submodule-")));
  await git(scratch, ["init", "--quiet", "--bare"]);
  await carry(source, scratch, destination);
  const tree = await git(scratch, ["write-tree"]);
  const commit =
    tree === (await git(scratch, ["rev-parse", `${source.commit}^{tree}`]))
      ? source.commit
      : await git(scratch, ["commit-tree", tree, "-p", source.commit], "Point submodules at the stand-in\n");
  await git(scratch, ["update-ref", "refs/heads/main", commit]);
  const name = basename(scratch.dir);
  await destination.addRepository(name, scratch.dir);
  return { url: `../${name}.git`, commit };
}
