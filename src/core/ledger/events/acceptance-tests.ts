import { z } from "zod";
import { event } from "./event.ts";

const { string, int, array, object } = z;

/** An acceptance test is named by the ledger position of its `test.written`. */
const test = int();

export const acceptanceTestEvents = [
  /** `commit` is on no branch. It holds the base, and all that the tester wrote in that run. */
  event("test.written", {
    criterion: string(),
    command: string(),
    commit: string(),
    files: array(object({ path: string(), mode: string(), sha: string() })),
  }),
  /** The tester gave no test for this criterion, and is not asked again under this plan. */
  event("test.forgone", { criterion: string(), reason: string() }),
  event("test.failed-on-base", { test }),
  /** The lane's branch was seen to hold the test. */
  event("test.joined", { test, lane: string() }),
  /** A reviewer found for the test, and against the fixer's dispute. */
  event("test.upheld", { test, reason: string() }),
  /**
   * The test no longer counts. It is `hollow` if it did not fail on the base, `displaced` if a branch has another
   * file at its path, and `wrong` if a reviewer said so. `by` is the writer who waived it.
   */
  event("test.withdrawn", {
    test,
    how: z.enum(["hollow", "displaced", "wrong", "waived"]),
    reason: string(),
    by: string().optional(),
  }),
] as const;
