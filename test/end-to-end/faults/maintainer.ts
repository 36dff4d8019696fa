export const SAMPLE = { owner: "owner", repo: "sample" };
export const TASK = 1;
export const SELF = "slicewise[bot]";

interface Reply {
  readonly number: number;
  readonly body: string;
}

/** Answers the questions, accepts the plan, defers one thing and accepts the result: each once, when asked. */
export class Maintainer {
  isTaskClosed = false;
  readonly #deferral: string;
  readonly #isHasty: boolean;
  #isNeeded = false;
  #replies: Reply[] = [];

  constructor(deferral: string, isHasty: boolean) {
    this.#deferral = deferral;
    this.#isHasty = isHasty;
  }

  /** Hears of events from GitHub itself, so none is lost. */
  hear(name: string, { action, issue, comment, sender }: any): void {
    if (issue?.number === TASK) {
      this.isTaskClosed = issue.state === "closed";
      this.#isNeeded = issue.labels.some((label: { name: string }) => label.name === "sw:needs-you");
    }
    if (name !== "issue_comment" || action !== "created" || sender.login !== SELF) return;
    this.#replies.push(
      ...this.#answer(issue.number, comment.body).map((body) => ({ number: issue.number, body })),
    );
  }

  takeReplies(): Reply[] {
    return this.#isNeeded || this.#isHasty ? this.#replies.splice(0) : [];
  }

  #answer(number: number, body: string): string[] {
    const offers = (command: string) => body.includes("@maintainer") && body.includes(`\n${command}\n\`\`\``);
    if (offers("/sw answer")) return ["/sw answer"];
    if (!offers("/uat accept")) return [];
    return number === TASK ? ["/uat accept"] : [`/uat defer ${this.#deferral}`, "/uat accept"];
  }
}
