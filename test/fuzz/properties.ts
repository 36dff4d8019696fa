/** What must hold for any text. The property tests and the fuzzer both check these. */
import assert from "node:assert/strict";
import MarkdownIt from "markdown-it";
import { parseCommands } from "../../src/core/commands/parse/parse.ts";
import { KNOWN_REVIEW_BOTS } from "../../src/core/dialects/bots.ts";
import { readComment } from "../../src/core/dialects/read-comment.ts";
import { COMMENT_KINDS, type CommentKind } from "../../src/core/dialects/reading.ts";
import { code, fenced, fit, inline, plain, plainLines, prose } from "../../src/core/markdown/write/defuse.ts";
import { subjectLine } from "../../src/core/markdown/write/subject.ts";

export interface Writer {
  author: string;
  kind: CommentKind;
}

export const WRITERS: Writer[] = ["maintainer", "github-actions[bot]", ...KNOWN_REVIEW_BOTS].flatMap(
  (author) => COMMENT_KINDS.map((kind) => ({ author, kind })),
);

const LINE_END = /\r\n?|\n/;
const HALF_A_PAIR = /\p{Cs}/u;

export function readsSoundly(writer: Writer, body: string) {
  const lineCount = body.split(LINE_END).length;
  for (const { title, line, why } of readComment({ ...writer, body }).findings) {
    assert.match(title, /^\S(?:.*\S)?$/);
    assert.doesNotMatch(title, HALF_A_PAIR);
    assert.ok(title.length <= 120 && why !== "" && line >= 1 && line <= lineCount);
  }
  const slashLines = body.split(LINE_END).filter((line) => line.trim().startsWith("/"));
  assert.ok(parseCommands(body).length <= slashLines.length);
}

export function quotingSilences(writer: Writer, body: string) {
  const fence = "`".repeat(3 + (body.match(/`/g)?.length ?? 0));
  const quoted = body
    .split(LINE_END)
    .map((line) => `> ${line}`)
    .join("\n");
  // A `[!NOTE]` line makes its quote an alert, which is the writer's own text.
  const makesAlert = /^\s*\[!/.test(body);
  for (const text of [`${fence}\n${body}\n${fence}`, quoted]) {
    assert.deepEqual(parseCommands(text), []);
    if (text !== quoted || !makesAlert) assert.deepEqual(readComment({ ...writer, body: text }).findings, []);
  }
}

const markdown = new MarkdownIt({ html: true });

function assertInert(text: string) {
  assert.deepEqual(parseCommands(text), []);
  assert.doesNotMatch(text, /^\s*\/[a-z]/im);
  assert.doesNotMatch(text, /(?<!\w)@[a-z\d]/i);
  assert.doesNotMatch(
    text,
    /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)\b:?\s*(?:(?:\w+\/\w+)?#\d|gh-\d|https:)/i,
  );
  assert.doesNotMatch(text, /<!--/);
  assert.doesNotMatch(text, HALF_A_PAIR);
}

function assertContained(text: string) {
  const tokens = markdown.parse(`${text}\n\nend`, {});
  assert.equal(tokens.at(-2)?.content, "end");
  for (const token of tokens.flatMap((block) => block.children ?? [block])) {
    assert.doesNotMatch(token.type, /html|image/);
    if (token.type === "text") assert.doesNotMatch(token.content, /(?<!\w)@[a-z\d]/i);
  }
}

export function defusingHolds(text: string, maxLength: number) {
  const asMarkdown = [inline(text, maxLength), prose(text, maxLength), fenced(text, "", maxLength)];
  for (const result of [...asMarkdown, plain(text, maxLength), plainLines(text, maxLength)]) {
    assert.ok(result.length <= maxLength);
    assertInert(result);
  }
  assertInert(code(text));
  for (const result of [...asMarkdown, code(text)]) assertContained(result);
  assert.doesNotMatch(inline(text) + plain(text) + code(text), /\n/);

  const subject = subjectLine(text, "owner", maxLength);
  assert.ok(subject.length <= maxLength);
  assert.doesNotMatch(
    subject,
    /\n|(?<!\w)@(?:owner\/|[a-z\d][\w-]*(?![\w/-]))|\[(?:skip ci|ci skip|no ci)\]/i,
  );
  assert.doesNotMatch(subject, /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+(?:(?:\w+\/\w+)?#|gh-)\d/i);
  assert.doesNotMatch(subject, HALF_A_PAIR);

  const cut = fit(prose(text), maxLength);
  assert.ok(Buffer.byteLength(cut) <= maxLength);
  assertInert(cut);
  assertContained(cut);
}
