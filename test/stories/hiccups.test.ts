/** What a run that is cut off leaves for the next: a panel's reports, and a worker's edits. */

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import type { AgentTicket } from "../../src/ticket/ticket.ts";
import { type Story, startAcceptedTask } from "../support/story/story.ts";
import { finding, Outcome, type Script } from "../support/story/toy-agent.ts";

const OUTAGE = new Outcome({ outcome: "outage", reason: "The provider kept failing (529)." });
const AT_CAP = new Outcome({ outcome: "failed", reason: "It reached its cap of $4.", atCap: true });

const ticketsOf = ({ jobs }: Story, role: string) =>
  jobs.runs.filter((run) => run.role === role).map(({ ticket }) => ticket as AgentTicket);
const panelsOf = (story: Story) =>
  ticketsOf(story, "reviewer").map(({ calls }) => calls.map(({ name }) => name).join(" "));
const WHOLE_PANEL = "correctness tests elegance auditor";

test("a panel's reports are kept, only the missing calls run again, and until then nothing has passed", async () => {
  await using story = await startAcceptedTask({
    config: { review: { rounds: 0, reviewers: 3 } },
    script: {
      reviewer({ name, count, usual }) {
        if (name === "correctness") return { ...usual(), findings: [finding("BLOCKER", "It loses a word")] };
        if (name === "tests") return count === 1 ? { ...usual(), vote: "REVISE" } : usual();
        return count <= 2 ? OUTAGE : usual();
      },
    },
  });
  const pull = await story.pullOf("task");
  await story.wait({ seconds: 30 });
  expect(panelsOf(story)).toEqual([WHOLE_PANEL, "tests elegance"]);
  expect(await story.reviews(pull)).toEqual([]);
  expect(await story.gate(pull)).not.toBe("success");

  await story.wait({ seconds: 60 });
  expect(panelsOf(story).slice(2)).toEqual(["elegance"]);
  expect(ticketsOf(story, "reviewer").at(-1)?.calls[0]?.maxUsd).toBe(2);
  expect(await story.lastSaid(1), "the first run's finding counts").toContain("It loses a word");
  expect(await story.gate(pull)).toBe("failure");
});

test("a kept report does not count once its inputs have changed", async () => {
  const refused = new Outcome({ outcome: "outage", cause: "sign-in", reason: "Refused (400)." });
  await using story = await startAcceptedTask({
    config: { review: { reviewers: 3 } },
    script: { reviewer: ({ name, usual }) => (name === "tests" ? refused : usual()) },
  });
  expect(await story.lastSaid(1)).toMatch(/cannot start[^]*Refused \(400\)[^]*No attempt was used/);

  await story.maintainer.comments(1, "/sw retry");
  await story.maintainer.comments(1, "/sw retry Mind the spelling.");
  expect(panelsOf(story)).toEqual([WHOLE_PANEL, "tests", WHOLE_PANEL]);
});

async function startBuilding(builder: NonNullable<Script["builder"]>) {
  const story = await startAcceptedTask({ script: { builder: () => OUTAGE } });
  story.jobs.takesShortcuts = false;
  story.jobs.script = { builder };
  await story.wait({ seconds: 30 });
  story.jobs.takesShortcuts = true;
  return story;
}

test("edits outlast a cap and an outage, less those out of scope, and reach a branch only once finished", async () => {
  const found: string[] = [];
  await using story = await startBuilding(({ count, context, workspace, write, usual }) => {
    const [source = "", check = ""] = context.slice.scope;
    if (count === 2) {
      write(source, "half a wörd\n");
      write("scratch.txt", "notes\n");
      write(".github/workflows/ci.yml", "on: push\n");
      return AT_CAP;
    }
    found.push(readFileSync(join(workspace, source), "utf8"));
    if (count === 3) {
      write(check, `grep -q half ${source}\n`);
      return OUTAGE;
    }
    // The last attempt leaves the files as it found them.
    const kept = [source, check].map((path) => [path, readFileSync(join(workspace, path), "utf8")] as const);
    const report = usual();
    for (const [path, content] of kept) write(path, content);
    return report;
  });
  const { scope } = story.jobs.callsOf("builder")[0]!.context.slice;
  expect(story.writes.filter((request) => request.includes("/git/commits"))).toEqual([]);

  await story.wait({ seconds: 30 });
  const tickets = ticketsOf(story, "builder");
  expect(tickets.map(({ edits }) => edits?.map(({ path }) => path))).toEqual([
    undefined,
    undefined,
    scope.slice(0, 1),
    scope,
  ]);
  expect(tickets.at(-1)?.version, "the released Action can run it").toBe(1);
  expect(found).toEqual(["half a wörd\n", "half a wörd\n"]);
  expect(story.jobs.callsOf("builder").at(-1)?.prompt).toMatch(/## Unfinished work[^]*"src\/\w+\.txt"/);
  expect(story.jobs.callsOf("reviewer")[0]?.context.change.files).toMatchObject([
    { path: scope[0], patch: expect.stringContaining("+half a wörd") },
    { path: scope[1] },
  ]);
});

test("edits outlast the time limit, but not a change to the same file on the base", async () => {
  await using story = await startBuilding(({ count, usual }) => {
    const report = usual();
    return count === 2 ? new Outcome({ outcome: "failed", reason: "Stopped.", timedOut: true }) : report;
  });
  expect(await story.lastSaid(1)).toContain("the next attempt will start from its edits to 2 files");

  const [source = "", check] = story.jobs.callsOf("builder")[0]!.context.slice.scope;
  await story.maintainer.pushes("main", { [source]: "theirs\n" });
  await story.maintainer.comments(1, "/sw retry");
  expect(ticketsOf(story, "builder")[2]?.edits?.map(({ path }) => path)).toEqual([check]);
});

test("what a crashed agent leaves is not kept, nor edits that fail a check", async () => {
  await using story = await startBuilding(({ count, context, write, usual }) => {
    const report = usual();
    if (count === 2) throw new Error("Out of memory.");
    if (count > 3) return report;
    write(context.slice.scope[0] ?? "", "x".repeat(6 * 1024 * 1024));
    return AT_CAP;
  });

  expect(ticketsOf(story, "builder").map(({ edits }) => edits)).toEqual(Array(4).fill(undefined));
});

test("a merge that is cut off leaves nothing, since its files hold the base's changes too", async () => {
  await using story = await startAcceptedTask({ script: { fixer: () => OUTAGE } });
  const [source = ""] = story.jobs.callsOf("builder")[0]!.context.slice.scope;
  story.jobs.takesShortcuts = false;
  await story.developer.pushes("main", { [source]: "theirs\n" });
  await story.sweep();
  await story.wait({ seconds: 30 });

  expect(ticketsOf(story, "fixer").map(({ merge, edits }) => [Boolean(merge), edits])).toEqual(
    Array(2).fill([true, undefined]),
  );
});
