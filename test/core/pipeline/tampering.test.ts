import { writeName } from "../../../src/core/ledger/names.ts";
import type { Comment } from "../../../src/core/model/snapshot.ts";
import { MINUTE, SECOND } from "../../../src/core/model/time.ts";
import { comment } from "../gate/situation.ts";
import {
  accepted,
  after,
  all,
  commented,
  offered,
  posted,
  pull,
  recorded,
  retried,
  times,
} from "./changes.ts";
import { loneSlice } from "./mergeable.ts";
import { AWAITS_ACCEPTANCE, merges } from "./outcomes.ts";
import { type Change, SELF } from "./scene.ts";
import { decided, type Next, table } from "./table.ts";

/** Changes the App's newest comment a second later, or deletes it if `change` gives null. */
function touched(change: (own: Comment, scene: Parameters<Change>[0]) => Comment | null): Change {
  return (scene) => {
    scene.now += SECOND;
    const apply = (comments: readonly Comment[]) => {
      const own = comments.findLast(({ author }) => author.login === SELF);
      return comments.flatMap((each) => (each === own ? (change(own, scene) ?? []) : each));
    };
    scene.setPull({ comments: apply(scene.pull.comments) });
    scene.taskComments = apply(scene.taskComments);
  };
}

function editedBy(login: string): Change {
  return touched((own, { now, firstEdits }) => {
    if (!firstEdits.has(own.id)) firstEdits.set(own.id, now);
    return { ...own, edit: { at: now, by: { login, isBot: login === SELF } } };
  });
}

const edited = editedBy("developer");
const hidden = touched((own) => ({ ...own, isHidden: true }));
const deleted = touched(() => null);
const accepts = commented("maintainer", "/uat accept");
const postedAgain: Change = (scene) => posted(scene.recorded("offer.made").at(-1)!.offer.name)(scene);
const replaced = all(edited, decided, postedAgain);

const ACCEPTED: Next = { ...merges(), records: ["offer.accepted"] };
const OFFERS_AGAIN: Next = {
  phase: "uat",
  says: "Posting the acceptance sheet",
  wants: ["comment: offer"],
  records: ["post.tampered", "offer.voided", "offer.made"],
};
const refuses = (what: string): Next => ({
  ...OFFERS_AGAIN,
  wants: ["comment: offer", "comment: reply"],
  mentions: `The acceptance sheet was ${what}, so your comment did not count`,
});

table(
  "a sheet",
  loneSlice.filter((step) => step !== accepted),
  [
    ["that is edited is offered again", [edited], { ...OFFERS_AGAIN, mentions: "so here it is again" }],
    ["that is hidden is offered again", [hidden], OFFERS_AGAIN],
    ["that is deleted is offered again", [deleted, after(MINUTE)], OFFERS_AGAIN],
    [
      "that GitHub does not list yet is given a minute",
      [deleted],
      { ...AWAITS_ACCEPTANCE, wakesIn: 59 * SECOND },
    ],
    ["that Slicewise edited itself can be accepted", [editedBy(SELF), accepts], ACCEPTED],
    ["cannot be accepted after an edit", [edited, accepts], refuses("edited by developer")],
    [
      "cannot be accepted in the second of an edit",
      [accepts, after(-SECOND), edited],
      refuses("edited by developer"),
    ],
    [
      "cannot be accepted between an edit and its undoing",
      [edited, accepts, edited],
      refuses("edited by developer"),
    ],
    ["cannot be accepted while hidden", [hidden, accepts], refuses("hidden")],
    ["cannot be accepted once deleted", [deleted, accepts], refuses("deleted")],
    ["is accepted by a comment from before its first edit", [accepts, edited, edited], ACCEPTED],
    [
      "is not accepted so if GitHub has no history of the edits",
      [accepts, edited, (scene) => scene.firstEdits.clear()],
      refuses("edited by developer"),
    ],
    ["that was accepted stays so", [accepted, edited, deleted, after(MINUTE)], merges()],
    [
      "that has just been posted again cannot be accepted yet",
      [replaced, accepts],
      { ...AWAITS_ACCEPTANCE, wants: ["comment: reply"], mentions: "edited by developer, so your comment" },
    ],
    ["that was posted again a minute ago can be accepted", [replaced, after(MINUTE), accepts], ACCEPTED],
    ["is posted a third time", [replaced, edited], OFFERS_AGAIN],
    [
      "is not posted a fourth time, and a person is asked",
      [times(2, replaced), edited],
      { phase: "uat", asks: "Something keeps changing the acceptance sheet", records: OFFERS_AGAIN.records },
    ],
    [
      "is posted a fourth time after a retry",
      [times(2, replaced), edited, decided, retried()],
      { ...OFFERS_AGAIN, records: [] },
    ],
    [
      "that a later one has superseded may be edited freely",
      [edited, recorded("offer.voided", { name: writeName.offer(1), reason: "" }), offered],
      AWAITS_ACCEPTANCE,
    ],
  ],
);

function says(body: string): Change {
  return (scene) => {
    scene.now += SECOND;
    scene.taskComments.push({
      ...comment(100 + scene.taskComments.length, body, "maintainer"),
      createdAt: scene.now,
    });
  };
}

const option = { answer: "Yes", example: "Hello, Ana", tradeOff: "It is longer" };
const asked: Change[] = [
  loneSlice[0]!,
  pull({ state: "closed" }),
  recorded("scouts.reported", { research: [] }),
  recorded("questions.asked", { questions: [{ question: "By first name?", options: [option, option] }] }),
  posted(writeName.questions, "task"),
];
const ASKS_AGAIN: Next = {
  phase: "understand",
  says: "Posting the questions",
  wants: ["comment: questions"],
  records: ["post.tampered"],
};
const REFUSES_ANSWER: Next = {
  ...ASKS_AGAIN,
  wants: ["comment: questions", "comment: reply"],
  mentions: "The list of questions was edited by developer, so your comment did not count",
};
const ANSWERED: Next = {
  phase: "understand",
  says: "Writing the plan",
  wants: ["run planner on base", "react"],
  records: ["questions.answered"],
};

table("the planner's questions", asked, [
  ["are asked again after an edit", [edited], ASKS_AGAIN],
  ["take no /sw answer after an edit", [edited, says("/sw answer")], REFUSES_ANSWER],
  ["take no /uat accept after an edit", [edited, says("/uat accept")], REFUSES_ANSWER],
  ["take no reply after an edit", [edited, says("1b")], { ...REFUSES_ANSWER, records: ["post.tampered"] }],
  ["take a /sw answer from before an edit", [says("/sw answer"), edited], ANSWERED],
  [
    "take an answer to their new copy",
    [edited, decided, posted(writeName.questionsAgain(1), "task"), after(MINUTE), says("/sw answer")],
    ANSWERED,
  ],
]);
