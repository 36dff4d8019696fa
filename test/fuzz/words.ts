/** Fragments that mean something to the parsers: the property tests' alphabet, and the fuzzer's dictionary. */
// biome-ignore format: one fragment a line would be harder to read
export const WORDS = [
  "\n", "\n", "\n\n", "\r\n", "\r", " ", "  ", "    ", "\t", "\u00A0", "\u2028", "\0", "a", "1", "😀", "🔴",
  "🟡", "> ", "- ", "1. ", "# ", "### ", "---", "===", "___", "```", "~~~", "`", "``", "**", "_", "~~",
  "\\", "|", "|-|-|", "[", "]", "(", ")", "](", "![", "]: ", "[x] ", "[ ] ", "[!CAUTION]", ":", "：", "<",
  ">", "&", "&#64;", "&commat;", "<!--", "-->", "<details>", "</details>", "<summary>", "</summary>",
  "<blockquote>", "</blockquote>", "<br>", "<pre>", "</pre>", "<code>", "</code>", "<s>", "</s>", "<li>",
  "<h3>", "<table>", "<tr>", "<td>", "<img src=a>", "blocker: a", "nit", "Critical", "(blocking)", "None",
  "Severity", "Legend", "On Monday, developer wrote:", "/uat accept", "/uat fix ", "/sw waive B1 ",
  "/sw budget $", "/review", "/lgtm", "/", "@", "@maintainer", "fixes ", "close", "#1", "GH-1",
  "owner/repo#1", "https://github.com/owner/repo/issues/1", "_🔴 Critical_", "Nitpick comments (1)",
  "`1-2`: ", "![high](a)", "![P0 Badge](a)", "<img alt=P0>",
];
