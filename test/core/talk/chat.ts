/** Plays a conversation through `decide`: it posts what the rules want posted, and ends each scout's run. */

import { decide } from "../../../src/core/decide.ts";
import { withMarker } from "../../../src/core/ledger/marks.ts";
import type { NamedWrite } from "../../../src/core/model/effects.ts";
import { factKey, type Run } from "../../../src/core/model/facts.ts";
import type { Comment, Issue } from "../../../src/core/model/snapshot.ts";
import { SECOND } from "../../../src/core/model/time.ts";
import type { Context } from "../../../src/core/prompts/contexts.ts";
import type { Decision, Situation } from "../../../src/core/turn/decision.ts";
import { RESULT_VERSION } from "../../../src/ticket/result.ts";
import type { AgentTicket } from "../../../src/ticket/ticket.ts";
import { comment } from "../gate/situation.ts";
import { checkOf } from "../pipeline/changes.ts";
import { type Change, Scene, SELF, TASK, TITLE } from "../pipeline/scene.ts";

export const ANSWER = { answer: "It greets by name.", places: [], isRequest: false };
export const PULL_NUMBER = 10;

/** Makes #10 a person's pull request, which is a key of its own. */
export const ordinaryPull: Change = (scene) => {
  scene.setPull({ author: { login: "developer", isBot: false } });
  scene.commit(scene.pull.headBranch, "head", { "src/greet.ts": "code" });
};

export class Chat {
  readonly scene = new Scene();
  readonly key: number;
  /** What the scout's call comes to. Null leaves its run going. */
  call: object | null = { outcome: "reported", report: ANSWER };
  /** The scouts' runs. */
  readonly tickets: AgentTicket[] = [];
  /** The App's posts, apart from the status comment. */
  readonly posts: { on: number | "thread"; body: string }[] = [];
  readonly writes: NamedWrite[] = [];
  readonly refusedKinds = new Set<string>();
  issue: Partial<Issue> = {};
  situation: Partial<Situation> = {};
  usage = { runsInFlight: 0, runsToday: 0, usdToday: 0 };
  #lastId = 500;

  constructor(...changes: Change[]) {
    this.scene.writers = { fresh: ["maintainer", "colleague"], cached: ["maintainer", "colleague"] };
    for (const change of changes) change(this.scene);
    this.key = changes.includes(ordinaryPull) ? PULL_NUMBER : TASK;
  }

  reports(fields: object): this {
    this.call = { outcome: "reported", report: { ...ANSWER, ...fields } };
    return this;
  }

  /** Adds a comment that the App has not yet seen. A thread is on `src/greet.ts`. */
  add(login: string, body: string, on: number | "thread" = this.key, fields: Partial<Comment> = {}): Comment {
    const { scene } = this;
    scene.now += SECOND;
    const made = { ...comment(++this.#lastId, body, login), createdAt: scene.now, ...fields };
    if (on === TASK) scene.taskComments.push(made);
    else if (on !== "thread") scene.setPull({ comments: [...scene.pull.comments, made] });
    else {
      const blank = {
        id: "T1",
        path: "src/greet.ts",
        line: 1,
        isResolved: false,
        resolvedBy: null,
        comments: [],
      };
      const [thread = blank] = scene.pull.threads;
      const comments = [...thread.comments, { ...made, kind: "inline" as const, reviewId: null }];
      scene.setPull({ threads: [{ ...thread, comments }] });
    }
    return made;
  }

  /** Comments, and returns what the App posts in return. */
  says(...args: Parameters<Chat["add"]>): string[] {
    this.add(...args);
    return this.settle();
  }

  /** Changes the last comment of a person's on the task or the pull request. */
  changeLast(fields: Partial<Comment>): void {
    const changed = (comments: readonly Comment[]) => {
      const last = comments.findLast(({ author }) => !author.isBot);
      return comments.map((each) => (each === last ? { ...each, ...fields } : each));
    };
    this.scene.taskComments = changed(this.scene.taskComments);
    this.scene.setPull({ comments: changed(this.scene.pull.comments) });
  }

  get context(): Context<"scout"> {
    return this.tickets.at(-1)!.calls[0]!.context as never;
  }

  get prompt(): string {
    return this.tickets.at(-1)!.calls[0]!.prompt;
  }

  wants(kind: string): boolean {
    return this.writes.some(({ write }) => write.kind === kind);
  }

  settle(): string[] {
    const before = this.posts.length;
    for (let pass = 0; pass < 30; pass++) {
      const length = this.scene.ledger.length;
      const { events, writes, projections, mergeAwaitsChecks } = this.#decide();
      for (const { type, ...data } of events) this.scene.record(type, data as never);
      for (const shown of projections) {
        if (shown.kind !== "check") continue;
        const { name, state } = shown.check;
        const others = this.scene.pull.checks.filter((check) => check.name !== name);
        this.scene.setPull({ checks: [...others, checkOf(name, state, { ...shown.check, isOwn: true })] });
      }
      for (const named of writes) this.#send(named);
      if (this.scene.ledger.length === length && !mergeAwaitsChecks)
        return this.posts.slice(before).map(({ body }) => body);
    }
    throw new Error("The App never came to rest.");
  }

  #send({ name, write }: NamedWrite): void {
    const { scene } = this;
    this.writes.push({ name, write });
    if (this.refusedKinds.has(write.kind)) {
      scene.record("write.refused", { name, status: 422, message: "Refused." });
    } else if (write.kind === "comment" || write.kind === "reply") {
      const [on, marker] = [write.kind === "reply" ? ("thread" as const) : write.issue, `m${this.#lastId}`];
      const { databaseId: id, url, createdAt } = this.add(SELF, withMarker(write.body, marker), on);
      if (!name.startsWith("status/")) this.posts.push({ on, body: write.body });
      scene.record("write.intended", { name, marker });
      scene.record("write.done", { name, receipt: { id, url, createdAt } });
    } else if (write.kind !== "merge") {
      if (
        write.kind === "dispatch" &&
        write.ticket.kind === "agent" &&
        write.ticket.calls[0]?.role === "scout"
      )
        this.tickets.push(write.ticket);
      scene.record("write.done", { name, receipt: {} });
    }
  }

  #run(id: string): Run {
    const ticket = this.tickets.find((each) => each.id === id);
    const run = { id: 1, url: "https://github.test/run", updatedAt: 0, minutes: 1, secrets: [] };
    if (!ticket || !this.call) return { ...run, status: "running", conclusion: null, jobs: [], result: null };
    const calls = [{ name: "scout", usage: { usd: 0.25 }, ...this.call }] as never;
    const result = {
      version: RESULT_VERSION,
      kind: "agent",
      ticket: id,
      head: ticket.head,
      calls,
      changes: [],
    };
    return { ...run, status: "completed", conclusion: "success", jobs: [], result: result as never };
  }

  #decide(): Decision {
    const facts = new Map<string, unknown>();
    for (;;) {
      const outcome = decide({ ...this.#situation(), facts });
      if (outcome.kind === "decided") return outcome;
      if (outcome.kind !== "needs-facts") throw new Error("The key belongs to another.");
      for (const request of outcome.requests) {
        const { kind, query } = request;
        const own = kind === "run" ? this.#run(query.ticket) : kind === "usage" ? this.usage : undefined;
        facts.set(factKey(request), own ?? this.scene.answer(request));
      }
    }
  }

  #situation(): Omit<Situation, "facts"> {
    const { ledger, config, now, pull, branches, mergeMethods, taskComments: comments } = this.scene;
    const url = "https://github.test/acme/app";
    const described = { databaseId: 1, number: TASK, url, title: TITLE, body: "", isOpen: true, edit: null };
    const issue = { ...described, labels: [], comments, timeline: [], withheld: [], ...this.issue };
    const hasPull = this.key === PULL_NUMBER || this.scene.recorded("plan.adopted").length > 0;
    const main = { defaultBranch: "main", defaultHead: branches.get("main")! };
    return {
      number: this.key,
      ledger,
      snapshot: {
        repository: { url, ...main, configFiles: [], configBlob: null, mergeMethods },
        issues: this.key === TASK ? [issue] : [],
        pulls: hasPull ? [pull] : [],
        branches: new Map([...branches].filter(([name]) => name !== "main")),
        mayChangeConfig: false,
      },
      signals: [],
      config,
      configProblems: [],
      self: SELF,
      listeningSince: 0,
      now,
      nonce: "nonce",
      ...this.situation,
    };
  }
}
