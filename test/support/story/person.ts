import { Octokit } from "@octokit/rest";
import type { Story } from "./story.ts";

export const REPO = { owner: "owner", repo: "words" };
export const FULL_NAME = "owner/words";

export interface InlineRemark {
  readonly path: string;
  readonly line: number;
  readonly body: string;
}

/** Someone on GitHub. Each action happens a second after the last, and returns once the App is at rest. */
export class Person {
  readonly login: string;
  readonly api: Octokit;
  readonly #story: Story;

  constructor(story: Story, login: string) {
    this.login = login;
    this.#story = story;
    const log = { debug() {}, info() {}, warn() {}, error() {} };
    this.api = new Octokit({
      baseUrl: story.github.apiUrl,
      auth: story.github.createAccount(login).token,
      log,
    });
  }

  /** For whatever has no method here. */
  async does<Result>(action: (api: Octokit) => Promise<Result>): Promise<Result> {
    this.#story.clock.advance(1000);
    const result = await action(this.api);
    await this.#story.settle();
    return result;
  }

  async opensIssue(title = "More words", body = "The list is too short."): Promise<number> {
    return (await this.does((api) => api.issues.create({ ...REPO, title, body }))).data.number;
  }

  async labels(issue_number: number, label = "slicewise"): Promise<void> {
    await this.does((api) => api.issues.addLabels({ ...REPO, issue_number, labels: [label] }));
  }

  async unlabels(issue_number: number, name = "slicewise"): Promise<void> {
    await this.does((api) => api.issues.removeLabel({ ...REPO, issue_number, name }));
  }

  async setsState(issue_number: number, state: "open" | "closed"): Promise<void> {
    await this.does((api) => api.issues.update({ ...REPO, issue_number, state }));
  }

  /** Returns the comment's id. */
  async comments(issue_number: number, body: string): Promise<number> {
    return (await this.does((api) => api.issues.createComment({ ...REPO, issue_number, body }))).data.id;
  }

  async repliesByEmail(number: number, body: string): Promise<void> {
    await this.does(async () => this.#story.github.replyByEmail(FULL_NAME, number, this.login, body));
  }

  /** Opens a thread, and returns its first comment's id. */
  async commentsOnLine(pull_number: number, remark: InlineRemark): Promise<number> {
    const commit_id = (await this.#story.pull(pull_number)).head.sha;
    const comment = { ...REPO, pull_number, commit_id, side: "RIGHT" as const, ...remark };
    return (await this.does((api) => api.pulls.createReviewComment(comment))).data.id;
  }

  /** Returns the review's id. */
  async reviews(
    pull_number: number,
    event: "APPROVE" | "REQUEST_CHANGES" | "COMMENT",
    body = "I have read it.",
    comments: InlineRemark[] = [],
  ): Promise<number> {
    return (await this.does((api) => api.pulls.createReview({ ...REPO, pull_number, event, body, comments })))
      .data.id;
  }

  /** Resolves, or reopens, the thread whose first comment holds this text. */
  async resolves(pull: number, text: string, isResolved = true): Promise<void> {
    const thread = (await this.#story.threads(pull)).find(({ comments }) => comments[0]?.body.includes(text));
    if (!thread) throw new Error(`#${pull} has no thread about "${text}".`);
    const mutation = isResolved ? "resolveReviewThread" : "unresolveReviewThread";
    await this.does((api) =>
      api.graphql(`mutation($id: ID!) { ${mutation}(input: { threadId: $id }) { thread { id } } }`, {
        id: thread.id,
      }),
    );
  }

  /** Commits to a branch, whatever its rules say, making it from the default branch if it is new. */
  pushes(
    branch: string,
    files: Record<string, string | Uint8Array | null>,
    message = "Change it",
  ): Promise<string> {
    const commit = { branch, files: new Map(Object.entries(files)), message, by: this.login };
    return this.does(() => this.#story.github.commitFiles(FULL_NAME, commit));
  }

  /** Returns the pull request's number. By default it adds three lines, as `src/mine.txt`. */
  async opensPull({
    branch = `${this.login}-work`,
    files = { "src/mine.txt": "one\ntwo\nthree\n" } as Record<string, string | Uint8Array | null>,
    base = this.#story.defaultBranch,
    draft = false,
  } = {}): Promise<number> {
    if (Object.keys(files).length > 0) await this.pushes(branch, files);
    const pull = { ...REPO, title: "My change", head: branch, base, draft };
    return (await this.does((api) => api.pulls.create(pull))).data.number;
  }

  async merges(pull_number: number): Promise<void> {
    await this.does((api) => api.pulls.merge({ ...REPO, pull_number }));
  }
}
