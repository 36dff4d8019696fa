import { join } from "node:path";
import { execaSync } from "execa";
import { CONFIG_PATHS } from "../../core/config/location.ts";
import { decodeText } from "../../core/config/parse.ts";
import type { Folder } from "../detect/guess/guess.ts";
import type { Destination, Site } from "../site/site.ts";
import type { IssueText } from "../support/issue-text.ts";
import { carry } from "./carry.ts";
import { git, gitBytes, ownPlace, type Place, scratchPlace } from "./git.ts";
import { gatherWork } from "./unfinished-work.ts";

/** This ref, in the scratch repository, marks what the stand-in's default branch held before the task. */
const COPIED = "refs/trial/copied";

const UNFINISHED = "The trial ended early, so this work may not be verified, reviewed or accepted.";

export interface NewBranch {
  readonly branch: string;
  readonly summary: string;
}

/**
 * A person's repository. Only git's objects go in and out, so modes, links and odd names survive, and the
 * work tree, index, HEAD and config are never written.
 */
export class LocalRepository {
  readonly root: string;
  /** The commit that HEAD named at first. */
  readonly start: string;
  /** The stand-in uses the same name, since commands may refer to it. */
  readonly defaultBranch: string;
  readonly #tree: string;

  private constructor(root: string, start: string, tree: string, defaultBranch: string) {
    this.defaultBranch = defaultBranch;
    this.root = root;
    this.start = start;
    this.#tree = tree;
  }

  static async open(directory: string): Promise<LocalRepository> {
    const place = ownPlace(directory);
    const root = await git(place, ["rev-parse", "--show-toplevel"]).catch((cause: Error) => {
      throw new Error(`${directory} is not a checkout of a git repository. ${cause.message}`, { cause });
    });
    const start = await git(place, ["rev-parse", "--verify", "HEAD"]).catch((cause: unknown) => {
      throw new Error(`${root} has no commit yet. Commit the code to work on.`, { cause });
    });
    if (start.length !== 40) throw new Error(`${root} uses SHA-256. Like GitHub, the stand-in needs SHA-1.`);
    const tree = await git(place, ["rev-parse", `${start}^{tree}`]);
    return new LocalRepository(root, start, tree, await defaultBranchOf(place));
  }

  /** Only committed files reach a job, so an uncommitted lockfile must not shape a guess. */
  async committedFiles(): Promise<Folder> {
    const { dir, env } = ownPlace(this.root);
    const listed = await git({ dir, env }, ["ls-tree", "-r", "-z", "--name-only", this.#tree]);
    const files = new Set(listed.split("\0").filter(Boolean));
    const show = execaSync({
      cwd: dir,
      env,
      extendEnv: false,
      encoding: "buffer",
      stripFinalNewline: false,
      reject: false,
    });
    const read = (path: string): string =>
      files.has(path) ? decodeText(show("git", ["cat-file", "blob", `${this.#tree}:${path}`]).stdout) : "";
    return { path: "", files: [...files], has: (path) => files.has(path), read };
  }

  /** Gives the stand-in's default branch the starting commit, and on top of it the files that it has now. */
  async copyTo(site: Destination): Promise<void> {
    const scratch = scratchIn(site.folder);
    await git({ ...scratch, dir: site.folder }, ["clone", "--quiet", "--bare", site.remote, scratch.dir]);
    await carry({ dir: this.root, commit: this.start }, scratch, site);
    // Mode 0 removes. The trial has its own config, and one of the other spelling would make two.
    const removals = CONFIG_PATHS.map((path) => `0 ${"0".repeat(40)}\t${path}\n`).join("");
    const installed = await git(scratch, ["ls-tree", "-r", "HEAD"]);
    await git(scratch, ["update-index", "--index-info"], removals + installed);
    const tree = await git(scratch, ["write-tree"]);
    const commit = await git(scratch, ["commit-tree", tree, "-p", this.start], "Install Slicewise\n");
    await git(scratch, ["update-ref", COPIED, commit]);
    await git(scratch, ["update-ref", "HEAD", commit]);
    site.importHistory(scratch.dir);
  }

  async keepResult(site: Pick<Site, "folder" | "remote">, task: IssueText): Promise<NewBranch> {
    const scratch = scratchIn(site.folder);
    await git(scratch, [
      "fetch",
      "--quiet",
      site.remote,
      "--no-tags",
      `HEAD:refs/heads/${this.defaultBranch}`,
    ]);
    return this.#keep(scratch, "HEAD", task, branchNameFor(task));
  }

  async keepUnfinished(
    { folder, remote }: Pick<Site, "folder" | "remote">,
    task: IssueText,
    mergedHeads: ReadonlySet<string>,
  ): Promise<NewBranch[]> {
    const scratch = scratchIn(folder);
    const message = { title: task.title, body: `${task.body}\n\n${UNFINISHED}`.trim() };
    const branches: NewBranch[] = [];
    for (const work of await gatherWork(scratch, { remote, start: COPIED, mergedHeads }))
      branches.push(await this.#keep(scratch, work, message, `${branchNameFor(task)}-unfinished`));
    return branches;
  }

  /**
   * Puts what the task changed, up to `work`, on a new branch as one commit. The stand-in's commits stay behind:
   * their messages name its issues, and would close real ones of the same number.
   */
  async #keep(scratch: Place, work: string, { title, body }: IssueText, name: string): Promise<NewBranch> {
    const own = ownPlace(this.root);
    // Merging the three trees leaves out what was installed for the trial.
    await git(scratch, ["read-tree", "--empty"]);
    await git(scratch, ["read-tree", "-m", "-i", "--aggressive", COPIED, this.#tree, work]);
    const tree = await git(scratch, ["write-tree"]);
    const summary = await git(scratch, ["diff-tree", "-r", "--stat", this.#tree, tree]);
    await sendObjects(scratch, own, [tree, `^${this.#tree}`]);

    const message = `${`${title}\n\n${body}`.trim()}\n`;
    const commit = await git(own, ["commit-tree", "--no-gpg-sign", tree, "-p", this.start], message);
    const branch = await freeBranchName(own, name);
    // The empty old value refuses a branch that has appeared meanwhile.
    await git(own, ["update-ref", `refs/heads/${branch}`, commit, ""]);
    return { branch, summary };
  }
}

function scratchIn(folder: string): Place {
  return scratchPlace(join(folder, "scratch.git"));
}

async function defaultBranchOf(place: Place): Promise<string> {
  const list = (format: string, ...refs: string[]): Promise<string> =>
    git(place, ["for-each-ref", "--count=1", `--format=%(${format})`, ...refs]);
  const ofOrigin = await list("symref:lstrip=3", "refs/remotes/origin/HEAD");
  const local = await list("refname:lstrip=2", "refs/heads/main", "refs/heads/master");
  return ofOrigin || local || "main";
}

function branchNameFor({ title }: IssueText): string {
  const words = title.toLowerCase().match(/[a-z0-9]{1,20}/g) ?? [];
  return ["slicewise-try", ...words.slice(0, 5)].join("-");
}

async function freeBranchName(place: Place, stem: string): Promise<string> {
  const refs = await git(place, ["for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads/"]);
  const taken = new Set(refs.split("\n").map((ref) => ref.split("/")[0]?.toLowerCase()));
  let name = stem;
  for (let number = 2; taken.has(name); number++) name = `${stem}-${number}`;
  return name;
}

async function sendObjects(from: Place, to: Place, revisions: readonly string[]): Promise<void> {
  const pack = await gitBytes(
    from,
    ["pack-objects", "--quiet", "--revs", "--stdout"],
    `${revisions.join("\n")}\n`,
  );
  await gitBytes(to, ["unpack-objects", "-q"], pack);
}
