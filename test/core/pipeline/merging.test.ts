import { occasion, writeName } from "../../../src/core/ledger/names.ts";
import { sliceBranch } from "../../../src/core/model/branches.ts";
import { GATE_CHECK } from "../../../src/core/model/checks.ts";
import type { Check } from "../../../src/core/model/snapshot.ts";
import { MINUTE, SECOND } from "../../../src/core/model/time.ts";
import { PULL, thread } from "../gate/situation.ts";
import {
  after,
  all,
  allowsOnly,
  branchRules,
  check,
  checksLag,
  commented,
  config,
  done,
  finding,
  pull,
  recorded,
  refused,
  retried,
  times,
} from "./changes.ts";
import { landing, loneSlice, sliceOfMany } from "./mergeable.ts";
import { AWAITS_A_PERSON, FIXES, merges, waitsFor } from "./outcomes.ts";
import { type Change, SELF, TASK } from "./scene.ts";
import { looked, type Next, noted, table, waited } from "./table.ts";

const clearBut = (asks: string): Next => ({ phase: "land", asks, isGateGreen: true });
const NOT_YET: Next = { ...merges(), wants: [] };
const MERGE = writeName.merge(10, "head");
const refusedTwice = (message?: string) =>
  all(refused(MERGE, 405, message), looked, refused(MERGE, 405, message));
const justGivenAccess: Change = (scene) => scene.writers.fresh.push("newcomer");
const gate = (state: Check["state"], fields: Partial<Check> = {}) =>
  check(GATE_CHECK, state, { isOwn: true, ...fields });

const sharedWithRedPull: Change = (scene) => {
  const checks = [{ name: GATE_CHECK, state: "failure" as const, title: "Held by B1", summary: "" }];
  scene.otherVerdicts = [{ pull: 11, head: "head", queueHead: null, checks }];
};

table("the merge", loneSlice, [
  ["waits until GitHub shows the green gate", [checksLag], { ...NOT_YET, mergeAwaitsChecks: true }],
  [
    "is held by another pull request on the same commit",
    [sharedWithRedPull],
    { phase: "land", asks: "#10 is held by #11" },
  ],
  [
    "names that pull request though GitHub's title names another",
    [sharedWithRedPull, checksLag, gate("failure", { title: "#12: Held by B1" })],
    { phase: "land", asks: "#10 is held by #11" },
  ],
  ["is not held by a title alone", [checksLag, gate("failure", { title: "#11: Held by B1" })], NOT_YET],
  [
    "is left to a person under merge: manual",
    [config({ merge: "manual" })],
    clearBut("#10 is ready to merge"),
  ],
  [
    "is held by what someone said who has just been given write access",
    [commented("newcomer", "BLOCKER: It shouts."), justGivenAccess],
    { ...FIXES, records: ["BLOCKER: It shouts."] },
  ],
  ["is not sent again once it is done", [done(MERGE)], NOT_YET],
  [
    "is tried again five seconds after a refusal, with no word to anyone",
    [refused(MERGE, 405)],
    { ...NOT_YET, wakesIn: 5 * SECOND },
  ],
  ["is sent again then", [refused(MERGE, 405), after(5 * SECOND)], merges()],
  [
    "goes to a person after a second refusal",
    [refusedTwice()],
    { ...clearBut("GitHub refused to merge a pull request"), wakesIn: MINUTE },
  ],
  ["is sent at once after a retry", [times(2, refused(MERGE, 405)), retried()], merges()],
  [
    "is not held by a refusal of another commit",
    [times(2, refused(writeName.merge(10, "older"), 409))],
    merges(),
  ],
]);

const question = (resolvedBy: string | null = null) =>
  pull({ threads: [thread(1, "Why so?", "stranger", resolvedBy)] });
const mustResolveThreads = branchRules({ mustResolveThreads: true });

table("a branch rule", loneSlice, [
  [
    "that requires approval goes to a person",
    [branchRules({ approvals: 2 }), pull({ reviewDecision: "REVIEW_REQUIRED" })],
    { ...clearBut("#10 needs approval on GitHub"), mentions: "2 approving reviews" },
  ],
  [
    "holds the merge for requested changes",
    [pull({ reviewDecision: "CHANGES_REQUESTED" })],
    clearBut("#10 needs approval on GitHub"),
  ],
  ["is met once GitHub has its approvals", [branchRules({ approvals: 2 })], merges()],
  [
    "that requires resolved threads goes to a person",
    [mustResolveThreads, question()],
    clearBut("#10 has 1 unresolved thread"),
  ],
  ["is met once they are resolved", [mustResolveThreads, question("maintainer")], merges()],
  ["is all that makes a mere question hold the merge", [question()], merges()],
]);

const REFUSED = clearBut("GitHub refused to merge a pull request");
const TRIES_AGAIN: Next = { ...REFUSED, wants: merges().wants };
const blocked = all(pull({ mergeState: "BLOCKED" }), question(), refusedTwice());
const soon = after(5 * SECOND);

table(
  "a refused merge",
  [...loneSlice, blocked],
  [
    ["waits its turn while nothing changes", [soon], { ...REFUSED, wakesIn: 55 * SECOND }],
    ["is not hurried by a comment", [commented("stranger", "Any news?"), soon], REFUSED],
    ["is not hurried while GitHub works out its state", [pull({ mergeState: "UNKNOWN" }), soon], REFUSED],
    ["is tried again for a new merge state", [pull({ mergeState: "CLEAN" }), soon], TRIES_AGAIN],
    ["is tried again for a resolved thread", [question("maintainer"), soon], TRIES_AGAIN],
    ["is tried again for a check", [check("deploy", "success"), soon], TRIES_AGAIN],
    ["is tried again for a changed rule", [branchRules({ approvals: 1 }), soon], TRIES_AGAIN],
    ["pauses even after a change", [pull({ mergeState: "CLEAN" })], { ...REFUSED, wakesIn: 5 * SECOND }],
    [
      "is tried only once for each change",
      [pull({ mergeState: "CLEAN" }), looked, refused(MERGE, 405), soon],
      REFUSED,
    ],
    [
      "looks for changed rules between its hourly tries",
      [times(5, refused(MERGE, 405))],
      { ...REFUSED, wakesIn: 5 * MINUTE },
    ],
    ["stops looking after a day", [times(25, refused(MERGE, 405))], { ...REFUSED, wakesIn: 60 * MINUTE }],
  ],
);

const NO_METHOD = clearBut("No merge method is allowed for #10");

table("a slice", loneSlice, [
  ["gets a merge commit where it cannot be squashed", [allowsOnly("merge", "rebase")], merges("merge")],
  ["is rebased as a last resort", [allowsOnly("rebase")], merges("rebase")],
  ["is merged as a rule allows", [branchRules({ mergeMethods: ["rebase"] })], merges("rebase")],
  [
    "is not rebased where commits must be signed",
    [allowsOnly("rebase"), branchRules({ mustBeSigned: true })],
    NO_METHOD,
  ],
  [
    "gets no merge commit where history must be linear",
    [allowsOnly("merge"), branchRules({ mustBeLinear: true })],
    NO_METHOD,
  ],
]);

const noMergeCommits = refused(MERGE, 405, "Merge commits are not allowed on this repository.");
const noSquashes = refused(MERGE, 405, "Squash merges are not allowed on this repository.");

table("a landing", landing, [
  ["is squashed where history must be linear", [branchRules({ mustBeLinear: true })], merges("squash")],
  ["is squashed where commits must be signed", [branchRules({ mustBeSigned: true })], merges("squash")],
  ["is squashed once a merge commit is refused", [noMergeCommits, soon], merges("squash")],
  [
    "is squashed once an unsigned commit is refused",
    [refused(MERGE, 405, "Commits must have verified signatures."), soon],
    merges("squash"),
  ],
  ["keeps its method through any other refusal", [refused(MERGE, 405), soon], merges("merge")],
  [
    "is rebased once a squash is refused too",
    [noMergeCommits, looked, noSquashes, soon],
    { ...REFUSED, wants: merges("rebase").wants },
  ],
  [
    "tries its methods in turn, and slowly, once all are refused",
    [allowsOnly("merge", "squash"), noMergeCommits, noSquashes, looked, noMergeCommits, after(5 * MINUTE)],
    { ...REFUSED, wants: merges("squash").wants },
  ],
  ["forgets what was refused at a retry", [noMergeCommits, retried()], merges("merge")],
]);

const ENQUEUE = writeName.enqueue(10, "head", 0);
const [joined, inQueue] = [
  done(ENQUEUE),
  pull({ isQueued: true, queue: { head: "group", checks: [], ahead: [] } }),
];
const QUEUED: Next = { phase: "land", says: "#10 is in the merge queue", isGateGreen: true };
const GIVEN_A_MINUTE: Next = { ...QUEUED, records: ["wait.started"], wakesIn: MINUTE };
const JOINS: Next = { ...QUEUED, wants: ["enqueue head"] };
const JOINS_AGAIN: Next = { ...JOINS, records: ["queue.left"] };
const stopped = recorded("task.stopped", { by: "stranger", byWriter: false, how: "closed" });
const STOPPED: Next = { phase: undefined, asks: "Stopped by stranger" };

table(
  "a merge queue",
  [...loneSlice, branchRules({ hasMergeQueue: true })],
  [
    ["is joined, in place of a merge", [], JOINS],
    [
      "is not joined without a required approval",
      [pull({ reviewDecision: "REVIEW_REQUIRED" })],
      clearBut("#10 needs approval on GitHub"),
    ],
    ["is not joined if a person has done so", [inQueue], { ...QUEUED, records: ["queue.noticed"] }],
    ["is given a minute to show the pull request", [joined], GIVEN_A_MINUTE],
    [
      "is given a minute to show a merge",
      [joined, after(30 * MINUTE)],
      { ...GIVEN_A_MINUTE, records: ["queue.left", "wait.started"] },
    ],
    [
      "that drops the pull request goes to a person",
      [joined, waited(MINUTE)],
      { ...clearBut("#10 left the merge queue without merging"), records: ["queue.left"] },
    ],
    ["is joined again after a retry", [joined, after(MINUTE), retried()], JOINS_AGAIN],
    [
      "is left for a new finding",
      [joined, inQueue, finding("BLOCKER")],
      { ...FIXES, wants: ["dequeue", "run fixer on head"] },
    ],
    [
      "is joined again if it was the App that left",
      [joined, done(writeName.leaveQueue(ENQUEUE)), after(MINUTE)],
      JOINS_AGAIN,
    ],
    ["is left when the task stops", [joined, inQueue, stopped], { ...STOPPED, wants: ["dequeue"] }],
    [
      "is joined where only a refused merge tells of it",
      [branchRules({}), refused(MERGE, 405, "Changes must be made through the merge queue")],
      JOINS,
    ],
    [
      "that the App may not join is for a person to join",
      [refused(ENQUEUE, 403)],
      { ...clearBut("GitHub refused to queue a pull request"), mentions: "Merge when ready" },
    ],
    [
      "is left if a person joined it for the App",
      [refused(ENQUEUE, 403), inQueue, stopped],
      { ...STOPPED, wants: ["dequeue"] },
    ],
    [
      "that the App may not leave is for a person to leave, and is tried again",
      [joined, inQueue, finding("BLOCKER"), refused(writeName.leaveQueue(ENQUEUE), 403), soon],
      {
        phase: "review",
        asks: "GitHub refused to take a pull request out of the merge queue",
        wants: ["dequeue", "run fixer on head"],
        mentions: "may still merge",
      },
    ],
    [
      "that names no commit yet is looked at again",
      [joined, pull({ isQueued: true })],
      { ...QUEUED, records: ["wait.started"], wakesIn: 5 * SECOND },
    ],
    [
      "that names none for an hour goes to a person",
      [
        joined,
        pull({ isQueued: true }),
        recorded("wait.started", { occasion: occasion.atHead("merge-group", 10, "head") }),
        after(60 * MINUTE),
      ],
      clearBut("#10 is stuck in the merge queue"),
    ],
    [
      "says why it was left",
      [joined, stopped, done(writeName.leaveQueue(ENQUEUE))],
      { ...STOPPED, wants: ["comment: unqueued"], records: ["queue.left"], mentions: "its task was stopped" },
    ],
    [
      "is left if GitHub shows the App's entry only after a stop",
      [joined, stopped, noted("queue.left"), inQueue],
      { ...STOPPED, wants: ["dequeue"] },
    ],
    [
      "is left if the App joined it at a later try",
      [refused(ENQUEUE), recorded("queue.left", { pull: 10 }), joined, inQueue, stopped],
      { ...STOPPED, wants: ["dequeue"] },
    ],
    [
      "is done with once it is left, though the reply to joining was lost",
      [
        recorded("write.intended", { name: ENQUEUE, marker: "m" }),
        stopped,
        done(writeName.leaveQueue(ENQUEUE)),
      ],
      { ...STOPPED, wants: ["comment: unqueued"], records: ["queue.left"] },
    ],
    ["is not left twice", [joined, stopped], STOPPED],
  ],
);

const queuedByPerson = all(inQueue, noted("queue.noticed"));
const theirs = finding("BLOCKER", { source: "slicewise" });
const stoppedByWriter = recorded("task.stopped", { by: "maintainer", byWriter: true, how: "command" });
const HANDED_OVER: Next = { phase: undefined, says: "Stopped by maintainer", isGateGreen: true };
const TAKEN_OUT: Next = { ...AWAITS_A_PERSON, wants: ["dequeue"] };
const takenOut: Change = (scene) => {
  const { seq } = scene.ledger.findLast(({ event }) => event.type === "queue.noticed")!;
  done(writeName.undoQueuing(10, seq))(scene);
};
const seenOut = noted("queue.left");
const notInQueue = pull({ isQueued: false, queue: null });

table(
  "a pull request that a person queued",
  [...loneSlice, branchRules({ hasMergeQueue: true })],
  [
    ["stays despite a finding that they could see", [theirs, queuedByPerson], AWAITS_A_PERSON],
    [
      "stays under merge: manual",
      [config({ merge: "manual" }), queuedByPerson],
      clearBut("#10 is ready to merge"),
    ],
    ["is taken out for a later finding", [queuedByPerson, theirs], TAKEN_OUT],
    [
      "is taken out for a later finding, though they overrode another",
      [theirs, queuedByPerson, finding("MINOR", { source: "slicewise" })],
      TAKEN_OUT,
    ],
    [
      "is taken out for a finding that the App had not yet shown",
      [theirs, inQueue, commented("maintainer", "IMPORTANT: It shouts.")],
      { ...FIXES, wants: ["dequeue", ...FIXES.wants!], records: ["IMPORTANT: It shouts.", "queue.noticed"] },
    ],
    [
      "stays while a check that they did not wait for runs",
      [check("build", "pending"), queuedByPerson],
      waitsFor("build"),
    ],
    [
      "is taken out if its green gate closes",
      [queuedByPerson, check("build", "pending")],
      { ...waitsFor("build"), wants: ["dequeue"] },
    ],
    [
      "is taken out when a writer stops the task, and its gate stays closed until then",
      [queuedByPerson, stoppedByWriter],
      { ...HANDED_OVER, wants: ["dequeue"], isGateGreen: false },
    ],
    ["stays when a stranger does", [queuedByPerson, stopped], STOPPED],
    [
      "is left to people if they queued it after a stop",
      [stoppedByWriter, queuedByPerson, theirs],
      { ...HANDED_OVER, isGateGreen: false },
    ],
    [
      "says why it was taken out",
      [queuedByPerson, theirs, takenOut, notInQueue],
      { ...AWAITS_A_PERSON, wants: ["comment: unqueued"], records: ["queue.left"], mentions: "B1 came up" },
    ],
    [
      "stays if they queue it again",
      [queuedByPerson, theirs, takenOut],
      { ...AWAITS_A_PERSON, wants: ["comment: unqueued"], records: ["queue.left", "queue.noticed"] },
    ],
    [
      "is forgotten if they take it out",
      [queuedByPerson, theirs, notInQueue],
      { ...AWAITS_A_PERSON, records: ["queue.left"] },
    ],
    [
      "is theirs though the App had joined and left before",
      [joined, done(writeName.leaveQueue(ENQUEUE)), seenOut, queuedByPerson, theirs],
      TAKEN_OUT,
    ],
    [
      "stays if they queued it after the App's entry dropped out and the task was stopped",
      [joined, after(MINUTE), seenOut, stoppedByWriter, inQueue],
      HANDED_OVER,
    ],
    [
      "stays if they queued it after the App was refused and the task was stopped",
      [refused(ENQUEUE, 403), stoppedByWriter, seenOut, inQueue],
      HANDED_OVER,
    ],
    [
      "stays despite a finding that they could see, after the App's entry dropped out",
      [joined, after(MINUTE), seenOut, theirs, queuedByPerson],
      AWAITS_A_PERSON,
    ],
    [
      "is queued by the App once it is clear again",
      [joined, done(writeName.leaveQueue(ENQUEUE)), seenOut, queuedByPerson, takenOut, notInQueue],
      { ...JOINS, records: ["queue.left"] },
    ],
  ],
);

function mergedBy(login: string): Change {
  return (scene) => {
    scene.commit(scene.pull.baseBranch, "squashed", scene.commits.get(scene.pull.head)!.files);
    scene.setPull({ state: "merged", merge: { by: { login, isBot: login === SELF }, commit: "squashed" } });
  };
}

const movedOn: Change = (scene) => scene.branches.set(scene.pull.headBranch, "later");

function otherPull(state: "open" | "closed", baseBranch: string): Change {
  return (scene) => scene.otherPulls.push({ ...PULL, number: 11, state, baseBranch });
}

const BRANCH = sliceBranch(TASK, "s1");
const MOVES_ON: Next = {
  phase: "review",
  says: "Opening the landing pull request",
  wants: ["delete-branch", "pull"],
  records: ["pull.merged"],
};
const KEEPS_BRANCH: Next = { ...MOVES_ON, wants: ["pull"] };
const pastGate = (openGate: string | null): Next => ({
  ...MOVES_ON,
  event: { type: "pull.merged", openGate },
});

table("a merged slice", sliceOfMany, [
  ["is recorded, and its branch deleted", [mergedBy(SELF)], pastGate(null)],
  [
    "is clean if a person merged it under a green gate",
    [gate("success"), mergedBy("maintainer")],
    pastGate(null),
  ],
  [
    "is noted if they did not wait for the gate",
    [gate("pending", { title: "Verifying #10" }), mergedBy("maintainer")],
    pastGate("Verifying #10"),
  ],
  [
    "is noted if the only green checks are not the App's gate",
    [
      gate("success", { isOwn: false }),
      gate("success", { name: "slicewise / MINOR" }),
      mergedBy("maintainer"),
    ],
    pastGate("The gate had not reported"),
  ],
  ["keeps a branch that holds something more", [mergedBy(SELF), movedOn], KEEPS_BRANCH],
  [
    "keeps a branch that is the base of an open pull request",
    [otherPull("open", BRANCH), mergedBy(SELF)],
    { ...KEEPS_BRANCH, isGateGreen: true },
  ],
  [
    "keeps no branch for one with another base",
    [otherPull("open", "main"), mergedBy(SELF)],
    { ...MOVES_ON, isGateGreen: true },
  ],
  ["keeps no branch for a closed one", [otherPull("closed", BRANCH), mergedBy(SELF)], MOVES_ON],
]);
