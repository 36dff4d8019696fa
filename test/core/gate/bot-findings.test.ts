import { describe, expect, test } from "vitest";
import {
  addressed,
  CLAUDE,
  duplicates,
  freeForm,
  inline,
  NO_MORE,
  outsideDiff,
  RABBIT,
  SKIPPED,
  WORKING,
} from "../../support/bot-comments.ts";
import { Conversation } from "./conversation.ts";

const LEAK = "The file handle is never closed";
const REWORDED = "Handle of the file is still not closed on errors";
const FIX = { "src/a.ts": "mended" };
const ELSEWHERE = { "src/b.ts": "other" };
const DEVIN = "devin-ai-integration[bot]";

type Level = "🔴 Critical" | "🟠 Major";
/** Raises one finding on `src/a.ts`, and returns how its bot shows that it is gone. */
type Way = (talk: Conversation, level: Level) => () => unknown;

const inThread =
  (act: (talk: Conversation, body: string) => unknown): Way =>
  (talk, level) => {
    talk.reviews(RABBIT, NO_MORE, [inline(LEAK, level)]);
    return () => act(talk, inline(LEAK, level));
  };
const inBody =
  (act: (talk: Conversation, id: string) => unknown): Way =>
  (talk, level) => {
    const id = talk.reviews(RABBIT, outsideDiff({ title: LEAK, level }));
    return () => act(talk, id);
  };

const WAYS: [string, Way][] = [
  ["marks its thread as addressed", inThread((talk, body) => talk.edits(talk.firstInline, addressed(body)))],
  [
    "replies that it is fixed",
    inThread((talk) => talk.replies(RABBIT, "Thanks.\n\n<!-- <review_comment_addressed> -->")),
  ],
  ["resolves its thread", inThread((talk) => talk.resolves(RABBIT))],
  ["minimises its thread", inThread((talk) => talk.hides(talk.firstInline))],
  ["minimises its review", inBody((talk, id) => talk.hides(id))],
  ["reviews again", inBody((talk) => talk.reviews(RABBIT, NO_MORE))],
  ["approves", inBody((talk) => talk.reviews(RABBIT, "", [], "APPROVED"))],
];

describe.each(WAYS)("when a bot %s", (_name, way) => {
  test("its finding clears once the file has changed, and is back if that is undone", () => {
    const talk = new Conversation();
    const ends = way(talk, "🔴 Critical");
    talk.push(FIX);
    expect(talk.open, "a push alone").toEqual(["B1"]);
    ends();
    expect(talk.gate.state).toBe("success");
    talk.push(ELSEWHERE);
    expect(talk.open).toEqual([]);
    talk.push({ "src/a.ts": "a" });
    expect(talk.open).toEqual(["B1"]);
    talk.push({ "src/a.ts": "mended again" });
    expect(talk.open, "what it said of the first fix does not count for the second").toEqual(["B1"]);
  });

  test.each([[null], [ELSEWHERE]])("nothing clears if the push was %j", (files) => {
    const talk = new Conversation();
    const ends = way(talk, "🟠 Major");
    if (files) talk.push(files);
    ends();
    expect(talk.gate.title).toBe("Held by 1 IMPORTANT (I1)");
  });

  test.each([
    ["a non-writer's pull request", {}, "visitor"],
    ["gate.secondPerson", { gate: { secondPerson: true } }, "developer"],
  ])("a BLOCKER still needs a writer under %s, and a milder finding does not", (_case, config, author) => {
    const openAfter = (level: Level) => {
      const talk = new Conversation(config, author);
      const ends = way(talk, level);
      talk.push(FIX);
      ends();
      talk.reviews(RABBIT, NO_MORE);
      expect(talk.gate.summary).not.toContain("without repeating it");
      return talk.open;
    };
    expect([openAfter("🔴 Critical"), openAfter("🟠 Major")]).toEqual([["B1"], []]);
  });
});

/** Each row plays on a pull request where CodeRabbit has raised I1 about `LEAK`, and gives what is then open. */
type Row = [name: string, play: (talk: Conversation, id: string) => unknown, open: string[]];

function table(title: string, start: (talk: Conversation) => string, rows: Row[]) {
  test.each(rows)(`${title}: %s`, (_name, play, open) => {
    const talk = new Conversation();
    play(talk, start(talk));
    expect(talk.open).toEqual(open);
    const { length } = talk.scene.ledger;
    talk.look();
    expect(talk.scene.ledger, "a second look records nothing").toHaveLength(length);
  });
}

const afterFix =
  (play: Row[1]): Row[1] =>
  (talk, id) => {
    talk.push(FIX);
    play(talk, id);
  };

table("a finding in a review's body", (talk) => talk.reviews(RABBIT, outsideDiff({ title: LEAK })), [
  ["outlasts a notice", afterFix((talk) => talk.reviews(RABBIT, SKIPPED)), ["I1"]],
  ["outlasts a chat", afterFix((talk) => talk.comments(RABBIT, "Yes, that is what I meant.")), ["I1"]],
  ["outlasts another bot's review", afterFix((talk) => talk.reviews(CLAUDE, freeForm())), ["I1"]],
  ["outlasts a lone thread", afterFix((talk) => talk.reviews(RABBIT, "", ["A question."])), ["I1"]],
  [
    "outlasts a review that a person has emptied",
    afterFix((talk) => {
      talk.isDown = true;
      const id = talk.reviews(RABBIT, outsideDiff({ title: LEAK }));
      talk.isDown = false;
      talk.edits(id, NO_MORE, "developer");
    }),
    ["I1"],
  ],
  [
    "outlasts a review from before the fix",
    (talk) => {
      talk.push(ELSEWHERE);
      talk.reviews(RABBIT, NO_MORE);
      talk.push(FIX);
    },
    ["I1"],
  ],
  [
    "keeps its id in other words",
    afterFix((talk) => talk.reviews(RABBIT, outsideDiff({ title: REWORDED }))),
    ["I1"],
  ],
  [
    "needs a new change after a repeat",
    afterFix((talk) => {
      talk.reviews(RABBIT, outsideDiff({ title: REWORDED }));
      talk.push(ELSEWHERE);
      talk.reviews(RABBIT, NO_MORE);
    }),
    ["I1"],
  ],
  [
    "is reopened by a later repeat",
    afterFix((talk) => {
      talk.reviews(RABBIT, NO_MORE);
      talk.reviews(RABBIT, duplicates({ title: "A descriptor leaks" }));
    }),
    ["I1"],
  ],
  [
    "gives way to another fault",
    afterFix((talk) => talk.reviews(RABBIT, outsideDiff({ title: "The index is off by one" }))),
    ["I2"],
  ],
  [
    "is not the same fault in another file",
    (talk) => talk.reviews(RABBIT, outsideDiff({ title: LEAK, path: "src/b.ts" })),
    ["I1", "I2"],
  ],
  [
    "keeps its waiver in other words at the same place",
    (talk) => {
      talk.comments("developer", "/sw waive I1 The process exits here");
      talk.reviews(RABBIT, outsideDiff({ title: REWORDED }));
    },
    [],
  ],
  [
    "lends its waiver to no like fault elsewhere, and to no worse one",
    (talk) => {
      talk.comments("developer", "/sw waive I1 The process exits here");
      talk.reviews(
        RABBIT,
        outsideDiff(
          { title: "The log file handle is never closed", lines: "90-95" },
          { title: LEAK, level: "🔴 Critical" },
        ),
      );
    },
    ["I2", "B1"],
  ],
  [
    "is back when its review is shown again",
    afterFix((talk, id) => {
      talk.hides(id);
      talk.hides(id, false);
    }),
    ["I1"],
  ],
  [
    "stays while the bot that hid it is at work",
    afterFix((talk, id) => {
      talk.comments(RABBIT, "Review in progress");
      talk.hides(id);
    }),
    ["I1"],
  ],
  ["is withdrawn by an edit on the same commit", (talk, id) => talk.edits(id, NO_MORE), []],
  [
    "outlasts an edit after a push to another file",
    (talk, id) => {
      talk.push(ELSEWHERE);
      talk.edits(id, NO_MORE);
    },
    ["I1"],
  ],
  [
    "outlasts a move of its file",
    (talk) => [talk.push({ "lib/a.ts": "a" }, "src/a.ts"), talk.reviews(RABBIT, NO_MORE)],
    ["I1"],
  ],
  [
    "ends once its moved file is mended",
    (talk) => {
      talk.push({ "lib/a.ts": "a" }, "src/a.ts");
      talk.push({ "lib/a.ts": "mended" });
      talk.reviews(RABBIT, NO_MORE);
    },
    [],
  ],
  [
    "ends with the removal of its file",
    (talk) => [talk.push({}, "src/a.ts"), talk.reviews(RABBIT, NO_MORE)],
    [],
  ],
  [
    "outlasts its bot's dismissal of the review after a push to another file",
    (talk, id) => [talk.push(ELSEWHERE), talk.dismisses(id, RABBIT)],
    ["I1"],
  ],
  [
    "ends when its bot dismisses the review and reviews a fix",
    afterFix((talk, id) => [talk.dismisses(id, RABBIT), talk.reviews(RABBIT, NO_MORE)]),
    [],
  ],
  ["is withdrawn by a dismissal on the same commit", (talk, id) => talk.dismisses(id, RABBIT), []],
  [
    "ends with a writer's dismissal",
    (talk, id) => [talk.push(ELSEWHERE), talk.dismisses(id, "developer")],
    [],
  ],
  [
    "is not kept open by a nit about its fix",
    afterFix((talk) => talk.reviews(RABBIT, outsideDiff({ title: "Rename the handle", level: "🟡 Minor" }))),
    ["M1"],
  ],
  [
    "is not kept open by a remark on most of its file",
    afterFix((talk) => talk.reviews(RABBIT, outsideDiff({ title: "Split this file", lines: "1-300" }))),
    ["I2"],
  ],
  ["ends with an edit after its fix", afterFix((talk, id) => talk.edits(id, NO_MORE)), []],
]);

table("a finding in a thread", (talk) => talk.reviews(RABBIT, NO_MORE, [inline(LEAK)]), [
  ["outlasts a review that leaves it out", afterFix((talk) => talk.reviews(RABBIT, NO_MORE)), ["I1"]],
  [
    "outlasts a person's forgery of the bot's mark",
    afterFix((talk) => talk.edits(talk.firstInline, addressed(inline(LEAK)), "developer")),
    ["I1"],
  ],
  [
    "outlasts another bot's word",
    afterFix((talk) => talk.replies(DEVIN, "✅ **Resolved**: It is closed now.")),
    ["I1"],
  ],
  ["is withdrawn by deleting it", (talk) => talk.deletes(talk.firstInline, RABBIT), []],
  ...[LEAK, "A descriptor leaks"].map(
    (title): Row => [
      `is reopened by the duplicate "${title}"`,
      (talk) => {
        talk.resolves("developer");
        talk.reviews(RABBIT, duplicates({ title }), [], "CHANGES_REQUESTED");
      },
      ["I1"],
    ],
  ),
  [
    "stays resolved though the summary of its round lists it",
    (talk) => {
      talk.comments(RABBIT, outsideDiff({ title: LEAK }));
      talk.resolves("developer");
    },
    [],
  ],
  [
    "is reopened by a new thread",
    (talk) => {
      talk.resolves("developer");
      talk.reviews(RABBIT, NO_MORE, [inline(REWORDED)]);
    },
    ["I1"],
  ],
  [
    "is not reopened by a nit about its fix",
    afterFix((talk) => {
      talk.resolves("developer");
      talk.reviews(RABBIT, NO_MORE, [inline("Rename the handle", "🟡 Minor")]);
    }),
    ["M1"],
  ],
  [
    "is reopened by a duplicate that has lost its severity",
    (talk) => {
      talk.resolves("developer");
      talk.reviews(RABBIT, duplicates({ title: REWORDED, level: "🟡 Minor" }));
    },
    ["I1"],
  ],
  [
    "ends with the new thread that reopened it",
    (talk) => {
      talk.resolves("developer");
      talk.reviews(RABBIT, NO_MORE, [inline(REWORDED)]);
      talk.push(FIX);
      talk.edits(talk.scene.pull.threads[1]!.comments[0]!.id, addressed(inline(REWORDED)));
    },
    [],
  ],
  [
    "keeps its waiver in a new thread at the same place",
    (talk) => {
      talk.comments("developer", "/sw waive I1 The process exits here");
      talk.reviews(RABBIT, NO_MORE, [inline(LEAK)]);
    },
    [],
  ],
  [
    "shares its id with no second thread while it is open",
    (talk) => talk.reviews(RABBIT, NO_MORE, [inline(LEAK)]),
    ["I1", "I2"],
  ],
  [
    "is reopened though the server saw the resolution late",
    (talk) => {
      talk.isDown = true;
      talk.resolves("developer");
      talk.isDown = false;
      talk.reviews(RABBIT, duplicates({ title: LEAK }));
    },
    ["I1"],
  ],
  [
    "is cleared by a resolution that follows the repeat",
    (talk) => {
      talk.reviews(RABBIT, duplicates({ title: LEAK }));
      talk.resolves("developer");
    },
    [],
  ],
  [
    "stays resolved through a push that changes nothing of it",
    (talk) => {
      talk.resolves("developer");
      talk.push(FIX);
      talk.push({ "src/a.ts": "a" });
    },
    [],
  ],
  [
    "is reopened when the fix that a person resolved is reverted",
    afterFix((talk) => {
      talk.resolves("colleague");
      talk.push({ "src/a.ts": "a" });
    }),
    ["I1"],
  ],
  [
    "is raised no second time by the author's answer",
    (talk) => {
      talk.resolves("developer");
      talk.comments("developer", `### CRITICAL: ${LEAK}\n\nDone.\n\n### IMPORTANT: Wait for the migration`);
    },
    ["I2"],
  ],
  [
    "can be raised again by the author, in a plain label",
    (talk) => talk.comments("developer", `BLOCKER: ${LEAK}`),
    ["I1", "B1"],
  ],
  ...[`**Blocker:** ${LEAK}`, `[P0] ${LEAK}`, `Wait.\n\nblocker: ${LEAK}`].map(
    (body): Row => [
      `can be made worse by the author, as in ${JSON.stringify(body)}`,
      (talk) => talk.comments("developer", body),
      ["I1", "B1"],
    ],
  ),
  [
    "is raised no second time by the author's answer in one line",
    (talk) => talk.comments("developer", `**Major:** ${LEAK}. It is, by the caller.`),
    ["I1"],
  ],
  [
    "can be raised again by anyone else",
    (talk) => talk.comments("colleague", `### CRITICAL: ${LEAK}`),
    ["I1", "B1"],
  ],
]);

const SESSIONS = "Sessions never expire";

table("a finding in a conversation comment", (talk) => talk.comments(CLAUDE, freeForm(SESSIONS)), [
  ["outlasts a second review of the same commit", (talk) => talk.comments(CLAUDE, freeForm()), ["B1"]],
  [
    "outlasts a second review of the same commit in the same comment",
    (talk, id) => [talk.edits(id, WORKING), talk.edits(id, freeForm())],
    ["B1"],
  ],
  [
    "still ends with a review of a fix after that",
    (talk, id) => {
      talk.edits(id, freeForm());
      talk.push(FIX);
      talk.edits(id, freeForm());
    },
    [],
  ],
  [
    "ends with a later round under another title",
    afterFix((talk) => talk.comments(CLAUDE, "## Re-review\n\nBoth points are dealt with.")),
    [],
  ],
  [
    "outlasts a push that leaves the change alone",
    (talk) => {
      talk.push({});
      talk.comments(CLAUDE, freeForm());
    },
    ["B1"],
  ],
  ["ends with any change, since it names no file", afterFix((talk) => talk.comments(CLAUDE, freeForm())), []],
  [
    "ends so though the server saw it all at once",
    (talk) => {
      talk.isDown = true;
      talk.push(ELSEWHERE);
      talk.comments(CLAUDE, freeForm("The price is added twice"));
      talk.push(FIX);
      talk.isDown = false;
      talk.comments(CLAUDE, freeForm());
    },
    [],
  ],
  [
    "outlasts a review that began before the push",
    (talk) => {
      const id = talk.comments(CLAUDE, WORKING);
      talk.push(FIX);
      talk.edits(id, freeForm());
    },
    ["B1"],
  ],
  ["outlasts its comment's becoming a notice", (talk, id) => talk.edits(id, WORKING), ["B1"]],
  [
    "ends when its comment is rewritten for a fix",
    afterFix((talk, id) => {
      talk.edits(id, WORKING);
      talk.edits(id, freeForm());
    }),
    [],
  ],
  [
    "stays when the rewritten comment lists it",
    afterFix((talk, id) => talk.edits(id, freeForm("Session tokens still never expire"))),
    ["B1"],
  ],
  [
    "lends its id to no other fault there",
    afterFix((talk, id) => talk.edits(id, freeForm("The price is added twice"))),
    ["B2"],
  ],
  [
    "is back if its comment lists it again",
    afterFix((talk, id) => {
      talk.edits(id, freeForm());
      talk.push(ELSEWHERE);
      talk.edits(id, freeForm(SESSIONS));
    }),
    ["B1"],
  ],
  [
    "keeps its id when its comment is deleted for a new one",
    afterFix((talk, id) => {
      talk.deletes(id, CLAUDE);
      talk.comments(CLAUDE, freeForm(SESSIONS));
    }),
    ["B1"],
  ],
]);

const BARE = "Please look at this again.";

table("a bot's request for changes", (talk) => talk.reviews(RABBIT, BARE, [], "CHANGES_REQUESTED"), [
  [
    "is one BLOCKER, however often it is made",
    afterFix((talk) => talk.reviews(RABBIT, BARE, [], "CHANGES_REQUESTED")),
    ["B1"],
  ],
  ["ends with its approval", (talk) => talk.reviews(RABBIT, "", [], "APPROVED"), []],
  ["ends with its dismissal", (talk, id) => talk.dismisses(id, "developer"), []],
  ["outlasts a comment on the same commit", (talk) => talk.reviews(RABBIT, NO_MORE), ["B1"]],
  [
    "gives way to the findings of a later one",
    afterFix((talk) => talk.reviews(RABBIT, NO_MORE, [inline(LEAK, "🟡 Minor")], "CHANGES_REQUESTED")),
    ["M1"],
  ],
  [
    "counts from no unlisted bot",
    (talk) => talk.reviews("linter[bot]", BARE, [], "CHANGES_REQUESTED"),
    ["B1"],
  ],
]);

test("on a non-writer's pull request, a bot cannot be talked out of a BLOCKER", () => {
  const talk = new Conversation({}, "visitor");
  talk.reviews(RABBIT, NO_MORE, [inline(LEAK, "🔴 Critical")]);
  talk.deletes(talk.firstInline, RABBIT);
  const request = talk.reviews(RABBIT, BARE, [], "CHANGES_REQUESTED");
  talk.dismisses(request, RABBIT);
  talk.reviews(RABBIT, "", [], "APPROVED");
  expect(talk.open).toEqual(["B1", "B2"]);
  talk.comments("maintainer", "/sw waive all I have read it");
  expect(talk.open).toEqual([]);
});

test("under gate.secondPerson, hiding a comment clears nothing until the bot has seen the change", () => {
  const talk = new Conversation({ gate: { secondPerson: true } });
  talk.reviews(RABBIT, NO_MORE, [inline(LEAK)]);
  talk.push(FIX);
  talk.hides(talk.firstInline);
  expect(talk.open).toEqual(["I1"]);
});

test("a summary's finding ends with the thread that it restates, and one that it does not restate stays", () => {
  const talk = new Conversation();
  const summary = freeForm(
    "The bounds check lets the last index through",
    "Passwords are written to the log",
  );
  talk.reviews(CLAUDE, summary, [
    "IMPORTANT: Off by one\n\nThis check of the bounds accepts an index past the end.",
  ]);
  expect(talk.open).toEqual(["I1", "B1", "B2"]);
  talk.resolves("developer");
  expect(talk.open).toEqual(["B2"]);
});

test("the gate asks for a fix first, and says why a bot's own resolution is not enough", () => {
  const talk = new Conversation();
  talk.reviews(RABBIT, NO_MORE, [inline(LEAK)]);
  expect(talk.gate.summary).toMatch(/Push a fix\. It clears once coderabbitai\S+ says that[^]*`\/sw fix`/);
  talk.push(ELSEWHERE);
  talk.resolves(RABBIT);
  expect(talk.gate.summary).toContain("A bot's own resolution counts only once the file has changed");
});

test("a bot may name a file by the end of its path, or name one that is not there", () => {
  const talk = new Conversation();
  talk.reviews(RABBIT, outsideDiff({ title: LEAK, path: "a.ts" }, { title: SESSIONS, path: "nowhere.ts" }));
  talk.push(ELSEWHERE);
  talk.reviews(RABBIT, NO_MORE);
  expect(talk.open).toEqual(["I1"]);
});

test("nothing is looked up for a finding until its bot has said something of a later commit", () => {
  const talk = new Conversation();
  talk.reviews(RABBIT, outsideDiff({ title: LEAK }));
  talk.comments(CLAUDE, "## Code review\n\nIMPORTANT: Sessions never expire");
  talk.push(FIX);
  expect([...talk.asked]).toEqual(["guardedPaths", "verdicts"]);
});

test.each([
  ["a new installation", false, []],
  ["a store that replaces a lost one", true, ["I1"]],
])("%s finds a resolved thread and its repeat, in an unknown order", (_name, isRestored, open) => {
  const talk = new Conversation();
  talk.isDown = true;
  talk.reviews(RABBIT, NO_MORE, [inline(LEAK)]);
  talk.resolves("developer");
  talk.reviews(RABBIT, duplicates({ title: LEAK }));
  talk.listeningSince = talk.scene.now + 1;
  if (isRestored) talk.scene.record("restore.noticed", { markers: [] });
  talk.isDown = false;
  talk.look();
  expect(talk.open).toEqual(open);
});

describe("at the upgrade", () => {
  /** Plays these acts with no decision, as a release without these rules would have let them pass. */
  function upgraded(talk: Conversation, acts: () => unknown): string[] {
    talk.isDown = true;
    acts();
    talk.answersSince = talk.scene.now;
    talk.isDown = false;
    talk.look();
    return talk.open;
  }

  test("no earlier review or minimising clears anything, and the next review does", () => {
    const talk = new Conversation();
    const id = talk.reviews(RABBIT, outsideDiff({ title: LEAK }));
    const acts = () => [talk.push(FIX), talk.hides(id), talk.reviews(RABBIT, NO_MORE)];
    expect(upgraded(talk, acts)).toEqual(["I1"]);
    talk.reviews(RABBIT, NO_MORE);
    expect(talk.open).toEqual([]);
  });

  test("no earlier repeat or request for changes holds anything", () => {
    const talk = new Conversation();
    talk.reviews(RABBIT, NO_MORE, [inline(LEAK)]);
    talk.resolves("developer");
    const acts = () => [
      talk.push(FIX),
      talk.reviews(RABBIT, outsideDiff({ title: LEAK })),
      talk.reviews(RABBIT, BARE, [], "CHANGES_REQUESTED"),
    ];
    expect(upgraded(talk, acts)).toEqual([]);
  });
});

describe("/sw waive all", () => {
  test("leaves what was raised or reopened after it was written, and says so", () => {
    const talk = new Conversation();
    talk.reviews(RABBIT, NO_MORE, [inline(LEAK)]);
    talk.resolves("developer");
    talk.comments("colleague", "IMPORTANT: There is no test");
    talk.isDown = true;
    talk.comments("maintainer", "/sw waive all It is a prototype");
    talk.resolves(null);
    talk.isDown = false;
    talk.comments("colleague", "BLOCKER: It drops rows");
    expect(talk.open).toEqual(["I1", "B1"]);
    expect(talk.said).toEqual([expect.stringMatching(/Waived I2\.\s+These came after[^]*I1[^]*B1/)]);
  });

  test.each<[string, (talk: Conversation) => () => unknown]>([
    [
      "a writer's edit",
      (talk) => {
        const id = talk.comments("colleague", "IMPORTANT: There is no test");
        return () => talk.edits(id, "IMPORTANT: It drops rows");
      },
    ],
    [
      "a bot's like remark",
      (talk) => {
        talk.reviews(RABBIT, outsideDiff({ title: LEAK }));
        return () => talk.reviews(RABBIT, duplicates({ title: "It drops rows", lines: "90-95" }));
      },
    ],
  ])("leaves a finding that %s has since put in other words", (_name, raises) => {
    const talk = new Conversation();
    const changes = raises(talk);
    talk.isDown = true;
    talk.comments("maintainer", "/sw waive all It is a prototype");
    changes();
    talk.isDown = false;
    talk.look();
    expect(talk.open).toEqual(["I1"]);
    talk.comments("maintainer", "/sw waive all I have read it");
    expect(talk.open).toEqual([]);
  });

  test("is a writer's alone", () => {
    const talk = new Conversation({}, "visitor");
    talk.comments("colleague", "BLOCKER: It drops rows");
    talk.comments("visitor", "/sw waive all Trust me");
    expect(talk.open).toEqual(["B1"]);
  });
});

test("under gate.secondPerson, only another writer's resolution, dismissal or waiver clears", () => {
  const talk = new Conversation({ gate: { secondPerson: true } });
  talk.reviews("maintainer", "", ["IMPORTANT: One is wrong"]);
  const request = talk.reviews("maintainer", "", [], "CHANGES_REQUESTED");
  talk.resolves("developer");
  talk.dismisses(request, "developer");
  talk.comments("developer", "/sw waive all It is urgent");
  expect(talk.open).toEqual(["I1", "B1"]);
  talk.resolves("colleague");
  talk.dismisses(request, "colleague");
  expect(talk.open).toEqual([]);
});
