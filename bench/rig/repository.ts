import { readFile } from "node:fs/promises";
import { Octokit } from "@octokit/rest";
import { stringify } from "yaml";
import type { IssueText } from "../../src/cli/support/issue-text.ts";
import { TOY_FILES, TOY_VERIFY } from "../../test/support/story/toy-agent.ts";
import type { Rig } from "./rig.ts";

const MORE_WORDS = { title: "More words", body: "The list is too short." };

/** A repository on the stand-in that can run tasks, and what a maintainer and a developer do there. */
export class Repository {
  readonly at: { readonly owner: string; readonly repo: string };
  readonly id: number;
  readonly maintainer: Octokit;
  readonly developer: Octokit;
  readonly #rig: Rig;
  readonly #heads = new Map<number, string>();
  #branches = 0;

  private constructor(rig: Rig, repo: string, id: number) {
    this.#rig = rig;
    this.at = { owner: "owner", repo };
    this.id = id;
    this.maintainer = this.as("maintainer");
    this.developer = this.as("developer");
  }

  static async create(rig: Rig, name = "words", limits: object = {}): Promise<Repository> {
    const config = { verify: [TOY_VERIFY], agent: { command: "toy" }, research: "quick", limits };
    const files = new Map([
      ...Object.entries(TOY_FILES),
      [".github/slicewise.yml", stringify(config)],
      [".github/workflows/slicewise.yml", await readFile("templates/slicewise.yml", "utf8")],
    ]);
    return Repository.withFiles(rig, name, files);
  }

  static async withFiles(rig: Rig, name: string, files: Map<string, string>): Promise<Repository> {
    const { id } = await rig.github.createRepository({
      owner: "owner",
      name,
      files,
      collaborators: { maintainer: "admin", developer: "write" },
      requiredChecks: [{ context: "slicewise / gate", appId: rig.github.app.id }],
    });
    return new Repository(rig, name, id);
  }

  as(login: string): Octokit {
    const { github } = this.#rig;
    return new Octokit({ baseUrl: github.apiUrl, auth: github.createAccount(login).token });
  }

  headOf(pull: number): string {
    return this.#heads.get(pull) ?? "";
  }

  /** Each commit is new but has the same tree, so the stand-in runs git for one diff and not for thousands. */
  push(branch: string): Promise<string> {
    const files = new Map([["src/mine.txt", "mine\n"]]);
    const commit = { branch, files, message: `Add a word on ${branch}`, by: "developer" };
    return this.#rig.github.commitFiles(`${this.at.owner}/${this.at.repo}`, commit);
  }

  async openPull(author = this.developer): Promise<number> {
    const head = `work-${++this.#branches}`;
    const sha = await this.push(head);
    const { data } = await author.pulls.create({
      ...this.at,
      title: "Add a word",
      head,
      base: "main",
    });
    this.#heads.set(data.number, sha);
    return data.number;
  }

  async openIssue(labels: string[] = [], text: IssueText = MORE_WORDS): Promise<number> {
    return (await this.maintainer.issues.create({ ...this.at, ...text, labels })).data.number;
  }

  comment(issue_number: number, body: string): Promise<unknown> {
    return this.maintainer.issues.createComment({ ...this.at, issue_number, body });
  }

  openThread(pull_number: number, body: string): Promise<unknown> {
    const place = { commit_id: this.headOf(pull_number), path: "src/mine.txt", line: 1 };
    return this.maintainer.pulls.createReviewComment({ ...this.at, pull_number, ...place, body });
  }

  retitle(issue_number: number, title: string): Promise<unknown> {
    return this.developer.issues.update({ ...this.at, issue_number, title });
  }

  /** The latest `slicewise / NAME` on a pull request that `openPull` made. */
  async check(pull: number, name = "gate"): Promise<{ state: string; title: string }> {
    const query = { ...this.at, ref: this.headOf(pull), check_name: `slicewise / ${name}` };
    const [run] = (await this.maintainer.checks.listForRef(query)).data.check_runs;
    return { state: run ? (run.conclusion ?? "pending") : "absent", title: run?.output.title ?? "" };
  }
}
