import * as say from "../../messages/verification.ts";
import type { Pull } from "../../model/snapshot.ts";
import { allOf } from "../../model/test-command.ts";
import { needOf } from "../../pull/proof/need.ts";
import type { Turn } from "../../turn/turn.ts";
import type { Proof } from "../../verify/commands-job.ts";
import { ticketThatMade } from "../../worker/commit.ts";
import { everyTest, testsAmong } from "../model/commands.ts";
import type { Lane } from "../model/lanes.ts";

/** Which tests must fail without a change. */

/** A hollow proof is one whose tests pass without the fix. After this many, the fix goes on without a proof. */
const MAX_HOLLOW_PROOFS = 2;

export function proofFor(turn: Turn, { slice }: Lane, pull: Pull): Proof {
  if (!slice) return { proof: null, exemption: say.PROVEN_BY_SLICES };
  if (slice.exemption !== null) return { proof: null, exemption: say.exempt(slice.exemption) };
  const diff = turn.facts.diff(pull.baseHead, pull.head);
  const { mergeBase, files } = diff;
  const changedTests = testsAmong(files, slice);
  if (changedTests.length === files.length) return { proof: null, exemption: say.ONLY_TESTS };
  // A fix slice cannot name its tests beforehand, so it is proven by the repository's commands and whichever it changed.
  const testFiles = slice.provingCommand === null ? changedTests : slice.testFiles;
  const command = slice.provingCommand ?? everyTest(turn.config, slice);
  // A fix may bring a test that the plan never named, and the lines that it needs are not untested.
  const others = changedTests.some((path) => !testFiles.includes(path)) ? needOf(diff, turn.config) : null;
  const takesBack = {
    diff,
    command: others?.kind === "run" ? allOf([command, others.proof.command]) : command,
  };
  return { proof: { base: mergeBase, testFiles, command }, exemption: "", takesBack };
}

/**
 * The proof that a `/uat fix` still needs, if any. The request may be for new behaviour or only a new name,
 * and code cannot tell which. So any tests that come with the change must fail on the code that the person
 * saw, and the next sheet names each request that has no such tests.
 */
export function proofOfRequestedFix(
  turn: Turn,
  lane: Lane,
  pull: Pull,
): (Pick<Proof, "proof" | "takesBack"> & { findings: string[] }) | null {
  const { state } = turn;
  const { slice } = lane;
  const requested = state.requestedFixes.map(({ findingId }) => findingId);
  const work = state.works.findLast(
    ({ slice: author, hasChanges, findings }) =>
      author === lane.id && hasChanges && findings.some((id) => requested.includes(id)),
  );
  const base = work && ticketThatMade(state, work.commit)?.head;
  if (!work || !base) return null;

  const findings = work.findings.filter((id) => requested.includes(id));
  const since = state.verifications.filter((item) => item.pull === pull.number && item.seq > work.seq);
  const hollow = since.filter(({ commands }) =>
    commands.some(({ stage, exitCode }) => stage === "proof-base" && exitCode === 0),
  );
  const isProven = state.provenFixes.some(
    (proven) => proven.seq > work.seq && findings.every((id) => proven.findings.includes(id)),
  );
  if (isProven || since.some(({ passed }) => passed) || hollow.length >= MAX_HOLLOW_PROOFS) return null;

  const diff = turn.facts.diff(base, pull.head);
  const { files } = diff;
  const testFiles = testsAmong(files, slice);
  if (testFiles.length === 0 || testFiles.length === files.length) return null;
  const command = everyTest(turn.config, slice);
  // A slice's own verification takes this fix's hunks back with the rest. A landing's has no proof to rerun.
  const takesBack = slice || diff.mergeBase !== base ? undefined : { diff, command };
  return { proof: { base, testFiles, command }, takesBack, findings };
}
