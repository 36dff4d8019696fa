import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { handleCommands, OBEYED, pendingCommands } from "../../../src/core/commands/obey/handle.ts";
import { parseCommands } from "../../../src/core/commands/parse/parse.ts";
import { observeFindings } from "../../../src/core/findings/observe.ts";
import { read } from "../../../src/core/findings/readings.ts";
import type { Entry } from "../../../src/core/ledger/events.ts";
import { writeName } from "../../../src/core/ledger/names.ts";
import { questions } from "../../../src/core/messages/questions.ts";
import { emailCut, NOT_AN_ANSWER, UNCLEAR_EMAIL } from "../../../src/core/messages/replies.ts";
import { factKey } from "../../../src/core/model/facts.ts";
import type { Comment } from "../../../src/core/model/snapshot.ts";
import { DAY } from "../../../src/core/model/time.ts";
import { hiddenTextIn } from "../../../src/core/runs/brief.ts";
import { awaitAnswer } from "../../../src/core/task/plan/questions.ts";
import { Turn } from "../../../src/core/turn/turn.ts";
import { packPrints, printsOf } from "../../../src/core/words/prints.ts";
import { comment, judge, PULL, situationOf, thread } from "../gate/situation.ts";
import { shown } from "../messages/catalogue.ts";
import * as the from "../messages/fixtures.ts";
import { TOPICS } from "../messages/topics.ts";
import { FOOTER, FORMATS, HEADERS, wrapped } from "./mail.ts";

const SELF = "slicewise[bot]";
const BOT = "claude[bot]";
const SHEET =
  "This is verified and reviewed. To let it merge into `main`:\n\n```\n/uat accept\n```\n\nOr comment `/uat fix` and what to change now.";
const REVIEW = "**BLOCKER B1:** Adding up changes the first recipe's quantities";
const OBJECTION = "**BLOCKER** Nothing proves the change to scale";

function heardIn(own: Comment) {
  return {
    commands: parseCommands(own.body, own).map((line) => (line.kind === "command" ? line.command : line)),
    findings: read(new Turn(situationOf(PULL)), own).findings.map(({ title }) => title),
    isUnclear: own.original?.isUnclear ?? false,
  };
}

/** The last comment as the rules read it, after these posts of ours and the other comments. */
function readLast(posts: readonly string[], ...comments: Comment[]) {
  const all = [...posts.map((post) => comment(1, post, SELF)), ...comments];
  return new Turn(situationOf({ ...PULL, comments: all })).snapshot.pulls[0]!.comments.at(-1)!;
}

const email = (body: string, id = 9) => ({ ...comment(id, body), isByEmail: true });

function hear(posts: readonly string[], body: string, isByEmail = false) {
  return heardIn(readLast(posts, { ...comment(9, body), isByEmail }));
}

const NOTHING = { commands: [], findings: [], isUnclear: false };
const ACCEPTED = { ...NOTHING, commands: [{ name: "uat-accept" }] };

function turnOn(comments: Comment[], ledger: Entry[] = [], isWriter = true) {
  const facts = new Map(
    [true, false].map((fresh) => [
      factKey({ kind: "writer", query: { login: "colleague", fresh } }),
      isWriter,
    ]),
  );
  return new Turn({ ...situationOf({ ...PULL, comments }), ledger, facts });
}

describe("any message that comes back", () => {
  // A sample of a word or two is a part of some message, and never a whole one.
  const messages = Object.values(TOPICS)
    .flat()
    .flatMap(({ samples }) => [...samples.values()].flat().map(shown))
    .filter((message) => printsOf(message).length > 0);
  const way = fc.record({
    width: fc.option(fc.integer({ min: 24, max: 100 }), { freq: 2 }),
    header: fc.oneof(fc.constantFrom("", ...HEADERS), fc.stringMatching(/^[α-ωа-я][α-ωа-я ,]{3,30}:?$/)),
    mark: fc.constantFrom("", "", "> "),
    footer: fc.constantFrom("", FOOTER),
    lineEnd: fc.constantFrom("\n", "\r\n"),
    isByEmail: fc.boolean(),
    above: fc.constantFrom("", "Please hold this until Monday"),
    command: fc.constantFrom("/uat accept", "/sw retry", "/sw waive B1 agreed", "/uat fix sort the list"),
  });

  function holds(message: string, formats: readonly string[], seed: number, numRuns: number) {
    const property = fc.property(
      fc.constantFrom(...formats),
      way,
      (format, { width, header, mark, footer, lineEnd, isByEmail, above, command }) => {
        const text = `${FORMATS[format]!(message)}\n\n${footer}`;
        const echo = (width ? wrapped(text, width) : text).replace(/^/gm, mark);
        const under = (own: string) => `${own}\n\n${header}\n\n${echo}`.replaceAll("\n", lineEnd);
        const name = (hear([], command).commands[0] as { name: string }).name;
        expect(hear([message], under(above), isByEmail)).toEqual(NOTHING);
        expect(hear([message], under(`BLOCKER: mine\n\n${command}`), isByEmail)).toEqual({
          ...NOTHING,
          commands: [expect.objectContaining({ name })],
          findings: ["mine"],
        });
        expect(heardIn(readLast([message], comment(9, under(above), BOT))).findings).toEqual([]);
      },
    );
    fc.assert(property, { seed, numRuns: Number(process.env.ECHO_RUNS ?? numRuns) });
  }

  test("fires no command and raises no finding, and a command or a finding above it counts", () => {
    expect(messages.length).toBeGreaterThan(200);
    messages.forEach((message, seed) => holds(message, Object.keys(FORMATS), seed, 1));
  });

  test("does so in every format in which it would steer, if it were not known", () => {
    const harmful = messages.flatMap((message) =>
      Object.entries(FORMATS).flatMap(([format, write]) => {
        const { commands, findings } = hear([], write(message));
        return commands.length + findings.length > 0 ? [{ message, format, findings }] : [];
      }),
    );
    expect(harmful.length).toBeGreaterThan(100);
    expect(harmful.filter(({ findings }) => findings.length > 0).length).toBeGreaterThan(10);
    harmful.forEach(({ message, format }, seed) => holds(message, [format], seed, 2));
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
    const theirs = comment(
      5,
      "/uat accept\n\n**BLOCKER:** the quantities of the first recipe change when two are added",
      "visitor",
    );
    const quoted = `${header}\n\n${wrapped(FORMATS.text!(theirs.body), 60)}\n${FOOTER}`;
    const above = (own: string) => readLast([], theirs, email(`${own}\n${quoted}`));
    expect(heardIn(above("Thanks\n"))).toEqual(NOTHING);
    expect(heardIn(above("/uat fix keep List<String>\nand sort it"))).toEqual({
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

  const LIKE_A_HEADER = "The deploy on 2026-01-05 at 09:14 failed:";
  const NOTIFICATION = `${HEADERS[0]}\n${`Ready?\n${FOOTER}`.replace(/^/gm, "> ")}`;

  function repliesTo(...comments: Comment[]) {
    const turn = turnOn(comments);
    for (const source of pendingCommands(turn, [], turn.snapshot.pulls))
      handleCommands(turn, source, () => OBEYED);
    return turn.state.outbox.flatMap(({ write }) => (write.kind === "comment" ? write.body : [])).join();
  }

  const CUTS = [
    ["a log", `${LIKE_A_HEADER}\nno such table`],
    ["a log, above the quoted message", `${LIKE_A_HEADER}\nno such table\n\n${NOTIFICATION}`],
    ["an address", "Mail to <***@***.***> bounces"],
    ["a quote of its own", "Remove this:\n> Ready?"],
    ["more under the quoted message", `${NOTIFICATION}\n\nAnd sort it`],
  ];

  test.each(CUTS)("a writer hears where a text with %s was cut", (_, rest) => {
    expect(repliesTo(email(`/uat fix mend\nthis\n\n${rest}`))).toContain(emailCut(2));
    const turn = turnOn([email(`Mend this\n\n${rest}`)]);
    expect(hiddenTextIn(turn, null, turn.snapshot.pulls[0]!.comments)).toMatchObject([{ kinds: ["email"] }]);
  });

  test.each([
    "/uat fix mend this",
    `/uat fix mend this\n\n${NOTIFICATION}\n\n-- \nmaintainer`,
    `/uat fix mend this\n\n${HEADERS[5]}\n\n${SHEET}\n\n${FOOTER}`,
    `/uat accept\n\n${LIKE_A_HEADER}\nno such table`,
  ])("%j loses nothing of a command, and gets no reply", (body) => {
    expect(repliesTo(comment(1, SHEET, SELF), email(body))).toBe("");
  });

  test.each([
    ["under a sentence like a header", `Hello\n\n${LIKE_A_HEADER}\n\nBLOCKER: no`],
    ["under a log", `Hello\n\n${LIKE_A_HEADER}\na\n\nb\n\nc\n\nBLOCKER: no\n\n${NOTIFICATION}`],
    ["in a paragraph like a header", `Hello\n\n${LIKE_A_HEADER}\nThis loses all of the data (blocker)`],
    ["under an attribution", "Hello\n\nOn Monday, the customer wrote:\nIt is gone.\n\nBLOCKER: no"],
    ["in a line like GitHub's footer", "BLOCKER: the Message ID: field is lost"],
    ["under the quoted message", `${NOTIFICATION}\n\nBLOCKER: no`],
    ["under an echo", `${HEADERS[2]}\n\n${OBJECTION}\n\nBLOCKER: no`],
    ["inside somebody else's message", `See below\n\n${HEADERS[2]}\n\nReady?\nBLOCKER: no\n\n${FOOTER}`],
    [
      "that was said before",
      `Again\n\n${LIKE_A_HEADER}\n\nBLOCKER: old\n\n${HEADERS[2]}\n\nReady?\n\n${FOOTER}`,
    ],
  ])("a BLOCKER %s holds the merge, and its writer hears", (_, body) => {
    const comments = [
      comment(1, OBJECTION, SELF),
      comment(2, "Ready?\n\nBLOCKER: old", "other[bot]"),
      email(body),
    ];
    expect(repliesTo(...comments)).toContain(UNCLEAR_EMAIL);
    const { gate, BLOCKER } = judge()({ comments });
    expect([gate?.state, BLOCKER?.title]).toEqual(["failure", "1 open: B1"]);
    expect(gate?.summary).toContain("An e-mail from colleague");
  });

  test("an unclear BLOCKER outlasts its e-mail, and holds until it is waived", () => {
    const unclear = email(`${NOTIFICATION}\n\nBLOCKER: no`);
    const decide = judge();
    decide({ comments: [unclear] });
    expect(decide({ comments: [] }).gate?.state).toBe("failure");
    expect(decide({ comments: [unclear, comment(DAY, "/sw waive B1 quoted")] }).gate?.state).toBe("success");
  });

  test("an unclear BLOCKER adds nothing if it is a stranger's, or was raised before", () => {
    const body = `Hello\n\n${LIKE_A_HEADER}\n\nBLOCKER: no`;
    const turn = turnOn([email(body)], [], false);
    observeFindings(turn, turn.snapshot.pulls[0]!, { isOwn: false });
    expect(turn.state.findings.size).toBe(0);
    const decide = judge();
    decide({ comments: [comment(9, body)] });
    expect(decide({ comments: [email(body)] }).gate?.title ?? "").toBe("Held by 1 BLOCKER (B1)");
  });

  test("a BLOCKER from before the upgrade still holds the merge if the release would have read it", () => {
    const { situation } = turnOn([email(`Hello\n\n${LIKE_A_HEADER}\n\nBLOCKER: no`)]);
    const turn = new Turn({ ...situation, answersSince: DAY });
    observeFindings(turn, turn.snapshot.pulls[0]!, { isOwn: false });
    expect([...turn.state.findings.keys()]).toEqual(["B1"]);
  });

  test("an unclear one gets no late reply once Slicewise has moved on", () => {
    const unclear = email(`${NOTIFICATION}\n\n/uat accept`);
    expect(repliesTo(unclear, comment(60_000, SHEET, SELF))).toContain(UNCLEAR_EMAIL);
    expect(repliesTo(unclear, comment(DAY, SHEET, SELF))).toBe("");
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

describe("a review bot", () => {
  const TITLE = "Adding up changes the first recipe's quantities";
  const CODE = "const total = Object.assign(first.quantities, second.quantities);";
  const ours = `${OBJECTION}\n\n${TITLE}\n\nThe sum is written into its argument.\n\n\`\`\`ts\n${CODE}\n\`\`\``;
  const found = (body: string, login = BOT, fields: Partial<Comment> = {}) =>
    heardIn(readLast([ours], { ...comment(9, body, login), ...fields })).findings;

  test("raises its own finding under our review, and not ours", () => {
    expect(found(`Slicewise says\n\n${ours}\n\nIMPORTANT: no index`)).toEqual(["no index"]);
  });

  test("does not raise ours by editing it into an older comment", () => {
    expect(found(ours, BOT, { createdAt: 0, edit: { at: 9, by: { login: BOT, isBot: true } } })).toEqual([]);
  });

  test.each([
    [BOT, `BLOCKER: ${TITLE}\n\n${CODE}`],
    [BOT, `🔴 ${TITLE}\n\nThe sum is written into its argument.`],
    ["coderabbitai[bot]", `_⚠️ Potential issue_ | _🔴 Critical_\n\n**${TITLE}**\n\n\`\`\`ts\n${CODE}\n\`\`\``],
  ])("%s still raises %j, which shares our words", (login, body) => {
    expect(found(body, login, { kind: "inline" })).toEqual([TITLE]);
  });
});

describe("what was posted", () => {
  const pasted = FORMATS.text!(SHEET);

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

  test("does not silence the bot whom it repeats", () => {
    const first = turnOn([comment(5, OBJECTION, BOT)]);
    first.say(writeName.report, 1, OBJECTION);
    expect(lastHeard(turnOn([comment(5, OBJECTION, BOT)], ledgerAfter(first))).findings).toHaveLength(1);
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
