import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseCommands } from "../../../src/core/commands/parse/parse.ts";
import { read } from "../../../src/core/findings/parsed-comments.ts";
import type { Entry } from "../../../src/core/ledger/events.ts";
import { writeName } from "../../../src/core/ledger/names.ts";
import { questions } from "../../../src/core/messages/questions.ts";
import { NOT_AN_ANSWER } from "../../../src/core/messages/replies.ts";
import { factKey } from "../../../src/core/model/facts.ts";
import type { Comment } from "../../../src/core/model/snapshot.ts";
import { awaitAnswer } from "../../../src/core/task/plan/questions.ts";
import { Turn } from "../../../src/core/turn/turn.ts";
import { withOwnWords } from "../../../src/core/words/own-words.ts";
import { packPrints, printsOf } from "../../../src/core/words/prints.ts";
import { comment, judge, PULL, situationOf, thread } from "../gate/situation.ts";
import { shown } from "../messages/catalogue.ts";
import * as the from "../messages/fixtures.ts";
import { TOPICS } from "../messages/topics.ts";
import { FOOTER, FORMATS, HEADERS, wrapped } from "./mail.ts";

const SELF = "slicewise[bot]";
const SHEET =
  "This is verified and reviewed. To let it merge into `main`:\n\n```\n/uat accept\n```\n\nOr comment `/uat fix` and what to change now.";
const REVIEW = "**BLOCKER B1:** Adding up changes the first recipe's quantities";
const OBJECTION = "**BLOCKER** Nothing proves the change to scale";

function heardIn(own: Comment) {
  return {
    commands: parseCommands(own.body, own).map((line) => (line.kind === "command" ? line.command : line)),
    findings: read(own).findings.map(({ title }) => title),
    isUnclear: own.original?.isUnclear ?? false,
  };
}

function hear(posts: readonly string[], body: string, isByEmail = false) {
  const prints = new Set(posts.flatMap(printsOf));
  return heardIn(withOwnWords({ ...comment(9, body), isByEmail }, (print) => prints.has(print)));
}

const NOTHING = { commands: [], findings: [], isUnclear: false };
const ACCEPTED = { ...NOTHING, commands: [{ name: "uat-accept" }] };

describe("any message that comes back", () => {
  // A sample of a word or two is a part of some message, and never a whole one.
  const messages = Object.values(TOPICS)
    .flat()
    .flatMap(({ samples }) => [...samples.values()].flat().map(shown))
    .filter((message) => printsOf(message).length > 0);
  const way = fc.record({
    format: fc.constantFrom(...Object.keys(FORMATS)),
    width: fc.option(fc.integer({ min: 24, max: 100 }), { freq: 2 }),
    header: fc.oneof(fc.constantFrom("", ...HEADERS), fc.stringMatching(/^[α-ωа-я][α-ωа-я ,]{3,30}:?$/)),
    mark: fc.constantFrom("", "", "> "),
    footer: fc.constantFrom("", FOOTER),
    lineEnd: fc.constantFrom("\n", "\r\n"),
    isByEmail: fc.boolean(),
    above: fc.constantFrom("", "Please hold this until Monday"),
    command: fc.constantFrom("/uat accept", "/sw retry", "/sw waive B1 agreed", "/uat fix sort the list"),
  });

  test("fires no command and raises no finding, and a command above it counts", () => {
    expect(messages.length).toBeGreaterThan(200);
    messages.forEach((message, seed) => {
      const holds = fc.property(
        way,
        ({ format, width, header, mark, footer, lineEnd, isByEmail, above, command }) => {
          const text = `${FORMATS[format]!(message)}\n\n${footer}`;
          const echo = (width ? wrapped(text, width) : text).replace(/^/gm, mark);
          const under = (own: string) =>
            hear([message], `${own}\n\n${header}\n\n${echo}`.replaceAll("\n", lineEnd), isByEmail);
          expect(under(above)).toEqual(NOTHING);
          expect(under(command)).toEqual({
            ...NOTHING,
            commands: [
              expect.objectContaining({ name: (hear([], command).commands[0] as { name: string }).name }),
            ],
          });
        },
      );
      fc.assert(holds, { seed, numRuns: Number(process.env.ECHO_RUNS ?? 4) });
    });
  });

  test("leaves alone each command that it offers, when that is copied by itself", () => {
    const offered = messages.flatMap((message) =>
      [...message.matchAll(/`\n?(\/(?:sw|uat|review)[^`\n]*)\n?`/g)].map(([, line]) => ({
        message,
        line: line!,
      })),
    );
    expect(offered.length).toBeGreaterThan(50);
    for (const { message, line } of offered) {
      expect(hear([message], line)).toEqual(hear([], line));
      expect(hear([message], `${line}\n\n${HEADERS[1]}\n\n${message}`, true)).toEqual(hear([], line));
    }
  });
});

test.each([
  ["a quote, and the command under it", "> To let it merge into `main`:\n\n/uat accept", ACCEPTED],
  [
    "the command, and a quote under it",
    "/uat accept\n> Or comment `/uat fix` and what to change now.",
    ACCEPTED,
  ],
  ["the command under a paste", `${FORMATS.text!(SHEET)}/uat accept`, ACCEPTED],
  ["a paste that starts at the command", "/uat accept\nOr comment /uat fix and what to change now.", NOTHING],
  ["a paste that ends at the command", "To let it merge into main:\n/uat accept", NOTHING],
  [
    "a paste under a bare label",
    `BLOCKER:\n${FORMATS["text with no blank lines"]!(SHEET)}`,
    { ...NOTHING, findings: [expect.any(String)] },
  ],
  ["a finding under a paste", `${SHEET}\nBLOCKER: not yet`, { ...NOTHING, findings: ["not yet"] }],
  [
    "a finding that introduces a paste",
    `BLOCKER: see this:\n\n${REVIEW}`,
    { ...NOTHING, findings: [expect.stringContaining("see this")] },
  ],
  [
    "a label put before our words",
    "BLOCKER: Adding up changes the first recipe's quantities",
    { ...NOTHING, findings: [expect.any(String)] },
  ],
  [
    "a section that lists our words",
    "### Blockers\n\n- This is verified and reviewed. To let it merge into main",
    { ...NOTHING, findings: [expect.any(String)] },
  ],
  [
    "a request that cites our words",
    `/uat fix this is wrong:\n${REVIEW}`,
    { ...NOTHING, commands: [{ name: "uat-fix", text: `this is wrong:\n> ${REVIEW}` }] },
  ],
])("on GitHub, %s", (_, body, heard) => {
  expect(hear([SHEET, REVIEW], body)).toEqual(heard);
});

describe("in an e-mail", () => {
  test.each(HEADERS)("somebody else's message under %j counts for nothing", (header) => {
    const quoted = `${header}\n\n/uat accept\n\nBLOCKER: theirs\n\n${FOOTER}`;
    expect(hear([], `Thanks\n\n${quoted}`, true)).toEqual(NOTHING);
    expect(hear([], `/uat fix keep List<String>\nand sort it\n${quoted}`, true)).toEqual({
      ...NOTHING,
      commands: [{ name: "uat-fix", text: "keep List<String>\nand sort it" }],
    });
  });

  test.each([
    ["a command under the quote", `${HEADERS[0]}\n> Ready?\n\n/uat accept`],
    ["a finding under the quote", `Hello\n\n${HEADERS[4]}\n> Ready?\n\nBLOCKER: no`],
    ["a command under an echo", `Hello\n\n${SHEET}\n\n/uat accept`],
    ["a command, with more said inside the quote", "/uat accept\n\n> Ready?\n\nNot before Monday\n\n> Sure?"],
    ["a quoted message with no start", `Thanks\n\n/uat accept\n\n${FOOTER}`],
    ["a command under what may be a header", "Thanks\n\n-----\nvisitor\n\n/uat accept"],
    ["a command straight under a sentence like a header", "Mail to ***@***.*** bounces:\n/sw stop"],
    [
      "a finding straight under a sentence like a header",
      `Hello\n\nThe deploy on 2026-01-05 at 09:14 failed:\nBLOCKER: no\n\n${HEADERS[0]}\n> Ready?`,
    ],
  ])("%s is unclear", (_, body) => {
    expect(hear([SHEET], body, true).isUnclear).toBe(true);
  });

  test.each([
    "/uat accept",
    "Looks right.\n\n/uat accept\n\n-- \nmaintainer\n***@***.***",
    `/uat accept\n\n${HEADERS[0]}\n> Ready?\n\nThis message is confidential.`,
  ])("%j is clear", (body) => {
    expect(hear([SHEET], body, true)).toEqual(ACCEPTED);
  });

  test("findings under a time are not the fields of a header", () => {
    const body = `I tried the build of 2026-01-05 09:14.\nBLOCKER: no data\nIMPORTANT: no index\n\n${HEADERS[0]}\n> Ready?`;
    expect(hear([], body, true)).toEqual({ ...NOTHING, findings: ["no data", "no index"] });
  });

  test("a finding may name an address and a time", () => {
    const body = `BLOCKER: mail to <***@***.***> fails since 2026-01-05 09:14\n\n${HEADERS[0]}\n> Ready?`;
    expect(hear([], body, true).findings).toHaveLength(1);
  });
});

describe("what was posted", () => {
  const pasted = FORMATS.text!(SHEET);

  function turnOn(comments: Comment[], ledger: Entry[] = []) {
    const facts = new Map([[factKey({ kind: "writer", query: { login: "colleague", fresh: true } }), true]]);
    return new Turn({ ...situationOf({ ...PULL, comments }), ledger, facts });
  }

  function ledgerAfter(turn: Turn): Entry[] {
    return turn
      .conclude({ isActive: false })
      .events.map((event, index) => ({ seq: index + 1, at: 0, event }));
  }

  const lastHeard = (turn: Turn) => heardIn(turn.snapshot.pulls[0]!.comments.at(-1)!);

  test.each<[string, (turn: Turn) => unknown]>([
    ["a comment elsewhere", (turn) => turn.say(writeName.report, 2, SHEET)],
    ["an edit", (turn) => turn.show({ kind: "edit-comment", commentId: "1", body: SHEET })],
    [
      "a review's inline comment",
      (turn) =>
        turn.write(writeName.round(1), () => ({
          kind: "review",
          pull: 1,
          commit: "head",
          body: "",
          bodyWithoutComments: "",
          comments: [{ path: "a", line: 1, body: SHEET }],
        })),
    ],
  ])("in %s is known when GitHub no longer shows it, and is noted once", (_, post) => {
    const first = turnOn([]);
    post(first);
    const ledger = ledgerAfter(first);
    const second = turnOn([comment(5, pasted)], ledger);
    expect(lastHeard(second)).toEqual(NOTHING);
    post(second);
    expect(ledgerAfter(second).map(({ event }) => event.type)).not.toContain("posts.noted");
  });

  test("is known from GitHub when the ledger is older", () => {
    expect(lastHeard(turnOn([comment(4, SHEET, SELF), comment(5, pasted)]))).toEqual(NOTHING);
  });

  test("does not silence the person whom it repeats", () => {
    const theirs = comment(5, OBJECTION);
    const first = turnOn([theirs]);
    first.say(writeName.report, 1, OBJECTION);
    const status = { ...comment(1, OBJECTION, SELF), edit: { at: 6, by: { login: SELF, isBot: true } } };
    const edited = { ...theirs, edit: { at: 9, by: theirs.author } };
    expect(lastHeard(turnOn([status, edited], ledgerAfter(first))).findings).toHaveLength(1);
  });

  test("raises no finding at the gate, and withdraws none that was raised before", () => {
    const edit = { at: 6, by: { login: "colleague", isBot: false } };
    const [ours, echo] = [comment(4, OBJECTION, SELF), () => ({ ...comment(5, OBJECTION), edit })];
    expect(judge()({ comments: [ours, echo()], threads: [thread(7, OBJECTION)] }).gate?.state).toBe(
      "success",
    );
    const decide = judge();
    expect(decide({ comments: [echo()] }).gate?.state).toBe("failure");
    expect(decide({ comments: [ours, echo()] }).gate?.state).toBe("failure");
  });

  test("has prints that never change, since ledgers store them", () => {
    expect(packPrints(printsOf(REVIEW))).toMatchInlineSnapshot(`"rIrpBqyK6Qa3WhkD+ccHDQ=="`);
  });

  describe("as questions", () => {
    const asked = questions({ labeller: "colleague", goal: the.plan.goal, questions: [the.question] });
    const quoted = asked.replace(/^/gm, "> ");

    function answerTo(body: string, fields: Partial<Comment> = {}) {
      const turn = turnOn([comment(1000, asked, SELF), { ...comment(5000, body), ...fields }]);
      turn.record("questions.asked", { questions: [the.question] });
      turn.record("write.done", {
        name: writeName.questions,
        receipt: { id: "1000", url: the.URL, createdAt: 1000 },
      });
      const task = { number: 1, issue: turn.snapshot.pulls[0], start: { by: "colleague" } };
      turn.settle(() => awaitAnswer(turn, task as never, [the.question]));
      const isRefused = JSON.stringify(turn.state.outbox).includes(NOT_AN_ANSWER);
      return isRefused ? "refused" : turn.state.interview?.answer;
    }

    test.each([
      ["a paste", FORMATS.text!(asked), false],
      ["a quote", quoted, false],
      ["a pasted e-mail", `${HEADERS[4]}\n\n${FORMATS.text!(asked)}\n${FOOTER}`, false],
      ["an empty e-mail", `${HEADERS[2]}\n\n${asked}`, true],
      ["a greeting above the quote, with the answer under it", `Hello\n\n${quoted}\n\n1b`, true],
      ["hidden text", "<!-- 1b -->", false],
    ])("is not answered by %s", (_, body, isByEmail) => {
      expect(answerTo(body, { isByEmail })).toBe("refused");
    });

    test("is answered by a person's own, visible words", () => {
      expect(answerTo(`1b\n\n${HEADERS[5]}\n\n${asked}`, { isByEmail: true })).toMatchObject({
        text: "1b",
        depth: null,
      });
      expect(answerTo(`${quoted}\n\n1b`)).toMatchObject({ text: expect.stringMatching(/1b$/), depth: null });
      expect(answerTo("1b <!-- research: deep -->")).toMatchObject({ text: "1b", depth: null });
      expect(answerTo("1b", { isHidden: true })).toBeNull();
    });
  });
});
