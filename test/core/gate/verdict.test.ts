import fc from "fast-check";
import { expect, test } from "vitest";
import { isSameTitle, titleIndex } from "../../../src/core/findings/titles.ts";
import { comment, judge, review, thread } from "./situation.ts";

const COPILOT = "copilot-pull-request-reviewer[bot]";

test("past the limit on threads the gate fails closed, says why, and can be waived", () => {
  const look = judge();
  const overflow = "more than 5,000 review threads";
  expect(look({ overflow }).gate).toMatchObject({
    state: "failure",
    summary: expect.stringContaining(
      "This pull request has more than 5,000 review threads, so some went unread",
    ),
  });
  expect(look({}).gate?.state, "once it is back within the limit").toBe("success");
  expect(look({ overflow }).gate?.title).toBe("Held by 1 BLOCKER (B2)");
  expect(look({ overflow, comments: [comment(1, "/sw waive B2 I read the rest")] }).gate?.state).toBe(
    "success",
  );
});

test("a merge group's commit answers for the pull requests ahead of it too", () => {
  const gate = { name: "slicewise / gate", state: "failure", title: "Held", summary: "" } as const;
  const look = judge([{ pull: 7, head: "other", queueHead: "first", checks: [gate] }]);
  expect(look({}).gate?.state, "its own head is not held").toBe("success");
  expect(look({ queue: { head: "second", checks: [], ahead: [7] } }).gate?.title).toBe("#7: Held");
});

test("a summary that is listed before the thread that it rates is still cleared by that thread", () => {
  const look = judge();
  const reviews = [
    review(2, '**Open (1)**\n- <img alt="High severity"> [Bad rows](#discussion_r1)', COPILOT),
  ];
  expect(look({ reviews }).gate?.title).toBe("Held by 1 IMPORTANT (I1)");
  expect(look({ reviews, threads: [thread(1, "Rows are lost.", COPILOT, "developer")] }).gate?.state).toBe(
    "success",
  );
});

test("a summary is no repeat of a milder thread, or of someone else's", () => {
  const threads = [
    thread(1, "nit: The count is wrong"),
    thread(3, "BLOCKER: The sum is wrong", "maintainer"),
  ];
  const comments = [comment(5, "BLOCKER: The count is wrong\n\nBLOCKER: The sum is wrong")];
  expect(judge()({ threads, comments }).gate?.title).toBe("Held by 3 BLOCKER (B1, B2, B3)");
});

test("a person's later comment that says more than their thread is a finding of its own", () => {
  const threads = [thread(1, "BLOCKER: Missing null check")];
  const comments = [
    comment(5, "BLOCKER: Missing null check in payments"),
    comment(6, "BLOCKER: missing null check!"),
  ];
  expect(judge()({ threads, comments }).gate?.title).toBe("Held by 2 BLOCKER (B1, B2)");
});

/** A review of CodeRabbit's whose findings, each a file and a title, have no threads. */
function outsideDiff(id: number, ...entries: (readonly [string, string])[]) {
  const files = entries.map(
    ([path, title]) =>
      `<details><summary>${path} (1)</summary>\n\n\`${id}\`: _🟠 Major_\n\n**${title}**\n\n</details>`,
  );
  const body = `<details><summary>Outside diff range comments (${files.length})</summary>\n${files.join("\n")}</details>`;
  return review(id, body, "coderabbitai[bot]");
}

const LEAK = ["a.ts", "Close the file"] as const;

test("a finding that a bot lists again in a new summary keeps its id, and its waiver", () => {
  const look = judge();
  const reviews = [outsideDiff(1, LEAK), outsideDiff(2, LEAK)];
  expect(look({ reviews }).gate?.title).toBe("Held by 1 IMPORTANT (I1)");
  const comments = [comment(3, "/sw waive I1 The process exits here")];
  expect(look({ reviews, comments }).gate?.state).toBe("success");
  reviews.push(outsideDiff(4, LEAK));
  expect(look({ reviews, comments }).gate?.state).toBe("success");
  reviews.push(outsideDiff(5, LEAK, LEAK, ["b.ts", "Close the file"]));
  expect(look({ reviews, comments }).gate?.title, "a second, or one elsewhere").toBe(
    "Held by 2 IMPORTANT (I2, I3)",
  );
});

test("a bot's repeat stands by itself once the first summary is dismissed", () => {
  const look = judge();
  const [first, second] = [outsideDiff(1, LEAK), outsideDiff(2, LEAK, ["b.ts", "Check the bounds"])];
  expect(look({ reviews: [first, second] }).gate?.title).toBe("Held by 2 IMPORTANT (I1, I2)");
  const reviews = [{ ...first, state: "DISMISSED" as const }, second, outsideDiff(3, LEAK)];
  expect(look({ reviews: reviews.slice(0, 2) }).gate?.title).toBe("Held by 2 IMPORTANT (I2, I3)");
  expect(look({ reviews }).gate?.title).toBe("Held by 2 IMPORTANT (I2, I3)");
});

test("a push that dismisses a stale approval clears nothing that the approval raised", () => {
  const look = judge();
  const approval = review(1, "IMPORTANT: Add the index before you merge", "colleague", "APPROVED");
  expect(look({ reviews: [approval] }).gate?.title).toBe("Held by 1 IMPORTANT (I1)");
  const reviews = [{ ...approval, state: "DISMISSED" as const }];
  expect(look({ reviews, head: "pushed" }).gate?.title).toBe("Held by 1 IMPORTANT (I1)");
  const again = review(2, "", "colleague", "APPROVED");
  expect(look({ reviews: [...reviews, again], head: "pushed" }).gate?.state).toBe("success");
});

test("the work grows in step with the number of threads", () => {
  function readsFor(size: number): number {
    let reads = 0;
    const counted = <Item extends object>(item: Item): Item =>
      new Proxy(item, {
        get(target, key) {
          reads++;
          return Reflect.get(target, key);
        },
      });
    const ids = Array.from({ length: size }, (_, index) => 2 * index);
    const { MINOR } = judge()({
      threads: ids.map((id) =>
        counted(thread(id, `nit: Fault number ${id}`, "colleague", id % 4 ? null : "developer")),
      ),
      reviews: ids.map((id) =>
        counted(review(id + 1, "", "colleague", id % 8 ? "COMMENTED" : "CHANGES_REQUESTED")),
      ),
      comments: ids.map((id) => counted(comment(100_000 + id, `nit: Fault of another kind, number ${id}`))),
    });
    expect(MINOR?.title).toMatch(new RegExp(`^${size * 1.5} open`));
    expect(Buffer.byteLength(MINOR?.summary ?? "")).toBeLessThan(65_536);
    return reads;
  }
  expect(readsFor(400) / readsFor(100)).toBeLessThan(4.2);
});

test("the index of titles finds exactly what comparing each pair would", () => {
  const title = fc
    .array(fc.constantFrom("a", "B", "b", "c", "d", "!"), { maxLength: 6 })
    .map((words) => words.join(" "));
  const agrees = fc.property(fc.uniqueArray(title, { maxLength: 30 }), title, (titles, wanted) => {
    const found = titleIndex(titles, (item) => item)(wanted);
    expect(found.sort()).toEqual(titles.filter((item) => isSameTitle(wanted, item)).sort());
  });
  fc.assert(agrees, { seed: 1, numRuns: 500 });
});
