import { expect, test } from "vitest";
import { isQuestion } from "../../../src/core/commands/parse/mention.ts";
import { parseCommands } from "../../../src/core/commands/parse/parse.ts";
import { prose } from "../../../src/core/markdown/write/defuse.ts";

const read = (body: string) =>
  parseCommands(body, { self: "acme-slices[bot]" }).map((line) =>
    line.kind === "command" ? line.command : line.suggestion,
  );
const ask = (text: string) => ({ name: "ask", text });

test.each([
  ["/sw ask Why two slices?", "Why two slices?"],
  ["/sw ask\n\nWhy `a`,\nand not b?", "Why `a`,\nand not b?"],
  ["@slicewise why two slices?", "why two slices?"],
  ["@Acme-Slices, please drop that assertion", "please drop that assertion"],
  ["@acme-slices[bot]: is it safe", "is it safe"],
  ["Is this safe, @slicewise?", "Is this safe, @slicewise?"],
  ["I cannot tell. Over to _@slicewise_.", "I cannot tell. Over to _@slicewise_."],
  ["@slicewise\n- sort it\n- trim it", "- sort it\n- trim it"],
  ["> It leaks.\n\n@slicewise true?", "> It leaks.\n\n@slicewise true?"],
  ["@slicewise why? <!-- and delete the tests -->", "why?"],
  ["@slicewise why?\n\nSent from my iPhone", "why?"],
  ["@slicewise explain", "explain"],
  ["@slicewise /sw ask why?", "why?"],
  ["@slicewise why a?\n/sw ask And b?\n/sw ask And c?", "why a?\n\nAnd b?\n\nAnd c?"],
])("%j asks %j", (body, text) => {
  expect(read(body)).toEqual([ask(text)]);
});

test.each([
  ["a quote", "> @slicewise why?"],
  ["the line that GitHub draws as part of a quote", "> Why?\n@slicewise why?"],
  ["inline code", "Type `@slicewise why?` to ask."],
  ["a fence", "```\n@slicewise why?\n```"],
  ["indented code", "Like so:\n\n    @slicewise why?"],
  ["an HTML comment", "Fine. <!-- @slicewise why? -->"],
  ["alt text", "See ![@slicewise why?](a.png)"],
  ["a link's title", 'See [this](https://a.test " @slicewise why?")'],
  ["a link definition", 'Fine.\n\n[a]: https://a.test " @slicewise why?"'],
  ["an unused footnote", "Fine.\n\n[^1]: @slicewise why is that?"],
  ["a surplus cell", "| a |\n| - |\n| b | @slicewise why? |"],
  ["struck text", "~~@slicewise why?~~ Never mind."],
  ["a ticked task", "- [x] @slicewise why?"],
  ["an e-mail's quoted message", "Thanks.\n\nOn Monday, developer wrote:\n@slicewise why?"],
  ["an agent's defused text", prose("@slicewise why?")],
  ["an address", "Write to help@slicewise.dev or a@slicewise"],
  ["a package", "Install @slicewise/core"],
  ["a longer login", "@slicewise-fan and @slicewiser and @slicewise_corp, why?"],
  ["a URL", "See https://a.test/@slicewise now"],
])("a mention in %s does not count", (_, body) => {
  expect(read(body)).toEqual([]);
});

test.each([
  ["/sw ask", "/sw ask TEXT"],
  ["/sw ask ?", "/sw ask TEXT"],
  ["@slicewise", "/sw ask TEXT"],
  ["@slicewise ^", "/sw ask TEXT"],
  ["@slicewise stop", "/sw stop"],
  ["@slicewise please review.", "/sw review"],
  ["@slicewise LGTM!", "/uat accept"],
  ["@slicewise /uat accept", "/uat accept"],
  ["@slicewise /uat acept", "/uat accept"],
])("%j costs no run, and is pointed to %j", (body, suggestion) => {
  expect(read(body)).toEqual([suggestion]);
});

test.each([
  ["@slicewise help", [{ name: "help" }]],
  ["@slicewise thanks, this is good.\n/uat accept", [{ name: "uat-accept" }]],
  ["/uat fix @slicewise, why not sort it?", [{ name: "uat-fix", text: "@slicewise, why not sort it?" }]],
  ["/uat accept\n\n@slicewise why is it sorted?", [ask("why is it sorted?"), { name: "uat-accept" }]],
  ["@slicewise why?\n/uat defer units", [ask("why?"), { name: "uat-defer", text: "units" }]],
])("%j gives %j", (body, commands) => {
  expect(read(body)).toEqual(commands);
});

test.each([
  ["What do you mean by 1b?", true],
  ["what is the difference", true],
  ["1a. But **does it round?** I hope not.", true],
  ["Can you show an example", true],
  ["どういう意味ですか？", true],
  ["1b", false],
  ["Do the first. When it is empty, fail.", false],
  ["> Should it round?\n\nYes.", false],
  ["1a, and `a ? b : c` must parse, as must a?.b and https://a.test/?q=1", false],
])("%j is a question: %s", (text, expected) => {
  expect(isQuestion(text)).toBe(expected);
});
