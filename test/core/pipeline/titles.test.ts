import { writeName } from "../../../src/core/ledger/names.ts";
import { MINUTE, SECOND } from "../../../src/core/model/time.ts";
import { accepted, after, all, check, ciRun, config, done, pull, slice } from "./changes.ts";
import { loneSlice } from "./mergeable.ts";
import { AWAITS_A_PERSON, AWAITS_ACCEPTANCE, merges, waitsFor } from "./outcomes.ts";
import { type Change, SELF, TITLE } from "./scene.ts";
import { never, type Next, table, waited } from "./table.ts";

const CHECK = "PR title";
const MENDED = "feat: greet by name";

function renamed(login: string, to: string): Change {
  return (scene) => {
    scene.now += SECOND;
    const by = { login, isBot: login === SELF };
    scene.setPull({ title: to, renamed: { by, at: scene.now, from: scene.pull.title, to } });
  };
}

const complains = check(CHECK, "failure", {
  summary: "No release type found.",
  run: ciRun(),
});
const answeredByTitle: Change = (scene) => done(writeName.retitle(10, scene.pull.checks))(scene);
const earlierTitles = (...ids: number[]) =>
  all(...ids.map((id) => done(writeName.retitle(10, [{ id, startedAt: 0 }]))));
const RETITLES: Next = { ...waitsFor(CHECK), wants: [`retitle to ${MENDED}`] };

function stays(mentions: string): Next {
  return { ...AWAITS_A_PERSON, records: [`BLOCKER: The check "${CHECK}" refuses the title`], mentions };
}

table("a failing title check", loneSlice, [
  ["is answered with a new title, and no rerun or fixer", [complains], RETITLES],
  [
    "is known by its output, whatever its name",
    [check("lint", "failure", { isJob: false, summary: "The PR title has no type." })],
    { ...RETITLES, ...waitsFor("lint") },
  ],
  [
    "is known by the earlier title that it quotes",
    [check("lint", "failure", { summary: `⧗ input: ${TITLE}\n✖ found 1 problems` }), renamed(SELF, MENDED)],
    waitsFor("lint"),
  ],
  [
    "is given ten minutes to judge the new title",
    [complains, answeredByTitle],
    { ...waitsFor(CHECK), wakesIn: 10 * MINUTE },
  ],
  [
    "is given as long to judge a person's title",
    [complains, renamed("maintainer", "Say hello")],
    { ...waitsFor(CHECK), wakesIn: 10 * MINUTE },
  ],
  [
    "goes to a person if it does not run again",
    [complains, answeredByTitle, waited(10 * MINUTE)],
    stays("It has not run again"),
  ],
  [
    "goes to a person who chose the title",
    [renamed("maintainer", "Say hello"), complains],
    stays("A person chose the title"),
  ],
  [
    "goes to a person though GitHub shows no edit yet",
    [pull({ title: "Say hello" }), complains],
    stays("A person chose the title"),
  ],
  [
    "goes to a person though the last edit that GitHub shows is the App's",
    [renamed(SELF, TITLE), pull({ title: "Say hello" }), complains],
    stays("A person chose the title"),
  ],
  [
    "goes to a person if it does not say what it wants",
    [check(CHECK, "failure")],
    stays("cannot tell from its output"),
  ],
  [
    "gets another title after one of the App's own",
    [renamed(SELF, "Say hello"), complains],
    { ...RETITLES, wants: ["retitle to feat: say hello"] },
  ],
  ["gets a third title", [earlierTitles(1, 2), renamed(SELF, TITLE), complains], RETITLES],
  ["gets no fourth", [earlierTitles(1, 2, 3), complains], stays("tries no more")],
]);

table("a check that passed an earlier title", loneSlice, [
  [
    "is given two minutes to think again",
    [check(CHECK, "success"), renamed("maintainer", "Say hello")],
    { ...waitsFor(CHECK), wakesIn: 2 * MINUTE },
  ],
  [
    "then stands, and the merge takes the title as it is",
    [check(CHECK, "success"), renamed("maintainer", "Say hello"), after(2 * MINUTE)],
    { ...merges(), mentions: "Say hello (#10)" },
  ],
  ["is not awaited if it ran since", [renamed("maintainer", "Say hello"), check(CHECK, "success")], merges()],
  [
    "is not awaited if GitHub does not say when it ran",
    [check(CHECK, "success", { startedAt: null }), renamed("maintainer", "Say hello")],
    merges(),
  ],
  [
    "is not awaited if it was skipped",
    [check(CHECK, "neutral"), renamed("maintainer", "Say hello")],
    merges(),
  ],
  [
    "is not awaited if it judges code",
    [check("build", "success"), renamed("maintainer", "Say hello")],
    merges(),
  ],
]);

table(
  "in a repository with conventional commits, a title",
  [...loneSlice, config({ commits: { style: "conventional" } })],
  [
    [
      "from before the convention is restyled before the merge",
      [],
      { phase: "review", says: "Changing the title of #10", wants: [`retitle to ${MENDED}`] },
    ],
    [
      "is restyled from the slice's own words",
      [slice({ title: "Say hello" }), pull({ title: "Say hello" })],
      { phase: "review", says: "Changing the title of #10", wants: ["retitle to feat: say hello"] },
    ],
    [
      "that the plan gave in that style is left alone",
      [never(accepted), slice({ title: MENDED }), pull({ title: MENDED })],
      AWAITS_ACCEPTANCE,
    ],
    ["that a person put back is left alone", [renamed("maintainer", TITLE)], merges()],
    ["that the App did not write is left alone", [pull({ title: "Say hello" })], merges()],
  ],
);

table(
  "in a repository with plain commits, a title",
  [...loneSlice, config({ commits: { style: "plain" } })],
  [["is never restyled", [slice({ title: MENDED }), pull({ title: MENDED })], merges()]],
);
