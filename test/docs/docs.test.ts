import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { COMMAND_HELP } from "../../src/core/commands/parse/command.ts";
import { DEFAULT_CONFIG } from "../../src/core/config/schema.ts";
import {
  GATE_CHECK,
  PROOF_CHECK,
  severityCheck,
  UAT_CHECK,
  VERIFY_CHECK,
} from "../../src/core/model/checks.ts";
import {
  NEEDS_YOU_LABEL,
  phaseLabel,
  PHASES,
  severityLabel,
  START_LABELS,
} from "../../src/core/model/labels.ts";
import { SEVERITIES } from "../../src/core/model/severity.ts";
import { inProject } from "../runner/programs.ts";
import { inlineTokensOf, PAGES, read, tokensOf } from "./pages.ts";

/** As GitHub makes them from headings. */
function anchorsOf(page: string): string[] {
  return tokensOf(page)
    .filter((_, index, tokens) => tokens[index - 1]?.type === "heading_open")
    .map(({ content }) =>
      content
        .toLowerCase()
        .replace(/[^\p{L}\p{N} _-]/gu, "")
        .replaceAll(" ", "-"),
    );
}

function isBroken(page: string, link: string): boolean {
  const [path = "", anchor] = decodeURI(link).split("#");
  const target = path ? join(dirname(page), path) : page;
  if (!existsSync(inProject(target))) return true;
  return anchor !== undefined && target.endsWith(".md") && !anchorsOf(target).includes(anchor);
}

test.each([
  ["Commands", Object.values(COMMAND_HELP).flatMap(Object.keys)],
  ["Labels", [...START_LABELS, ...PHASES.map(phaseLabel), NEEDS_YOU_LABEL, ...SEVERITIES.map(severityLabel)]],
  ["Checks", [GATE_CHECK, ...SEVERITIES.map(severityCheck), VERIFY_CHECK, PROOF_CHECK, UAT_CHECK]],
])("the reference's %s are exactly those that exist", (heading, names) => {
  const section = read("docs/use/reference.md")
    .split(/^## /m)
    .find((text) => text.startsWith(`${heading}\n`));
  const listed = [...(section ?? "").matchAll(/^\| `([^`]+)`/gm)].map(([, name]) => name);
  expect(new Set(listed)).toEqual(new Set(names));
});

test("the configuration page shows every key with its default", () => {
  const shown = parse(tokensOf("docs/use/configuration.md").find(({ type }) => type === "fence")!.content);
  const { bots } = DEFAULT_CONFIG.review;
  expect({ ...shown, review: { ...shown.review, bots } }).toEqual(DEFAULT_CONFIG);
});

test.each(PAGES)("every relative link in %s leads to a file, and to a heading if it names one", (page) => {
  const links = inlineTokensOf(page)
    .map((token) => String(token.attrGet("href") ?? token.attrGet("src") ?? ""))
    .filter((link) => link !== "" && !/^[a-z]+:/.test(link));
  expect(links.filter((link) => isBroken(page, link))).toEqual([]);
});

test("the README lists every page", () => {
  const table = read("README.md").split("## Docs")[1];
  expect(PAGES.filter((page) => page !== "README.md" && !table?.includes(`](${page})`))).toEqual([]);
});

test.each(["CONTRIBUTING.md", "docs/develop/architecture.md"])(
  "every source path that %s names exists",
  (page) => {
    const paths = inlineTokensOf(page)
      .filter(
        ({ type, content }) => type === "code_inline" && /^(src|test|bench|templates)\/[^*]*$/.test(content),
      )
      .map(({ content }) => content);
    expect(paths.length).toBeGreaterThan(10);
    expect(paths.filter((path) => !existsSync(inProject(path)))).toEqual([]);
  },
);
