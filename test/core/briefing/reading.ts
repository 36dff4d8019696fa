/** Briefs an agent on a pull request that is made by hand, with all that it links to as plain data. */

import { observeFindings } from "../../../src/core/findings/observe.ts";
import type { Lesson } from "../../../src/core/ledger/events.ts";
import { factKey, type FactRequest, type Image, type LinkedIssue } from "../../../src/core/model/facts.ts";
import type { Pull } from "../../../src/core/model/snapshot.ts";
import { briefFor } from "../../../src/core/runs/brief.ts";
import { MissingFacts } from "../../../src/core/turn/facts.ts";
import { Turn } from "../../../src/core/turn/turn.ts";
import { PULL, situationOf } from "../gate/situation.ts";

export const REPOSITORY = "https://github.test/acme/app";
export const WRITER = { login: "colleague", isBot: false };
export const STRANGER = { login: "visitor", isBot: false };
export const RANGE = { start: 2, end: 4, side: "new", isOutdated: false, code: "+b\n+c\n+d" };

export interface Given {
  pull?: Partial<Pull>;
  issues?: LinkedIssue[];
  /** By address. Any other attachment is a small PNG. */
  images?: Record<string, Image>;
  lessons?: Lesson[];
  paths?: string[];
  seenAt?: number;
}

export function issue(number: number, fields: Partial<LinkedIssue> = {}): LinkedIssue {
  const text = { title: `Issue ${number}`, body: "It breaks.", comments: [], hasOlderComments: false };
  const history = { author: STRANGER, createdAt: 1, edit: null, renamed: null };
  return {
    number,
    url: `${REPOSITORY}/issues/${number}`,
    isPull: false,
    state: "open",
    ...text,
    ...history,
    ...fields,
  };
}

/** Runs rules on the pull request, which was opened at the time 10. Everyone but `visitor` is a writer. */
export function onPull<Result>(given: Given, rules: (turn: Turn, pull: Pull) => Result) {
  const pull = { ...PULL, ...given.pull };
  const situation = situationOf(pull);
  const snapshot = {
    ...situation.snapshot,
    repository: { ...situation.snapshot.repository, url: REPOSITORY },
  };
  const issues = [issue(1, { author: pull.author, createdAt: 10 }), ...(given.issues ?? [])];
  const answer = ({ kind, query }: FactRequest) => {
    if (kind === "writer") return query.login !== STRANGER.login;
    if (kind === "issue") return issues.find(({ number }) => number === query.number) ?? null;
    if (kind === "ranges") return new Map(query.threads.map((id) => [id, RANGE]));
    if (kind === "image") return given.images?.[query.address] ?? { type: "png", bytes: new Uint8Array(9) };
    if (kind === "tree") return { entries: new Map(), isTruncated: false };
    return kind === "lessons" ? (given.lessons ?? []) : [];
  };

  const facts = new Map<string, unknown>();
  const asked: FactRequest[] = [];
  for (;;) {
    try {
      const turn = new Turn({ ...situation, snapshot, facts });
      const seen = turn.snapshot.pulls[0]!;
      observeFindings(turn, seen, { isOwn: false });
      return { result: rules(turn, seen), asked };
    } catch (error) {
      if (!(error instanceof MissingFacts)) throw error;
      asked.push(...error.requests);
      for (const request of error.requests) facts.set(factKey(request), answer(request));
    }
  }
}

export function briefed(given: Given) {
  const { result, asked } = onPull(given, (turn, pull) =>
    briefFor(turn, pull, pull.comments, given.paths ?? [], { seenAt: given.seenAt }),
  );
  const omitted = result.notPassedOn.map(({ what, why }) => `${what}: ${why}`);
  return { ...result, omitted, asked: asked.map(({ kind }) => kind) };
}
