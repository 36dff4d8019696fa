import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import type { Gathered } from "../../../src/cli/report/gather.ts";
import { reportText } from "../../../src/cli/report/text.ts";
import { printableJson } from "../../../src/cli/support/terminal.ts";
import { withMarker } from "../../../src/core/ledger/marks.ts";
import { at } from "../../sandbox/hub.ts";
import {
  addressed,
  CLAUDE,
  freeForm,
  inline,
  NO_MORE,
  outsideDiff,
  SKIPPED,
  WORKING,
} from "../../support/bot-comments.ts";
import { startShop } from "./shop.ts";

const held = ({ thresholds }: Gathered) =>
  Object.fromEntries(thresholds.map((each) => [each.threshold, each.held]));
const endings = ({ pulls }: Gathered) =>
  pulls.toReversed().map(({ findings }) => findings.map(({ ending }) => ending));
const configFile = (text: string) => new Map([[".github/slicewise.yml", text]]);

test("a team's last merges, at a glance", async () => {
  const shop = await startShop();
  const { rabbit, maintainer, developer } = shop;
  const [claude, copilot] = [shop.account(CLAUDE), shop.account("copilot-pull-request-reviewer[bot]")];
  await shop.merged(1, async (pull) => {
    await pull.threads(rabbit, [inline("The token is logged", "🔴 Critical"), inline("A typo", "🟡 Minor")]);
    await pull.mend(2);
    await pull.resolve(developer, 1);
  });
  await shop.merged(1, async (pull) => {
    await pull.threads(rabbit, [inline("The lock is never released")]);
    await pull.threads(copilot, ["This could be simpler.", "Is this needed?"], 5);
    await pull.mend(1);
  });
  await shop.merged(1, async (pull) => {
    await pull.comment(claude, freeForm("The query is built from user input"));
    await pull.review(maintainer, "REQUEST_CHANGES");
    await pull.mend();
    await pull.comment(claude, freeForm());
    await pull.review(maintainer, "APPROVE");
  });
  await shop.merged(1, async (pull) => {
    await pull.comment(rabbit, SKIPPED);
    await pull.threads(maintainer, ["nit: name this", "Why?"]);
    await pull.threads(shop.bot, ["blocker: the licence header is missing"], 9);
    await pull.comment(shop.visitor, "blocker: I do not like it");
  });
  const last = await shop.open();
  await last.merge();
  await last.threads(rabbit, [inline("It races", "🔴 Critical")]);

  const report = await shop.report();
  expect(held(report)).toEqual({ BLOCKER: [1], IMPORTANT: [2, 1], MINOR: [4, 2, 1] });
  expect(reportText(report)).toMatchInlineSnapshot(`
    "acme/shop: 5 merged pull requests, 2030-01-01
    Judged by the default config.

    Merges that the gate would have held, by threshold
      BLOCKER                  1  (20%)  #1
      IMPORTANT (configured)   2  (40%)  those above, and #2
      MINOR                    3  (60%)  those above, and #4

    Still open at the merge, under IMPORTANT
      #1  BLOCKER    coderabbitai: The token is logged
      #2  IMPORTANT  coderabbitai: The lock is never released
      In #2, each finding's lines had changed, so its thread may only have needed
      resolving.

    What each bot and @person found
                                   PRs  Skipped  BLOCKER  IMPORTANT  MINOR  No label
      coderabbitai                   2        1        1          1      1         0
      claude                         1        0        1          0      0         0
      *linter                        1        0        1          0      0         0
      copilot-pull-request-revie…    1        0        0          0      0         2
      @maintainer                    2        -        1          0      1         1

    How those findings ended
                    Fixed  Resolved  Dropped  Open  Acted on  Lines changed
      coderabbitai      0         1        0     2       33%         2 of 3
      claude            1         0        0     0      100%              -
      *linter           0         0        0     1        0%         0 of 1
      @maintainer       0         1        0     1       50%         0 of 1
      Acted on is fixed or resolved. Lines are known only for findings in threads.

    Not counted
      - Bots that the config does not list (*): linter. To count them, add to
        .github/slicewise.yml:
          review: { moreBots: [linter] }
      - Threads with no label, by copilot-pull-request-reviewer. To count them, add:
          comments: { unlabelled: { copilot-pull-request-reviewer: IMPORTANT } }
      - 1 finding that came after the merge: #5.
      - 1 finding by people without write access: @visitor.

    What this report cannot know
      - Who could write then. It counts today's writers, and whoever merged.
      - When a thread was resolved. One resolved after the merge counts as in time.
      - What an edit removed, such as a fixed finding in a bot's summary.
      - Which files a push changed. A bot's word that a finding is gone is taken
        after any later commit, where the gate also checks the file."
  `);
});

test("a bot's finding ends by its word only after a later commit, whether in a thread, a review or a comment", async () => {
  const shop = await startShop();
  const { rabbit } = shop;
  const claude = shop.account(CLAUDE);
  for (const isMended of [true, false]) {
    await shop.merged(1, async (pull) => {
      await pull.threads(rabbit, [inline("It leaks")]);
      if (isMended) await pull.mend();
      shop.clock.ms += 1000;
      const [first] = (await rabbit.pulls.listReviewComments({ ...at, pull_number: pull.number })).data;
      await rabbit.pulls.updateReviewComment({ ...at, comment_id: first!.id, body: addressed(first!.body) });
    });
    await shop.merged(1, async (pull) => {
      await pull.review(rabbit, "COMMENT", outsideDiff({ title: "It leaks", path: pull.path }));
      if (isMended) await pull.mend();
      await pull.review(rabbit, "COMMENT", NO_MORE);
    });
    await shop.merged(1, async (pull) => {
      await pull.comment(claude, freeForm("The file handle leaks"));
      await pull.mend(1);
      await pull.comment(claude, freeForm("The file handle leaks"));
      if (isMended) await pull.mend(2);
      await pull.comment(claude, freeForm());
    });
  }
  const report = await shop.report();
  expect(endings(report).slice(0, 3)).toEqual([["fixed"], ["fixed"], ["fixed"]]);
  expect(held(report).IMPORTANT).toEqual([6, 5, 4]);
});

test("a merge is judged as it stood, whatever was said or dismissed afterwards", async () => {
  const shop = await startShop({
    collaborators: { maintainer: "admin", developer: "write", colleague: "write" },
  });
  const [colleague, claude] = [shop.account("colleague"), shop.account(CLAUDE)];

  const approvedLate = await shop.open();
  await approvedLate.comment(colleague, "blocker: it loses data");
  await approvedLate.merge();
  await approvedLate.review(colleague, "APPROVE");

  const dismissedLate = await shop.open();
  const request = await dismissedLate.review(colleague, "REQUEST_CHANGES");
  await dismissedLate.merge();
  await dismissedLate.dismiss(request.data.id);

  await shop.merged(1, async (pull) =>
    pull.dismiss((await pull.review(colleague, "REQUEST_CHANGES")).data.id),
  );
  await shop.merged(1, async (pull) => {
    await pull.comment(colleague, "blocker: it loses data");
    await pull.dismiss((await pull.review(colleague, "APPROVE")).data.id);
  });

  const outrun = await shop.open();
  const working = await outrun.comment(claude, WORKING);
  await outrun.merge();
  shop.clock.ms += 1000;
  await claude.issues.updateComment({ ...at, comment_id: working.data.id, body: freeForm("It leaks") });

  const report = await shop.report();
  expect(endings(report)).toEqual([["open"], ["open"], ["dropped"], ["resolved"], []]);
  expect(report.pulls.map(({ lateFindings }) => lateFindings)).toEqual([1, 0, 0, 0, 0]);
});

test("an author's resolving of another writer's BLOCKER clears nothing, and the report says why", async () => {
  const shop = await startShop();
  await shop.merged(1, async (pull) => {
    await pull.threads(shop.maintainer, ["blocker: it loses data"]);
    await pull.resolve(shop.developer);
  });
  const report = await shop.report();
  expect(held(report).BLOCKER).toEqual([1]);
  expect(reportText(report)).toContain("a thread is resolved, but by someone who could not clear");
});

test("it judges by the repository's config, or by --config over the base that it extends", async () => {
  const shop = await startShop({
    files: configFile(
      "gate: { others: MINOR, bots: { coderabbitai: never } }\nreview: { moreBots: [linter] }",
    ),
  });
  await shop.standIn.createRepository({
    owner: "acme",
    name: "rules",
    files: configFile("gate: { paths: { src/: BLOCKER } }\nreview: { waitFor: [coderabbitai] }"),
    collaborators: {},
  });
  await shop.merged(1, (pull) => pull.threads(shop.rabbit, [inline("It leaks")]));
  await shop.merged(1, (pull) => pull.threads(shop.bot, ["important: it is slow"]));
  await shop.merged(1, (pull) => pull.comment(shop.rabbit, SKIPPED));

  const own = await shop.report();
  expect(own.config).toEqual({ files: [".github/slicewise.yml"], problems: [] });
  expect(held(own)).toEqual({ BLOCKER: [], IMPORTANT: [2], MINOR: [2] });
  expect(reportText(own)).toContain("MINOR (configured)");
  expect(shop.exchanges).toHaveLength(1);

  const config = join(shop.folder, "try.yml");
  writeFileSync(config, "gate: { others: BLOCKER }");
  expect(held(await shop.report({ config }))).toEqual({ BLOCKER: [], IMPORTANT: [1], MINOR: [1] });

  writeFileSync(config, "_extends: rules");
  const extended = await shop.report({ config });
  expect(extended.config.files).toEqual([config, "acme/rules:.github/slicewise.yml"]);
  expect(held(extended)).toEqual({ BLOCKER: [3, 2], IMPORTANT: [3, 2], MINOR: [3, 2] });
  expect(reportText(extended)).toMatch(/#2 +waiting +.*coderabbitai/);

  writeFileSync(config, "_extends: nowhere");
  await expect(shop.report({ config })).rejects.toThrow(`${config}: _extends names acme/nowhere`);
  writeFileSync(config, "gate: { others: SOME }");
  await expect(shop.report({ config })).rejects.toThrow(`${config}: Line 1`);
  expect(shop.exchanges).toEqual([]);
});

test("it inherits the owner's config, and says so when the repository's own is invalid", async () => {
  const shop = await startShop();
  const files = configFile("gate: { others: BLOCKER }");
  await shop.standIn.createRepository({ owner: "acme", name: ".github", files, collaborators: {} });
  await shop.merged(1);
  expect((await shop.report()).config.files).toEqual(["acme/.github:.github/slicewise.yml"]);
  await shop.commit("main", { ".github/slicewise.yml": "gait: {}" });
  expect(reportText(await shop.report())).toMatch(/default config\.\nIts own config was not used\. .*gait/s);
});

test("writers are today's, however many collaborators there are, or else an admitted guess", async () => {
  const crowd = Object.fromEntries(
    Array.from({ length: 100 }, (_, index) => [`reader${index}`, "read" as const]),
  );
  const collaborators = {
    ...crowd,
    maintainer: "admin",
    developer: "write",
    quiet: "write",
    triager: "triage",
  } as const;
  const shop = await startShop({ collaborators });
  const reviewers = [shop.maintainer, shop.account("quiet"), shop.triager, shop.visitor];
  for (const reviewer of reviewers) await shop.merged(1, (pull) => pull.comment(reviewer, "blocker: no"));

  const known = await shop.report();
  expect([held(known).BLOCKER, known.areWritersGuessed, shop.exchanges.length]).toEqual([[2, 1], false, 2]);

  const guessed = await shop.report({}, shop.withToken(shop.visitor.token));
  expect([held(guessed).BLOCKER, guessed.areWritersGuessed, shop.exchanges.length]).toEqual([[1], true, 1]);
  expect(reportText(guessed)).toContain("GitHub did not say, so it is guessed");
});

test("Slicewise's own posts are no unlisted bot's, and a waiver is admitted to be unknown", async () => {
  const shop = await startShop();
  await shop.merged(1, async (pull) => {
    await pull.comment(shop.account("our-gate[bot]"), withMarker("blocker: it leaks", "abc123"));
    await pull.comment(shop.maintainer, "blocker: it loses data");
    await pull.comment(shop.maintainer, "/sw waive B1 Agreed");
  });
  const text = reportText(await shop.report());
  expect(text).not.toContain("our-gate");
  expect(text).toContain("What /sw waive cleared on #1.");
  expect(text).toContain("What Slicewise's own reviewers found.");
});

test("what Slicewise answered and resolved is cleared, unless it was said again or has no thread", async () => {
  const shop = await startShop({
    collaborators: { maintainer: "admin", developer: "write", "our-gate[bot]": "write" },
  });
  const { rabbit } = shop;
  const gate = shop.account("our-gate[bot]");
  type Open = Awaited<ReturnType<typeof shop.open>>;
  async function answered(pull: Open, text: string | null) {
    await pull.threads(rabbit, [inline("It leaks")]);
    await pull.mend();
    const place = { ...at, pull_number: pull.number };
    const [first] = (await rabbit.pulls.listReviewComments(place)).data;
    if (text !== null)
      await gate.pulls.createReplyForReviewComment({
        ...place,
        comment_id: first!.id,
        body: withMarker(text, "a1"),
      });
  }
  const CHANGED = "**I1: changed in 0a1b2c3.**";
  for (const text of [CHANGED, "**I1: disputed, and left as it is.**\n\nSee 0a1b2c3.", null])
    await shop.merged(1, (pull) => answered(pull, text).then(() => pull.resolve(gate)));
  await shop.merged(1, (pull) => answered(pull, CHANGED));
  await shop.merged(1, async (pull) => {
    await answered(pull, CHANGED);
    await pull.resolve(gate);
    await pull.review(rabbit, "COMMENT", outsideDiff({ title: "It leaks", path: pull.path }));
  });
  await shop.merged(1, async (pull) => {
    await pull.review(rabbit, "COMMENT", outsideDiff({ title: "It leaks", path: pull.path }));
    await pull.mend();
    await pull.comment(gate, withMarker("Pushed a fix.", "a2"));
  });

  const report = await shop.report();
  expect(endings(report).slice(0, 4)).toEqual([["fixed"], ["dropped"], ["open"], ["open"]]);
  expect(held(report).IMPORTANT).toEqual([6, 5, 4, 3]);
  expect(reportText(report)).toContain("mended the findings outside threads on #6.");
});

test("others' words stay text, within 80 columns", async () => {
  const shop = await startShop();
  const bot = shop.account("a-bot-whose-name-is-as-long-as-can[bot]");
  await shop.merged(1, async (pull) => {
    await pull.comment(shop.maintainer, `blocker: a\u001B[2Jb\u009B2Jc\u202Ed ${"漢".repeat(60)}`);
    await pull.threads(bot, ["important: it leaks"]);
    await shop.developer.pulls.update({ ...at, pull_number: 1, title: "A\u009B2J \u202Etitle" });
  });
  const report = await shop.report();
  for (const output of [reportText(report), printableJson(report)])
    expect(output).not.toMatch(/[^\P{Cc}\n]|\p{Bidi_Control}/u);
  expect(JSON.parse(printableJson(report)).pulls[0].title).toBe("A\u009B2J \u202Etitle");
  const widths = reportText(report)
    .replaceAll("漢", "..")
    .split("\n")
    .map((line) => line.length);
  expect(Math.max(...widths)).toBeLessThanOrEqual(80);
});
