import { readFileSync, statSync } from "node:fs";
import { devNull } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { decodeText } from "../../core/config/parse.ts";
import type { PastCommit } from "../../core/model/facts.ts";
import type { Folder } from "../detect/guess/guess.ts";
import { repositoryNameOfRemote } from "../support/repository-name.ts";

/** A larger file, such as a lockfile, is known only by its name. */
const MAX_READ_BYTES = 8 * 1024 * 1024;

/** These flags switch off the person's global ignore file, which jobs do not have. */
const REPOSITORY_IGNORES = ["-c", `core.excludesFile=${devNull}`];

/** The root of the work tree that holds `directory`. */
export async function findRoot(directory: string): Promise<string> {
  if (!statSync(directory, { throwIfNoEntry: false })?.isDirectory()) {
    throw new Error(`${directory} is not a folder. Name the checkout of the repository to set up.`);
  }
  const found = await execa("git", ["rev-parse", "--show-toplevel"], { cwd: directory, reject: false });
  if (!found.failed) return found.stdout;
  if (found.code === "ENOENT") throw new Error("git is not on PATH. Install it, and run this again.");
  throw new Error(
    `${directory} is not in a git checkout. Run \`slicewise init\` in a clone of the repository that Slicewise is to work on.\ngit said: ${found.stderr}`,
  );
}

/** The files that a commit of everything would hold: a lockfile that is ignored never reaches a job. */
export async function readTree(root: string): Promise<Folder> {
  const listed = await git(root, ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  const deleted = new Set(await git(root, ["ls-files", "-z", "--deleted"]));
  // A value from a person's own `.env` must not reach the workflow through a Compose file.
  const personal = new Set(
    await git(root, ["ls-files", "-z", "--others", "--exclude-standard", "--", ":(glob)**/.env"]),
  );
  const files = new Set(listed.filter((path) => !deleted.has(path) && !personal.has(path)));
  const read = (path: string): string => {
    const stats = files.has(path) ? statSync(join(root, path), { throwIfNoEntry: false }) : undefined;
    if (!stats?.isFile() || stats.size > MAX_READ_BYTES) return "";
    // `pip freeze > requirements.txt` in Windows PowerShell writes UTF-16.
    return decodeText(readFileSync(join(root, path)));
  };
  return { path: "", files: [...files], has: (path) => files.has(path), read };
}

/** Returns the `paths` that the repository's own rules ignore. A folder ends in a slash. */
export async function ignoredByRepository(root: string, paths: readonly string[]): Promise<string[]> {
  return checkIgnore(root, paths, REPOSITORY_IGNORES);
}

/** Returns the `paths` that `git add` would refuse here. */
export async function ignoredHere(root: string, paths: readonly string[]): Promise<string[]> {
  return checkIgnore(root, paths, []);
}

export async function hasUncommitted(root: string, paths: readonly string[]): Promise<boolean> {
  const status = ["status", "--porcelain", "-z", "--untracked-files=all", "--ignored", "--", ...paths];
  return (await git(root, ["--no-optional-locks", ...status])).length > 0;
}

/** The branch that `origin` calls its default, or else the one that is checked out. */
export async function defaultBranchOf(root: string): Promise<string> {
  const nameOf = async (ref: string): Promise<string> =>
    (await execa("git", ["symbolic-ref", "--quiet", "--short", ref], { cwd: root, reject: false })).stdout;
  const name = (await nameOf("refs/remotes/origin/HEAD")).replace(/^origin\//, "") || (await nameOf("HEAD"));
  // The name can end up in a command, so it must be plain.
  return /^\w[\w./-]*$/.test(name) ? name : "main";
}

/** Returns the newest commits first, or none for an empty repository. */
export async function recentCommits(root: string): Promise<PastCommit[]> {
  const log = ["log", "-z", "--max-count=100", "--no-show-signature", "--format=%an%n%s"];
  const { stdout } = await execa("git", log, { cwd: root, reject: false });
  return entriesOf(stdout).map((entry) => {
    const [author = "", subject = ""] = entry.split("\n");
    return { subject, isByBot: author.endsWith("[bot]") };
  });
}

/** Returns `owner/name`, if the remote `origin` has such an address. */
export async function repositoryName(root: string): Promise<string | undefined> {
  return repositoryNameOfRemote(await originUrl(root));
}

/** Returns an empty text if there is no remote `origin`. */
export async function originUrl(folder: string): Promise<string> {
  const found = await execa("git", ["remote", "get-url", "origin"], { cwd: folder, reject: false });
  return found.failed ? "" : found.stdout;
}

async function checkIgnore(root: string, paths: readonly string[], settings: string[]): Promise<string[]> {
  // check-ignore exits 1 if no path is ignored.
  const { stdout } = await execa("git", [...settings, "check-ignore", "-z", "--stdin"], {
    cwd: root,
    input: paths.join("\0"),
    reject: false,
  });
  return entriesOf(stdout);
}

async function git(root: string, args: readonly string[]): Promise<string[]> {
  return entriesOf((await execa("git", args, { cwd: root })).stdout);
}

function entriesOf(output: string): string[] {
  return output.split("\0").filter(Boolean);
}
