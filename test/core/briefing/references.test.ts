import { describe, expect, test } from "vitest";
import { omittedFrom } from "../../../src/core/briefing/notice.ts";
import { MAX_IMAGE_BYTES } from "../../../src/core/model/attachments.ts";
import { comment, thread } from "../gate/situation.ts";
import { briefed, type Given, issue, REPOSITORY, STRANGER, WRITER } from "./reading.ts";

const numbersIn = (given: Given) => briefed(given).linkedIssues.map(({ number }) => number);

describe("a writer's link", () => {
  test.each([
    "As in #2.",
    "(GH-2)",
    "Acme/App#2",
    `${REPOSITORY}/issues/2.`,
    `${REPOSITORY}/pull/2/files`,
    `[that](${REPOSITORY}/issues/2#issuecomment-9)`,
    `<a href="${REPOSITORY}/issues/2">that</a>`,
    "[that](/acme/app/issues/2)",
    "| a |\n|-|\n| #2 |",
    "#2, #2 and #1",
  ])("%j brings in #2", (body) => {
    expect(numbersIn({ pull: { body }, issues: [issue(2)] })).toEqual([2]);
  });

  test.each([
    "`#2`",
    "```\n#2\n```",
    "<!-- #2 -->",
    "a <svg>#2</svg>",
    '[a](b.md "#2")',
    "[#2](https://elsewhere.test)",
    "page#2 and #2b",
    "https://elsewhere.test/acme/app/issues/2",
    "https://elsewhere.test/#2",
    `${REPOSITORY}/issues/2222222222222`,
  ])("%j does not, and nothing is looked up", (body) => {
    expect(briefed({ pull: { body }, issues: [issue(2)] }).asked).not.toContain("issue");
  });
});

const byStranger = { author: STRANGER, body: "See #2" };
const linkedAt = (time: number) => ({ comments: [comment(time, "See #2")] });
const edited = (at: number, by = STRANGER) => issue(2, { edit: { at, by } });

test.each<[string, Given, string | null]>([
  ["a stranger links a writer's issue", { pull: byStranger, issues: [issue(2, { author: WRITER })] }, null],
  ["a stranger links a stranger's", { pull: byStranger, issues: [issue(2)], seenAt: 99 }, "not-vouched"],
  ["a writer links it too", { pull: { ...byStranger, ...linkedAt(20) }, issues: [issue(2)] }, null],
  ["a writer links it in a thread", { pull: { threads: [thread(20, "See #2")] }, issues: [issue(2)] }, null],
  [
    "a writer only quotes the link",
    { pull: { comments: [comment(20, "> See #2\n\nNo.")] }, issues: [issue(2)] },
    "not-vouched",
  ],
  ["it was edited before the link", { pull: linkedAt(20), issues: [edited(19)] }, null],
  ["it was edited in the link's second", { pull: linkedAt(20), issues: [edited(20)] }, "changed"],
  [
    "it was edited after a writer's description",
    { pull: { body: "See #2" }, issues: [edited(11)] },
    "changed",
  ],
  ["it was edited before the label", { pull: linkedAt(20), issues: [edited(25)], seenAt: 30 }, null],
  ["a writer edited it", { pull: linkedAt(20), issues: [edited(25, WRITER)] }, null],
  [
    "it was linked again",
    { pull: { comments: [comment(20, "#2"), comment(30, "#2")] }, issues: [edited(25)] },
    null,
  ],
  [
    "it was renamed",
    { pull: linkedAt(20), issues: [issue(2, { renamed: { at: 25, by: STRANGER } })] },
    "changed",
  ],
  [
    "it was opened under that number later",
    { pull: linkedAt(20), issues: [issue(2, { createdAt: 25 })] },
    "changed",
  ],
  ["it does not exist", { pull: linkedAt(20) }, "missing"],
])("a linked issue, where %s", (_name, given, why) => {
  const { linkedIssues, omitted } = briefed(given);
  expect([linkedIssues.length, omitted]).toEqual(why ? [0, [`#2: ${why}`]] : [1, []]);
});

test("a link in a stranger's comment, or in a linked issue, is not followed", () => {
  const issues = [issue(2, { body: "See #3" }), issue(3, { author: WRITER })];
  expect(numbersIn({ pull: { body: "#2", comments: [comment(20, "#3", "visitor")] }, issues })).toEqual([2]);
});

test("of a linked issue, agents get what GitHub draws and writers' own words", () => {
  const mail = {
    ...comment(4, "Agreed.\n\nOn Mon, 5 Jan 2026 at 09:14, visitor wrote:\n> SECRET"),
    isByEmail: true,
  };
  const comments = [comment(2, "SECRET", "visitor"), { ...comment(3, "SECRET"), isHidden: true }, mail];
  const linked = issue(2, { body: "It breaks. <!-- SECRET words -->", comments, hasOlderComments: true });
  const { linkedIssues, omitted } = briefed({ pull: { body: "#2" }, issues: [linked] });
  expect(linkedIssues).toEqual([
    {
      number: 2,
      kind: "issue",
      state: "open",
      title: "Issue 2",
      body: "It breaks.",
      comments: [{ author: "colleague", body: "Agreed." }],
    },
  ]);
  expect(omitted).toEqual([
    "some comments on #2: not-a-writer",
    "older comments on #2: no-room",
    `${linked.url}: hidden`,
  ]);
});

test("a long list of links crowds out no comment's, and the rest are named", () => {
  const pull = { body: "#2 #3 #4 #5 #6 other/app#7", comments: [comment(20, "#8")] };
  const given = { pull, issues: [2, 3, 4, 5, 6, 7, 8].map((number) => issue(number)) };
  expect(numbersIn(given)).toEqual([2, 8, 3, 4, 5]);
  expect(briefed(given).omitted).toEqual(["other/app#7: other-repository", "#6: no-room"]);
});

describe("images", () => {
  const attached = (n: number) =>
    `https://github.test/user-attachments/assets/0000000${n}-1111-2222-3333-444444444444`;
  const [A, B] = [attached(1), attached(2)];
  const OLDER = "https://user-images.githubusercontent.com/1/2-00000001-1111-2222-3333-444444444444.png";
  const ELSEWHERE = A.replace("github.test", "github.test.elsewhere.test");
  const LOG = "https://github.test/user-attachments/files/7/log.txt";

  test.each<[string, string[], string[]]>([
    [`![a](${A}) <img width="300" src='${B}' /> ![a](${A})`, [A, B], []],
    [`<p><img src="${A}"></p>`, [A], []],
    [`[![a][b]](${A})\n\n[b]: ${A}`, [A], []],
    [`![a](${OLDER})`, [OLDER], []],
    [`\`![a](${A})\` <!-- ![a](${B}) -->`, [], ["https://github.test/1: hidden"]],
    [`![a](${ELSEWHERE})`, [], [`${ELSEWHERE}: not-attached`]],
    [`${A}\n\n[log](${LOG})`, [], [`${A}: not-an-image`, `${LOG}: not-an-image`]],
  ])("in %j", (body, addresses, omitted) => {
    const brief = briefed({ pull: { body } });
    expect([brief.images.map(({ address }) => address), brief.omitted]).toEqual([addresses, omitted]);
  });

  test("come from writers' comments and linked issues, and never from a stranger's comment", () => {
    const comments = [comment(20, `![](${A}) #2`), comment(21, `![](${attached(3)})`, "visitor")];
    expect(briefed({ pull: { comments }, issues: [issue(2, { body: `![](${B})` })] }).images).toEqual([
      { file: "image-1.png", address: A, post: { kind: "comment", on: 1, id: "20" } },
      { file: "image-2.png", address: B, post: { kind: "description", on: 2 } },
    ]);
  });

  test("stop at six, and at their weight together", () => {
    const heavy = { type: "gif" as const, bytes: new Uint8Array(MAX_IMAGE_BYTES * 0.6) };
    const images = { [A]: heavy, [B]: heavy, [attached(3)]: { problem: "unavailable" as const } };
    const body = [1, 2, 3, 4, 5, 6, 7].map((n) => `![](${attached(n)})`).join(" ");
    const brief = briefed({ pull: { body }, images });
    expect(brief.images.map(({ file }) => file)).toEqual([
      "image-1.gif",
      "image-2.png",
      "image-3.png",
      "image-4.png",
    ]);
    expect(brief.omitted).toEqual([
      `${attached(7)}: no-room`,
      `${B}: no-room`,
      `${attached(3)}: unavailable`,
    ]);
  });
});

describe("what writers are told", () => {
  const ticket = (briefing: object, fields: object = {}): any => ({
    briefing: { issues: [], images: [], omitted: [], ...briefing },
    ...fields,
  });
  const refused = ticket({ omitted: [{ what: "#2", why: "not-vouched" }] });
  const dropped = ticket({ images: ["a"] }, { droppedImages: true });

  test.each([
    ["stays through a ticket that had no need of it", [refused, ticket({})], ["not-vouched"]],
    ["ends once the issue is passed on", [refused, ticket({ issues: [2] })], []],
    ["stays while a run may yet drop the image", [dropped, ticket({ images: ["a"] })], ["old-action"]],
    [
      "ends once a run has had it",
      [dropped, ticket({ images: ["a"] }, { settled: { outcome: "done" } })],
      [],
    ],
  ])("%s", (_name, tickets, reasons) => {
    expect(omittedFrom(tickets).map(({ why }) => why)).toEqual(reasons);
  });
});
