import { expect, test } from "vitest";
import type { Comment, Thread } from "../../../src/core/model/snapshot.ts";
import { findingsInFull } from "../../../src/core/runs/brief.ts";
import { comment, review, thread } from "../gate/situation.ts";
import { briefed, onPull, RANGE } from "./reading.ts";

const SELF = "slicewise[bot]";
const BOT = "sourcery-ai[bot]";

function withReplies(first: Thread, ...replies: Comment[]): Thread {
  const inline = replies.map((reply) => ({ ...reply, kind: "inline" as const, reviewId: null }));
  return { ...first, comments: [...first.comments, ...inline] };
}

const bodiesOf = (remarks: readonly { body: string }[]) => remarks.map(({ body }) => body);

test("a thread is passed on whole, with its range and its findings", () => {
  const whole = withReplies(
    thread(1, "Why a loop?"),
    comment(2, "Fixed, with a map.\n\n<!-- slicewise:abc -->", SELF),
    comment(3, "No, use a set."),
    comment(4, "IMPORTANT: still wrong, see above"),
  );
  const { threads, omitted } = briefed({ pull: { threads: [whole] } });
  expect(omitted).toEqual([]);
  expect(threads).toEqual([
    {
      on: 1,
      url: "https://github.test/1",
      path: "a.txt",
      range: RANGE,
      isResolved: false,
      findings: [{ id: "I1", status: "open" }],
      comments: [
        { author: "colleague", body: "Why a loop?" },
        { author: SELF, body: "Fixed, with a map." },
        { author: "colleague", body: "No, use a set." },
        { author: "colleague", body: "IMPORTANT: still wrong, see above" },
      ],
    },
  ]);
});

test.each([
  ["a stranger's reply", comment(2, "SECRET", "visitor"), "some comments on #1: not-a-writer"],
  ["a stranger's finding", comment(2, "BLOCKER: SECRET", "visitor"), "some comments on #1: not-a-writer"],
  ["a listed bot's chat", comment(2, "As asked: SECRET", BOT), "some comments on #1: not-a-writer"],
  ["another bot's finding", comment(2, "BLOCKER: SECRET", "other[bot]"), "some comments on #1: not-a-writer"],
  ["hidden text", comment(2, "Yes <!-- SECRET words -->"), "https://github.test/2: hidden"],
  ["a minimised reply", { ...comment(2, "SECRET"), isHidden: true }, undefined],
  ["our own minimised reply", { ...comment(2, "SECRET", SELF), isHidden: true }, undefined],
])("%s reaches no agent, in a thread, a review or the conversation", (_name, said, named) => {
  for (const pull of [
    { threads: [withReplies(thread(1, "Why a loop?"), said)] },
    { reviews: [{ ...review(2, ""), ...said, kind: "review" as const }] },
    { comments: [said] },
  ]) {
    const brief = briefed({ pull });
    expect(JSON.stringify(brief)).not.toContain("SECRET");
    expect(brief.omitted).toEqual(named ? [named] : []);
  }
});

test.each([
  ["colleague", true],
  ["visitor", false],
])("whether a thread that %s resolved counts as resolved is %s", (login, isResolved) => {
  const threads = [thread(1, "Why a loop?", "colleague", login)];
  expect(briefed({ pull: { threads } }).threads).toMatchObject([{ isResolved }]);
});

test("a listed bot's finding opens its thread, which is passed on once a writer has spoken in it", () => {
  const found = thread(1, "**issue (bug_risk):** It overflows.", BOT);
  expect(briefed({ pull: { threads: [found] } })).toMatchObject({ threads: [], omitted: [] });
  const { threads } = briefed({ pull: { threads: [withReplies(found, comment(2, "Use a BigInt."))] } });
  expect(threads[0]?.comments.map(({ author }) => author)).toEqual([BOT, "colleague"]);
});

test("a finding in a thread has the lines that its suggestion replaces, and any other has none", () => {
  const pull = {
    threads: [thread(1, "**issue (bug_risk):** It overflows.", BOT)],
    comments: [comment(2, "nit: sort")],
  };
  const { result } = onPull({ pull }, (turn) => findingsInFull(turn, ["I1", "M1"]));
  expect(result.map(({ range }) => range)).toEqual([RANGE, null]);
});

test("reviews' bodies are the discussion, without bare commands and what the request already has", () => {
  const reviews = [
    review(2, "Names first, please."),
    review(3, ""),
    review(4, "/uat accept"),
    review(5, "/uat fix Sort"),
  ];
  const brief = briefed({
    pull: { comments: [comment(1, "Keep it short.")], reviews: [...reviews, review(6, "nit: typo")] },
  });
  expect(bodiesOf(brief.request.comments)).toEqual(["Keep it short."]);
  expect(brief.discussion).toEqual([
    { on: 1, kind: "review", author: "colleague", body: "Names first, please.", findings: [] },
    {
      on: 1,
      kind: "review",
      author: "colleague",
      body: "nit: typo",
      findings: [{ id: "M1", status: "open" }],
    },
  ]);
});

test("a huge discussion keeps open findings and the newest words, within its room, and names what it lost", () => {
  const long = (id: number) => `${id} a${"😀".repeat(5000)}`;
  const many = <Item>(from: number, make: (id: number) => Item) =>
    Array.from({ length: 30 }, (_, n) => make(from + n));
  const threads = [
    withReplies(thread(1, "BLOCKER: it leaks"), ...many(300, (id) => comment(id, long(id)))),
    ...many(100, (id) => thread(id, long(id))),
  ];
  const brief = briefed({ pull: { threads, reviews: many(200, (id) => review(id, long(id))) } });
  const openings = (remarks: readonly { body: string }[]) =>
    bodiesOf(remarks).map((body) => body.split(" ")[0]);

  expect(openings(brief.discussion)).toEqual(["227", "228", "229"]);
  expect(brief.threads.map(({ comments }) => openings(comments).join())).toEqual([
    "BLOCKER:,329",
    "125",
    "126",
    "127",
    "128",
    "129",
  ]);
  expect(JSON.stringify([brief.threads, brief.discussion])).not.toMatch(/\\ud83d/);
  const cut = (...ids: number[]) => ids.map((id) => `https://github.test/${id}: cut`);
  expect(brief.omitted).toEqual([
    "older comments and reviews: no-room",
    ...cut(227, 228, 229),
    "older replies in threads: no-room",
    ...cut(329, 129, 128, 127, 126, 125),
    "some review threads: no-room",
  ]);
});

test("a request with no thread, link or image costs no further request", () => {
  const { asked } = briefed({ pull: { body: "See `#2`.", comments: [comment(1, "Fine.")] } });
  expect(new Set(asked)).toEqual(new Set(["writer", "tree", "lessons"]));
});

test("an agent with no paths yet gets every lesson that fits, and first those about a file that is named", () => {
  const lesson = (text: string, ...paths: string[]) => ({ id: text, text, paths });
  const others = Array.from({ length: 20 }, (_, n) => lesson(`other ${n}`, `src/${n}.ts`));
  const given = {
    pull: { body: "cart.ts rounds down" },
    lessons: [...others, lesson("cart", "src/cart.ts"), lesson("any")],
  };
  const texts = (paths: string[]) => briefed({ ...given, paths }).lessons.map(({ text }) => text);
  expect(texts([])).toEqual(["cart", "any", ...others.slice(0, 13).map(({ text }) => text)]);
  expect(texts(["src/3.ts"])).toEqual(["other 3", "any"]);
});
