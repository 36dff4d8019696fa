import MarkdownIt from "markdown-it";
import { describe, expect, test } from "vitest";
import {
  code,
  codeInTable,
  fenced,
  fit,
  inline,
  plain,
  plainLines,
  prose,
} from "../../src/core/markdown/write/defuse.ts";

const markdown = new MarkdownIt({ html: true });
const render = (text: string) => markdown.render(text).replaceAll("\u200B", "").trim();
const gaps = (text: string) => text.replaceAll("\u200B", "·");

describe.each(
  [inline, prose, plain, plainLines, code, fenced].map((defuse) => ({ name: defuse.name, defuse })),
)("$name", ({ defuse }) => {
  test.each([
    ["@maintainer, `@org/team`", /@[a-z]/],
    ["Fixes #1", /fixes/i],
    ["**closed**: owner/repo#1", /closed/],
    ["resolve\nGH-1", /resolve/],
    ["fix https://github.com/owner/repo/issues/1", /fix/],
    ["`<!-- slicewise:status -->`", /<!--/],
    ["/lgtm\r/lgtm\u2028  /lgtm", /^\s*\//m],
  ])("takes the sting out of %j", (text, live) => {
    expect(defuse(text)).not.toMatch(live);
  });

  test("leaves ordinary text as it is", () => {
    const text = "Fix the cart (it's 2 * 3, a < b & snake_case), see #12 or src/a.ts!";
    expect(defuse(text)).toContain(text);
  });
});

test.each([
  ["a | b\nc", "a | b c"],
  ["# [a](b) ![c](d) #", "# [a](b) ![c](d) #"],
  ["1. *a* __b__ ~~c~~ \\", "1. *a* __b__ ~~c~~ \\"],
  ["<b>&#64;a", "&lt;b&gt;&amp;#64;a"],
  ["`List<T>` and ` <i>", "<code>List&lt;T&gt;</code> and ` &lt;i&gt;"],
  ["\\`<b>`", "\\<code>&lt;b&gt;</code>"],
  ["`a|<b>`", "`a|&lt;b&gt;`"],
])("inline shows %j as typed", (text, html) => {
  expect(render(inline(text))).toBe(`<p>${html}</p>`);
  expect(render(`| a |\n|-|\n| ${inline(text)} |`)).toContain(`<td>${html}</td>`);
});

test("prose keeps lists, emphasis, links and code", () => {
  const text =
    "**a** [b](https://example.com)\n\n1. c `d`\n   ```ts\n   const e: Map<K, V> = f && g;\n   ```\n2. h";
  expect(prose(text)).toBe(text);
});

test("prose ends a fence that opens on a bullet where its writer did", () => {
  expect(prose("- ```ts\n  a<b>\n  ```\n\nc")).toBe("-\n  ```ts\n  a<b>\n  ```\n\nc");
});

test.each(["[a](`b) <img src=c> `", "a|b\n-|-\n`c|<img src=d>`", "https://example.com/`a <img src=b>`"])(
  "prose does not trust the code span in %j, whose backtick something else may take",
  (text) => {
    expect(prose(text)).not.toContain("<img");
    expect(inline(text)).not.toContain("<img");
  },
);

test("prose closes a fence, and lets no HTML or image through", () => {
  expect(render(`${prose("<img src=a> ![b](c)\n\n[d]: e\n~~~mermaid\n<b>")}\n\nafter`)).toBe(
    "<p>&lt;img src=a&gt; ![b](c)</p>\n<p>[d]: e</p>\n<pre><code>&lt;b&gt;\n</code></pre>\n<p>after</p>",
  );
});

test.each(["`", "a``b", "`a`", "a\\"])("code holds %j", (text) => {
  expect(render(code(text))).toBe(`<p><code>${text}</code></p>`);
});

test("code keeps one of our commands fit to copy", () => {
  expect(code("/uat accept")).toBe("`/uat accept`");
  expect(code("grep '   a'\n  file")).toBe("`grep '   a' file`");
  expect(prose("Use `actions/checkout@v5`.")).toBe("Use `actions/checkout@v5`.");
  expect(prose("Ask @v5, or a@bot.")).toBe("Ask @\u200Bv5, or a@\u200Bbot.");
});

test("codeInTable keeps its pipes in one cell", () => {
  expect(render(`| a |\n|-|\n| ${codeInTable("b|c\\|d")} |`)).toContain("<td><code>b|c\\|d</code></td>");
});

test("fenced cannot be closed from inside or through its language", () => {
  expect(fenced("```\na", "ts\n@b")).toBe("````\n```\na\n````");
});

test("a commit message gets no trailer and skips no CI", () => {
  expect(gaps(plainLines("a [skip ci] [CI SKIP]\n\nCo-authored-by: b\nskip-checks:true"))).toBe(
    "a [·skip ci] [·CI SKIP]\n\nC·o-authored-by: b\ns·kip-checks:true",
  );
});

test("a cut says so, fits, and keeps characters whole", () => {
  expect(plain("😀😀😀", 4)).toBe("😀…");
  expect(inline("<<<<<", 10)).toBe("&lt;&lt;…");
  expect(prose(`\`\`\`\n${"a".repeat(50)}`, 25)).toBe("```\naaaa… (cut short)\n```");
  expect(fenced("a".repeat(50), "", 25)).toBe("```\naaa\n… (cut short)\n```");
});

describe("fit", () => {
  test("leaves a message that fits", () => {
    expect(fit("é", 2)).toBe("é");
  });

  test("closes what it cuts, says so, and keeps the closing marker", () => {
    const body = `<details><summary>Log</summary>\n\n~~~~\n${"é\n".repeat(500)}~~~~\n\n</details>\n<!-- slicewise:a -->`;
    const cut = fit(body, 300);
    expect(Buffer.byteLength(cut)).toBeLessThanOrEqual(300);
    expect(cut).toMatch(/é\n~~~~\n\n<\/details>\n\n_This message was cut.*\n\n<!-- slicewise:a -->$/);
  });

  test("does not turn half a code span into HTML", () => {
    expect(render(fit(`\`<img src=a> ${"b".repeat(2000)}\``, 1000))).toMatch(/^<p>`&lt;img src=a&gt; b{800}/);
  });
});
