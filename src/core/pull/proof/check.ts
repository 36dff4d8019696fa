import { weakenedTests } from "../../change/weakened-tests.ts";
import { findingsOn, setSystemBlockers } from "../../findings/findings.ts";
import { wasAskedFor } from "../../gate/asked-checks.ts";
import { untestedIn } from "../../hunks/outcomes.ts";
import { causeName, jobName } from "../../ledger/names.ts";
import type { Finding } from "../../ledger/state.ts";
import * as say from "../../messages/proof.ts";
import { PROOF_CHECK } from "../../model/checks.ts";
import { isProven, type ProofStanding } from "../../model/proof.ts";
import type { CheckState, Pull } from "../../model/snapshot.ts";
import type { CheckView } from "../../model/verdict.ts";
import { fingerprintOf } from "../../review/rounds.ts";
import type { Progress } from "../../turn/progress.ts";
import type { Turn } from "../../turn/turn.ts";
import { runCommands } from "../../verify/commands-job.ts";
import { obstacleTo } from "../obstacle.ts";
import { isKeptFromSecrets } from "../secrets.ts";
import { type Proving, provingOf, subjectOf } from "./standing.ts";

/**
 * Moves the proof of a person's pull request on, and returns its check if it has one. A proof that falls short is a
 * system blocker, so that a writer can waive it for this content as they would any finding.
 */
export function advanceProof(turn: Turn, pull: Pull): CheckView | null {
  if (!needsProof(turn, pull)) {
    setSystemBlockers(turn, pull.number, "proof", []);
    return null;
  }
  const proving = provingOf(turn, pull);
  const { need, attempt, standing } = proving;
  const finding = findingOfProof(turn, pull);
  const isWaived = Boolean(finding?.cleared);
  const progress = standing === "running" ? run(turn, pull, proving) : null;
  if (!isWaived && isDueUnasked(turn, pull, proving)) startProof(turn, pull, null);

  const state = stateOf(standing);
  const key = fingerprintOf(turn, pull);
  const diff = turn.facts.diff(pull.baseHead, pull.head);
  const outcomes = isProven(standing) ? attempt?.run?.lineOutcomes : undefined;
  const url = attempt?.run?.url ?? null;
  setSystemBlockers(
    turn,
    pull.number,
    "proof",
    state === "failure" ? [{ key, url, ...say.blocker(standing) }] : [],
  );
  return {
    name: PROOF_CHECK,
    state: isWaived && state !== "success" ? "neutral" : state,
    ...say.proofCheck({
      standing,
      attempt,
      progress,
      finding,
      isSealed: attempt?.isSealed ?? pull.isFork,
      isWholeSuite: need.kind === "run" && need.isWholeSuite,
      weakened: weakenedTests(diff.files),
      untested: untestedIn(turn, diff, pull.head, outcomes ? [outcomes] : []),
    }),
  };
}

/** Begins an attempt, and returns whether it runs on a fork's terms. `by` is null if nobody had to ask. */
export function startProof(turn: Turn, pull: Pull, by: string | null): boolean {
  const isSealed = isKeptFromSecrets(turn, pull);
  turn.record("proof.started", { pull: pull.number, subject: subjectOf(turn, pull), by, isSealed });
  return isSealed;
}

/** A stop must cost nothing, so the pull requests that a task left are proven only on request. */
export function needsProof({ config, state, situation }: Turn, pull: Pull): boolean {
  const isOthers = pull.author.login !== situation.self;
  return (config.proof.others && isOthers) || wasAskedFor(state, pull.number, "proof");
}

/** The open or waived finding about the proof of this very content. */
export function findingOfProof(turn: Turn, pull: Pull): Finding | undefined {
  const wanted = causeName("proof", fingerprintOf(turn, pull));
  return findingsOn(turn.state, [pull.number]).findLast(
    ({ cause, cleared }) => cause === wanted && cleared?.how !== "lapsed",
  );
}

/** Only a writer's own branch is run with no command. Anyone else's push would start a run on their say alone. */
export function followsPushes({ facts }: Turn, pull: Pull): boolean {
  return !pull.isFork && facts.isWriter(pull.author.login, { fresh: false });
}

function isDueUnasked(turn: Turn, pull: Pull, { standing, attempt, need }: Proving): boolean {
  const isRerun =
    need.kind === "run" &&
    stateOf(standing) === "failure" &&
    turn.state.reruns.some(
      ({ sha, check, seq }) => sha === pull.head && check === PROOF_CHECK && seq > (attempt?.seq ?? Infinity),
    );
  return (standing === "awaits-command" || isRerun) && followsPushes(turn, pull);
}

function stateOf(standing: ProofStanding): CheckState {
  if (standing === "exempt" || isProven(standing)) return "success";
  if (standing === "draft" || standing === "running") return "pending";
  return standing === "awaits-command" ? "action_required" : "failure";
}

/** Runs the proof. A whole suite then runs on the base as it is, since it may have been failing there already. */
function run(
  turn: Turn,
  { number: pull, head, baseHead, isFork }: Pull,
  { need, attempt }: Proving,
): Progress | null {
  if (need.kind !== "run" || !attempt) return null;
  const { proof } = need;
  const common = { isFork: attempt.isSealed ?? isFork, isOptional: true, exemption: "" };
  const progress = attempt.run
    ? runCommands(turn, {
        ...common,
        name: jobName.proof(pull, attempt.seq, "control"),
        activity: say.checkingBase(pull),
        head: proof.base,
        commands: [proof.command],
        proof: null,
        record: (outcome) => turn.record("proof.controlled", { pull, outcome }),
      })
    : runCommands(turn, {
        ...common,
        name: jobName.proof(pull, attempt.seq, "change"),
        activity: say.proving(pull),
        head,
        commands: [],
        proof,
        takesBack: { diff: turn.facts.diff(baseHead, head), command: proof.command },
        record: (outcome) => turn.record("proof.ran", { pull, outcome }),
      });
  const obstacle = obstacleTo(turn, `proof-${pull}`, progress);
  if (obstacle)
    turn.record("proof.abandoned", { pull, headline: obstacle.headline, advice: obstacle.ask.advice });
  return progress;
}
