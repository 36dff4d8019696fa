import { withoutAcceptanceTests } from "../../change/acceptance-tests.ts";
import type { Verification } from "../../ledger/state.ts";
import { jobName } from "../../ledger/names.ts";
import * as say from "../../messages/verification.ts";
import type { Pull } from "../../model/snapshot.ts";
import { allOf } from "../../model/test-command.ts";
import { needOf } from "../../pull/proof/need.ts";
import type { Turn } from "../../turn/turn.ts";
import type { Proof } from "../../verify/commands-job.ts";
import { ticketThatMade } from "../../worker/commit.ts";
import { testCommandsOn } from "../model/acceptance-tests.ts";
import { casesOf, ownCommandOf } from "../model/cases.ts";
import { everyTest, testsAmong } from "../model/commands.ts";
import { beyondExemption } from "../model/exemptions.ts";
import type { Lane } from "../model/lanes.ts";
import { isBlockerToProve, isRequest } from "../model/requests.ts";

/** Which tests must fail without a change. */

/** A hollow proof is one whose tests pass without the fix. After this many, the fix goes on without a proof. */
const MAX_HOLLOW_PROOFS = 2;

export function proofFor(turn: Turn, lane: Lane, pull: Pull): Proof {
  const { slice } = lane;
  if (!slice) return { proof: null, exemption: say.PROVEN_BY_SLICES };
  if (slice.exemption !== null) return { proof: null, exemption: say.exempt(slice.exemption) };
  // The builder's own tests must fail first, so the tester's stay out of the proof.
  const diff = withoutAcceptanceTests(turn.state, turn.facts.diff(pull.baseHead, pull.head));
  const { mergeBase, files } = diff;
  const changedTests = testsAmong(files, slice);
  if (changedTests.length === files.length) return { proof: null, exemption: say.ONLY_TESTS };
  // A fix slice cannot name its tests beforehand, so it is proven by the repository's commands and whichever it changed.
  const testFiles = slice.provingCommand === null ? changedTests : slice.testFiles;
  const command = slice.provingCommand ?? everyTest(turn.config, slice);
  // A fix may bring a test that the plan never named, and the lines that it needs are not untested.
  const others = changedTests.some((path) => !testFiles.includes(path)) ? needOf(diff, turn.config) : null;
  const more = [...(others?.kind === "run" ? [others.proof.command] : []), ...testCommandsOn(turn, lane)];
  const takesBack = { diff, command: more.length > 0 ? allOf([command, ...more]) : command };
  return { proof: { base: mergeBase, testFiles, command }, exemption: "", takesBack };
}

/** What a planned slice with no proof has changed beyond its reason to have none. A fix slice claims no reason. */
export function overreachOf(turn: Turn, lane: Lane, pull: Pull): Verification["overreach"] {
  const { slice, record } = lane;
  if (!slice || record?.fix || proofFor(turn, lane, pull).proof) return undefined;
  const exemption = slice.exemption ?? "tests-only";
  const paths = beyondExemption(exemption, turn.facts.diff(pull.baseHead, pull.head), turn.config);
  return paths.length > 0 ? { slice: slice.id, exemption, paths } : undefined;
}

/** The slice's criteria and cases, to be tried on its base. The proof shows by itself that its own command fails there. */
export function criteriaOnBase(turn: Turn, lane: Lane, pull: Pull, proof: Proof["proof"]): Proof["onBase"] {
  if (!lane.slice) return undefined;
  const own = [
    ...lane.criteria.map(({ command }) => command),
    ...casesOf(lane).flatMap((each) => ownCommandOf(turn, lane.plan, each) ?? []),
  ];
  const commands = [...new Set(own)].filter((command) => command !== proof?.command);
  if (commands.length === 0) return undefined;
  return { base: turn.facts.diff(pull.baseHead, pull.head).mergeBase, commands };
}

/**
 * The proof that the fix of a request or a BLOCKER still needs, if any. Either may call for new behaviour or only
 * a new name, and code cannot tell which. So any tests that come with the change are run on the code from before
 * it, and the next sheet names each fix that has none which fail there.
 */
export function proofOfFix(
  turn: Turn,
  lane: Lane,
  pull: Pull,
): (Pick<Proof, "proof" | "takesBack"> & { findings: string[]; isRequested: boolean }) | null {
  const { state } = turn;
  const { slice } = lane;
  const needsProof = (id: string): boolean => isRequest(state, id) || isBlockerToProve(state, id);
  const work = state.works.findLast(
    ({ slice: author, hasChanges, findings }) =>
      author === lane.id && hasChanges && findings.some(needsProof),
  );
  const base = work && ticketThatMade(state, work.commit)?.head;
  if (!work || !base) return null;

  const findings = work.findings.filter(needsProof);
  const isRequested = findings.some((id) => isRequest(state, id));
  const wasTried = state.tickets.some(
    ({ job, settled }) => job === jobName.proveFix(pull.number, pull.head) && settled?.outcome === "done",
  );
  // A BLOCKER's proof gets one try, and a fix slice's own proof may be the very same.
  if (!isRequested && (wasTried || proofFor(turn, lane, pull).proof?.base === base)) return null;
  const since = state.verifications.filter((item) => item.pull === pull.number && item.seq > work.seq);
  const hollow = since.filter(({ commands }) =>
    commands.some(({ stage, exitCode }) => stage === "proof-base" && exitCode === 0),
  );
  const isProven = state.provenFixes.some(
    (proven) => proven.seq > work.seq && findings.every((id) => proven.findings.includes(id)),
  );
  if (isProven || since.some(({ passed }) => passed) || hollow.length >= MAX_HOLLOW_PROOFS) return null;

  const diff = withoutAcceptanceTests(state, turn.facts.diff(base, pull.head));
  const { files } = diff;
  const testFiles = testsAmong(files, slice);
  if (testFiles.length === 0 || testFiles.length === files.length) return null;
  const command = everyTest(turn.config, slice);
  // A slice's own verification takes this fix's hunks back with the rest. A landing's has no proof to rerun.
  const takesBack = slice || diff.mergeBase !== base ? undefined : { diff, command };
  return { proof: { base, testFiles, command }, takesBack, findings, isRequested };
}
