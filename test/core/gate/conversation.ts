/** A person's pull request over several pushes, decided afresh after each act. */

import { type Config, configSchema, type Settings } from "../../../src/core/config/schema.ts";
import { decide } from "../../../src/core/decide.ts";
import { fold } from "../../../src/core/ledger/fold.ts";
import { factKey, type FactRequest, type Push } from "../../../src/core/model/facts.ts";
import type { Comment, Review, Thread } from "../../../src/core/model/snapshot.ts";
import type { CheckView } from "../../../src/core/model/verdict.ts";
import type { Signal } from "../../../src/core/ledger/events.ts";
import { type Files, Scene } from "../pipeline/scene.ts";
import { comment, PULL, review, situationOf, thread } from "./situation.ts";

export class Conversation {
  readonly scene = new Scene();
  readonly signals: Signal[] = [];
  readonly dismissals = new Map<string, string>();
  /** The kinds of fact that were looked up, and the comments that were posted. */
  readonly asked = new Set<string>();
  readonly said: string[] = [];
  config: Config;
  gate!: CheckView;
  answersSince = 0;
  listeningSince = 0;
  /** While set, acts happen with no decision after them. */
  isDown = false;
  readonly #pushes: Push[] = [];

  constructor(settings: Settings = {}, author = "developer") {
    this.config = configSchema.parse(settings);
    this.scene.writers = { fresh: WRITERS, cached: WRITERS };
    this.scene.pull = { ...PULL, author: { login: author, isBot: false } };
    this.push({ "src/a.ts": "a", "src/b.ts": "b" });
  }

  /** The ids of the open findings. */
  get open(): string[] {
    return [...fold(this.scene.ledger).findings.values()].flatMap(({ id, cleared }) => (cleared ? [] : id));
  }

  push(files: Files, removed?: string): string {
    const head = `${this.#pushes.length + 1}`.repeat(40);
    this.scene.commit("work", head, files);
    if (removed) delete this.scene.commits.get(head)!.files[removed];
    this.#pushes.push({ by: "developer", at: this.#tick(), head, isMerge: false });
    this.scene.setPull({ headSince: this.isDown ? undefined : this.scene.now });
    this.look();
    return head;
  }

  comments(login: string, body: string): string {
    const posted = comment(this.#tick(), body, login);
    this.scene.setPull({ comments: [...this.scene.pull.comments, posted] });
    this.look();
    return posted.id;
  }

  /** Each of `threads` is a comment on `src/a.ts`. */
  reviews(login: string, body: string, threads: string[] = [], state?: Review["state"]): string {
    const { pull } = this.scene;
    const posted = { ...review(this.#tick(), body, login, state), commit: pull.head };
    const opened = threads.map((text, index): Thread => {
      const { comments, ...rest } = thread(posted.createdAt + index + 1, text, login);
      const first = { ...comments[0]!, createdAt: posted.createdAt, reviewId: posted.id };
      return { ...rest, path: "src/a.ts", line: 10, comments: [first] };
    });
    this.scene.setPull({ reviews: [...pull.reviews, posted], threads: [...pull.threads, ...opened] });
    this.look();
    return posted.id;
  }

  get firstInline(): string {
    return this.scene.pull.threads[0]!.comments[0]!.id;
  }

  replies(login: string, body: string) {
    const reply = { ...comment(this.#tick(), body, login), kind: "inline" as const, reviewId: null };
    this.#changeThread(({ comments }) => ({ comments: [...comments, reply] }));
  }

  resolves(login: string | null) {
    this.#tick();
    this.#changeThread(() => ({ isResolved: login !== null, resolvedBy: login }));
  }

  edits(id: string, body: string, login?: string) {
    const at = this.#tick();
    this.#change(id, ({ author }) => ({ body, edit: { at, by: login ? { login, isBot: false } : author } }));
  }

  hides(id: string, isHidden = true) {
    this.#change(id, () => ({ isHidden }));
  }

  deletes(id: string, by: string) {
    this.signals.push({ kind: "comment-deleted", id: `deleted ${id}`, commentId: id, by });
    this.#change(id, () => null);
  }

  dismisses(id: string, by: string) {
    this.dismissals.set(id, by);
    this.#change(id, () => ({ state: "DISMISSED" }));
  }

  waits(minutes: number) {
    this.scene.now += minutes * 60_000;
    this.look();
  }

  look() {
    if (this.isDown) return;
    const { scene, config, signals, answersSince, listeningSince } = this;
    const facts = new Map<string, unknown>();
    const situation = { ...situationOf(scene.pull), config, signals, answersSince, facts, now: scene.now };
    for (;;) {
      const outcome = decide({ ...situation, listeningSince, ledger: scene.ledger });
      if (outcome.kind === "belongs-to-task") throw new Error("This pull request is no task's.");
      if (outcome.kind === "needs-facts") {
        for (const request of outcome.requests) facts.set(factKey(request), this.#answer(request));
        continue;
      }
      for (const { type, ...data } of outcome.events) scene.record(type, data as never);
      for (const { name, write } of outcome.writes) {
        if (write.kind === "comment") this.said.push(write.body);
        scene.record("write.done", { name, receipt: {} });
      }
      this.gate = outcome.verdicts[0]!.checks.at(-1)!;
      return;
    }
  }

  #answer(request: FactRequest): unknown {
    this.asked.add(request.kind);
    if (request.kind === "pushes") return this.#pushes;
    return request.kind === "dismissals" ? this.dismissals : this.scene.answer(request);
  }

  #tick(): number {
    return (this.scene.now += 10_000);
  }

  #changeThread(change: (thread: Thread) => Partial<Thread>) {
    const [first, ...rest] = this.scene.pull.threads;
    this.scene.setPull({ threads: [{ ...first!, ...change(first!) }, ...rest] });
    this.look();
  }

  #change(id: string, change: (comment: Comment) => object | null) {
    const apply = <Item extends Comment>(items: readonly Item[]) =>
      items.flatMap((item) => {
        const fields = item.id === id ? change(item) : {};
        return fields ? [{ ...item, ...fields }] : [];
      });
    const { comments, reviews, threads } = this.scene.pull;
    this.scene.setPull({
      comments: apply(comments),
      reviews: apply(reviews),
      threads: threads.map((one) => ({ ...one, comments: apply(one.comments) })),
    });
    this.look();
  }
}

const WRITERS = ["maintainer", "developer", "colleague"];
