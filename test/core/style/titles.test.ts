import { describe, expect, test } from "vitest";
import { conform, hintFromParts } from "../../../src/core/style/conform.ts";
import { parseHeader } from "../../../src/core/style/header.ts";
import { styleOf } from "../../../src/core/style/style.ts";
import { fixTitle, targetOf } from "../../../src/core/style/title-checks.ts";

const by = (isByBot: boolean, subjects: string[]) => subjects.map((subject) => ({ subject, isByBot }));
const history = (...subjects: string[]) => by(false, subjects);
const times = (count: number, subject: string) => Array.from({ length: count }, (_, n) => `${subject} ${n}`);

const CONVENTIONAL = styleOf(
  history("feat: add a cart (#3)", "deps: bump a", "deps: bump b", "fix(cart): round", "docs: a"),
  "auto",
);

describe("the style of a history", () => {
  test.each([
    ["no commits", [], "free"],
    [
      "typed subjects among merges and releases",
      history("Merge branch 'a'", "v1.2.0", "fix: a", "Initial commit"),
      "conventional",
    ],
    ["areas", history("net/http: close it", "docs: a", "test: b", "docs: c"), "free"],
    ["a few typed subjects", history("fix: a", "Add b", "Add c"), "free"],
    [
      "only a bot's typed subjects",
      [...by(true, times(9, "chore(deps): bump")), ...history("Add a")],
      "free",
    ],
    ["nothing but bots", by(true, ["feat: a"]), "conventional"],
    ["a convention that is new", history(...times(9, "feat: add"), ...times(40, "Add")), "conventional"],
  ])("%s", (_name, commits, form) => {
    expect(styleOf(commits, "auto").form).toBe(form);
  });

  test("the config overrules it, and the examples then keep to the config", () => {
    const commits = history("fix: a", "feat: b", "Add c");
    expect(styleOf(commits, "plain")).toMatchObject({ form: "plain", examples: ["Add c"] });
    expect(styleOf(history("Add c"), "conventional")).toMatchObject({ form: "conventional", examples: [] });
  });

  test("examples are few, and have no pull request's number", () => {
    expect(CONVENTIONAL.examples[0]).toBe("feat: add a cart");
    expect(styleOf(history(...times(50, "Add")), "auto").examples).toHaveLength(10);
  });
});

describe("repairing a proposal", () => {
  test.each([
    ["fix(parser)!: handle null", "fix(parser)!: handle null"],
    ["deps: bump zod", "deps: bump zod"],
    ["Add the shop command.", "feat: add the shop command"],
    ["Fix:Handle null", "fix: handle null"],
    ["Feature(cli): Add shop", "feat(cli): add shop"],
    ["feat (): add shop", "feat: add shop"],
    ["shop-cli: add the shop command", "feat(shop-cli): add the shop command"],
    ["[Bug]: Totals are wrong", "fix: totals are wrong"],
    ["Feature request: Dark mode", "feat: dark mode"],
    ["parseDate crashes on null", "fix: parseDate crashes on null"],
    ["std::vector grows", "feat: std::vector grows"],
    ["fixup! Add a", "feat: fixup! Add a"],
    [`Add ${"long ".repeat(15)}in the cart`, `feat: add${" long".repeat(15)}`],
  ])("%j becomes %j, and stays so", (proposal, title) => {
    expect(conform(proposal, CONVENTIONAL)).toBe(title);
    expect(conform(title, CONVENTIONAL)).toBe(title);
  });

  test("a hint gives the type only where the proposal has none, and a break is never lost", () => {
    const hint = hintFromParts(["docs: a", "fix!: b"].flatMap((title) => parseHeader(title) ?? []));
    expect(conform("Add words", CONVENTIONAL, hint)).toBe("fix!: add words");
    expect(conform("feat: add words", CONVENTIONAL, hint)).toBe("feat!: add words");
  });

  test("the first letter follows the history", () => {
    expect(conform("add b", styleOf(history("feat: Add a"), "auto"))).toBe("feat: Add b");
    expect(conform("Add b", styleOf(history(...times(5, "add")), "auto"))).toBe("add b");
  });

  test("a prefix is left alone in a free history, and taken off where the config says plain", () => {
    const commits = history(...times(5, "Add"));
    for (const title of ["fix: handle null", "shop-cli: add shop"])
      expect(conform(title, styleOf(commits, "auto"))).toBe(title);
    expect(conform("fix(a): handle null", styleOf(commits, "plain"))).toBe("Handle null");
  });
});

describe("a failed check", () => {
  const commitlint = (input: string, rule: string) =>
    `⧗   input: ${input}\n✖   ${rule}\n\n✖   found 1 problems, 0 warnings`;

  test.each([
    ["Validate PR title", true, "", "title"],
    ["Semantic Pull Request", false, "", "title"],
    ["lint / pr-title", true, "", "title"],
    ["check_title (ubuntu)", true, "", "title"],
    ["main", true, '##[error]No type in pull request title "Add a".', "title"],
    ["policy", false, "The PR title needs a type\n", "title"],
    ["commitlint", true, commitlint("Add a", "type may not be empty"), "title"],
    ["commitlint", true, commitlint("wip", "type may not be empty"), "commits"],
    ["commitlint", false, "type may not be empty", "title"],
    ["Conventional Commits", false, "Two commit messages have no type", "commits"],
    ["DCO", false, "", "commits"],
    ["test (title-case)", true, "", "code"],
    ["check title page", true, "", "code"],
    ["semantic-release", true, "", "code"],
    ["test", true, "FAIL reads the pull request title\n##[error]Process completed with exit code 1.", "code"],
  ])("%s (%#)", (name, isJob, output, target) => {
    expect(targetOf({ name, isJob }, output, ["Add a"])).toBe(target);
  });

  test.each([
    ["Add a cart", "A conventional title is needed", "feat: add a cart"],
    ["Add a cart", "It must name a ticket", "Add a cart"],
    ["feat: add a cart", "It must name a ticket", "feat: add a cart"],
    [
      "feat: add a cart",
      "Error: Unknown type.\nAvailable types:\n - Feature: New\n - Fix",
      "Feature: add a cart",
    ],
    ["perf: cache it", commitlint("perf: cache it", "type must be one of [feat, chore]"), "chore: cache it"],
    [
      "feat(shop): add a cart",
      'Error: Unknown scope "shop". Scope must match one of: cli, ui.',
      "feat: add a cart",
    ],
    [
      "feat: add a CLI flag",
      "Error: No scope found. Scope must match one of: ui, cli.",
      "feat(cli): add a CLI flag",
    ],
    ["feat: add a cart", "Error: The subject must start with a capital letter", "feat: Add a cart"],
    ["feat: add a cart", "  pattern: ^[A-Z]\nError: It must name a ticket", "feat: add a cart"],
    ["feat: add a cart to the shop", "header must not be longer than 22 characters", "feat: add a cart"],
  ])("%j, told %j, becomes %j", (title, output, mended) => {
    expect(fixTitle(title, { check: { name: "title" }, output }, styleOf([], "auto"), {})).toBe(mended);
  });
});
