/** A person's pull request whose ledger is put back or lost, while GitHub keeps what it was shown. */

import { expect, test } from "vitest";
import { DEFAULT_CONFIG } from "../../../src/core/config/schema.ts";
import { decide } from "../../../src/core/decide.ts";
import { withFinding, withMarker } from "../../../src/core/ledger/marks.ts";
import { GATE_CHECK } from "../../../src/core/model/checks.ts";
import { factKey } from "../../../src/core/model/facts.ts";
import type { Comment } from "../../../src/core/model/snapshot.ts";
import { checkOf } from "../pipeline/changes.ts";
import { Scene, SELF } from "../pipeline/scene.ts";
import { comment, PULL, review, situationOf, thread } from "./situation.ts";

class Watched extends Scene {
  constructor() {
    super();
    this.now = 0;
    this.pull = PULL;
    this.config = DEFAULT_CONFIG;
    this.writers = { fresh: ["colleague", "developer"], cached: ["colleague", "developer"] };
    this.commit("work", "head", { "a.txt": "a" });
  }

  /** Decides once, shows the checks, and gives the decision. */
  look(listeningSince = 0) {
    const { pull, ledger, config, now } = this;
    const facts = new Map<string, unknown>();
    for (;;) {
      const outcome = decide({
        ...situationOf(pull),
        number: pull.number,
        ledger,
        config,
        now,
        facts,
        listeningSince,
      });
      if (outcome.kind === "belongs-to-task") throw new Error("This pull request is no task's.");
      if (outcome.kind === "needs-facts") {
        for (const request of outcome.requests) facts.set(factKey(request), this.answer(request));
        continue;
      }
      for (const { type, ...data } of outcome.events) this.record(type, data);
      const sent = outcome.projections.flatMap((one) => (one.kind === "check" ? [one.check] : []));
      const kept = pull.checks.filter(({ name }) => !sent.some((check) => check.name === name));
      const shown = sent.map((check) =>
        checkOf(check.name, check.state, { ...check, isOwn: true, url: pull.url }),
      );
      this.setPull({ checks: [...kept, ...shown] });
      return { ...outcome, sent };
    }
  }

  /** Adds comments, a minute after the last, and decides. */
  say(...bodies: string[]) {
    this.now += 60_000;
    const added = bodies.map(
      (body, index): Comment => ({ ...comment(this.now + index, body), createdAt: this.now }),
    );
    this.setPull({ comments: [...this.pull.comments, ...added] });
    return this.look();
  }

  get gate() {
    return this.pull.checks.find(({ name }) => name === GATE_CHECK)!;
  }

  get said() {
    return JSON.stringify(this.recorded("write.queued"));
  }

  loseLedger(from = 0) {
    this.ledger = this.ledger.slice(0, from);
    this.now += 60_000;
  }

  /** Makes the checks those of a release that kept no records in them. */
  stripRecords() {
    const checks = this.pull.checks.map((check) => ({
      ...check,
      summary: check.summary.replace(/\n\n<!--.*$/, ""),
    }));
    this.setPull({ checks });
  }
}

test("a waiver that was written before its finding had an id waives nothing", () => {
  const scene = new Watched();
  scene.say("BLOCKER: This loses data", "/sw waive B1 A guess");
  expect(scene.gate.state, "read in one go").toBe("failure");
  expect(scene.said).toMatch(/Nothing was waived.*This loses data/);

  // GitHub lists this waiver late. It was written after the finding's comment, and before that was read.
  scene.setPull({ comments: [...scene.pull.comments, comment(1, "BLOCKER: The key is logged")] });
  scene.look();
  scene.setPull({ comments: [...scene.pull.comments, comment(2, "/sw waive B2 Another guess")] });
  scene.look();
  expect(scene.gate.title).toBe("Held by 2 BLOCKER (B1, B2)");

  scene.say("/sw waive B1 B2 Now I have read them");
  expect(scene.gate.state).toBe("success");
});

test.each(["/sw waive B1 It is meant", "/sw budget $50", "/review", "/sw retry"])(
  "`%s` is not obeyed again after a restore, and people are told once",
  (command) => {
    const scene = new Watched();
    scene.say("BLOCKER: This loses data");
    const backup = scene.ledger.length;
    scene.say(command);
    expect(scene.recorded("write.queued").map(({ write }) => write.kind)).toContain("react");
    scene.loseLedger(backup);
    scene.look();
    expect(scene.recorded("comment.handled")).toEqual([]);
    expect(scene.recorded("ticket.issued")).toEqual([]);
    expect(scene.gate.state).toBe("failure");
    expect(scene.said).toContain("These commands have no effect now");
    expect(scene.look().events).toEqual([]);
  },
);

test("a backup that is up to date goes unnoticed, and an upgrade rewrites no check", () => {
  const scene = new Watched();
  scene.say("BLOCKER: This loses data", "MINOR: A dull word", "/sw budget $50");
  expect(scene.look()).toMatchObject({ events: [], sent: [] });
  scene.stripRecords();
  expect(scene.look()).toMatchObject({ events: [], sent: [] });
});

test("a lost ledger's ids are not given out again, and a second loss loses no more", () => {
  const scene = new Watched();
  scene.say("BLOCKER: One", "BLOCKER: Two");
  scene.say("/sw waive B2 It is meant");
  scene.setPull({ comments: [] });
  for (const next of ["B3", "B4"]) {
    scene.loseLedger();
    scene.say(`BLOCKER: Call it ${next}`);
    expect(scene.gate.summary).toMatch(
      new RegExp(`\\*\\*B1\\*\\*.*One[^]*\\*\\*${next}\\*\\*.*Call it ${next}`),
    );
    expect(scene.gate.summary).not.toContain("**B2**");
  }
});

test.each([
  ["a gate from before there were records", 1, (scene: Watched) => scene.stripRecords()],
  ["more findings than a record has room for", 200, () => {}],
])("with %s, a lost ledger holds the gate until a writer has looked", (_what, count, change) => {
  const scene = new Watched();
  scene.say(...Array.from({ length: count }, (_, index) => `BLOCKER: Fault ${index}`));
  expect(scene.gate.summary.length).toBeLessThan(65_535);
  change(scene);
  scene.setPull({ comments: [] });
  scene.loseLedger();
  scene.look();
  expect(scene.recorded("finding.raised").at(-1)?.finding).toMatchObject({
    id: `B${count + 1}`,
    title: expect.stringContaining("lost its records of findings"),
  });
  expect(scene.gate.state).toBe("failure");
});

test("a finding that was added to a resolved thread stays open when the store is lost", () => {
  const scene = new Watched();
  const resolved = thread(1, "A question", "colleague", "colleague");
  scene.setPull({ threads: [resolved] });
  scene.look();
  const reply = { ...resolved.comments[0]!, ...comment(5, "BLOCKER: It is back"), kind: "inline" as const };
  scene.setPull({ threads: [{ ...resolved, comments: [...resolved.comments, reply] }] });
  scene.look();
  scene.loseLedger();
  scene.look(scene.now);
  expect(scene.gate.title).toBe("Held by 1 BLOCKER (B1)");
});

test("an automatic review that was lost in flight is not paid for again, and is no pass", () => {
  const scene = new Watched();
  scene.config = { ...DEFAULT_CONFIG, review: { ...DEFAULT_CONFIG.review, auto: true } };
  scene.look();
  expect(scene.recorded("ticket.issued")).toHaveLength(1);
  scene.loseLedger();
  scene.look();
  expect(scene.recorded("ticket.issued")).toEqual([]);
  expect(scene.gate).toMatchObject({
    state: "failure",
    summary: expect.stringContaining("was not completed"),
  });

  scene.commit("work", "next", { "a.txt": "b" });
  scene.look();
  expect(scene.recorded("ticket.issued"), "new code is reviewed").toHaveLength(1);
});

test("a posted review alone shows the loss, is not paid for again, and keeps its threads' ids", () => {
  const scene = new Watched();
  scene.config = { ...DEFAULT_CONFIG, review: { ...DEFAULT_CONFIG.review, auto: true } };
  scene.setPull({
    reviews: [review(2, withMarker("Review round 1", "abc123"), SELF)],
    threads: [thread(1, withFinding("Mended since", "B2"), SELF, "colleague")],
  });
  scene.say("BLOCKER: This loses data");
  expect(scene.recorded("ticket.issued")).toEqual([]);
  expect(scene.gate.title).toBe("Held by 1 BLOCKER (B3)");
});

test("a review that the backup has under way, and that has since ended, is not taken up again", () => {
  const scene = new Watched();
  scene.say("/review");
  const backup = scene.ledger.length;
  scene.say("/sw stop");
  scene.loseLedger(backup);
  expect(scene.look().writes.map(({ write }) => write.kind)).not.toContain("dispatch");
  expect(scene.gate.state).toBe("success");
});

test("a review that is still the one under way goes on after a restore", () => {
  const scene = new Watched();
  scene.say("/review");
  const backup = scene.ledger.length;
  scene.say("MINOR: A dull word");
  scene.loseLedger(backup);
  scene.look();
  expect(scene.recorded("restore.noticed")).toHaveLength(1);
  expect(scene.recorded("ticket.issued")).toHaveLength(1);
  expect(scene.gate.state).toBe("pending");
});

test("two pull requests on one commit each keep their record in its gate", () => {
  const scene = new Watched();
  scene.say("BLOCKER: This loses data");
  const { pull: first, ledger } = scene;
  scene.ledger = [];
  scene.setPull({ number: 2, url: "https://github.test/2", comments: [] });
  expect(scene.look().events, "the first one's record says nothing of the second").toEqual([]);

  scene.ledger = ledger;
  scene.pull = { ...first, comments: [], checks: scene.pull.checks };
  scene.loseLedger();
  scene.look();
  expect(scene.gate.title).toBe("Held by 1 BLOCKER (B1)");
});
