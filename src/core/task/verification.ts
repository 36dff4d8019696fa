import type { CommandRun } from "../../ticket/result.ts";
import { TICKET_VERSION, type VerifyTicket } from "../../ticket/ticket.ts";
import { WRONG_RESULT } from "../messages/runs.ts";
import * as say from "../messages/verification.ts";
import { VERIFY_CHECK } from "../model/checks.ts";
import type { Progress } from "../model/progress.ts";
import type { Pull } from "../model/snapshot.ts";
import { lastRetry, type State, type Verification } from "../model/state.ts";
import { DONE, runJob, TICKET_MINUTES } from "../runs/job.ts";
import type { Turn } from "../turn/turn.ts";
import type { Lane } from "./lanes.ts";

/** The verification that speaks for the pull request's head. A retry or a re-run asks for a new one. */
export function verificationOf(state: State, pull: Pull): Verification | undefined {
  const last = state.verifications.findLast((item) => item.pull === pull.number && item.head === pull.head);
  if (!last) return undefined;
  const isRerun = state.reruns.some(
    ({ sha, check, seq }) => sha === pull.head && check === VERIFY_CHECK && seq > last.seq,
  );
  return isRerun || (!last.passed && lastRetry(state) > last.seq) ? undefined : last;
}

/** The failures since the pull request last passed, or a writer last said to retry. */
export function recentFailures(state: State, pull: Pull): Verification[] {
  const recent = state.verifications.filter(
    (item) => item.pull === pull.number && item.seq > lastRetry(state),
  );
  return recent.slice(recent.findLastIndex(({ passed }) => passed) + 1);
}

export function runVerification(turn: Turn, lane: Lane, pull: Pull): Progress {
  const { config } = turn;
  const criteria = lane.lands ? lane.criteria.map(({ command }) => command) : [];
  const commands = [...new Set([...config.verify, ...criteria])];
  const { proof, exemption } = proofFor(turn, lane, pull);

  return runJob(turn, {
    name: `verify/${pull.number}/${pull.head}`,
    activity: say.verifying(pull.number),
    head: pull.head,
    capUsd: 0,
    findings: [],
    tier: () => null,
    ticket: ({ id, head }) => ({
      version: TICKET_VERSION,
      id,
      kind: "verify",
      head,
      setup: config.setup,
      env: config.env,
      timeoutMinutes: TICKET_MINUTES,
      commands,
      proof,
    }),
    receive: (result, _ticket, run) => {
      if (result.kind !== "verify") return { outcome: "failed", reason: WRONG_RESULT };
      const failure = result.commands.find((command) => !wentAsItShould(command));
      if (!failure) {
        // The repository's code ran beside the result file, so the file alone is never believed.
        const jobPassed = run.jobs.some(
          ({ name, conclusion }) => name === "verify" && conclusion === "success",
        );
        if (!jobPassed) return { outcome: "outage", reason: say.JOB_DISAGREES };
        const skipped = notRun(result.commands, commands, proof);
        if (skipped.length > 0) return { outcome: "failed", reason: say.leftUnrun(skipped) };
      }
      turn.record("verification.finished", {
        verification: {
          pull: pull.number,
          head: pull.head,
          passed: !failure,
          note: failure ? say.whyFailed(failure) : exemption,
          commands: result.commands,
          url: run.url,
        },
      });
      return DONE;
    },
  });
}

function proofFor(
  turn: Turn,
  { slice, fix }: Lane,
  pull: Pull,
): { proof: VerifyTicket["proof"]; exemption: string } {
  if (!slice) return { proof: null, exemption: say.PROVEN_BY_SLICES };
  if (fix) return { proof: null, exemption: say.exempt("fix") };
  const { testFiles, provingCommand, exemption } = slice;
  if (exemption !== null || provingCommand === null) return { proof: null, exemption: say.exempt(exemption) };
  const diff = turn.facts.diff(pull.baseHead, pull.head);
  return { proof: { base: diff.mergeBase, testFiles, command: provingCommand }, exemption: "" };
}

function wentAsItShould({ stage, exitCode }: CommandRun): boolean {
  return stage === "proof-base" ? exitCode !== 0 && exitCode !== null : exitCode === 0;
}

function notRun(
  ran: readonly CommandRun[],
  commands: readonly string[],
  proof: VerifyTicket["proof"],
): string[] {
  const proofStages = ["proof-base", "proof-head"];
  const expected = [
    ...commands.map((command) => ({ stage: "verify", command })),
    ...(proof ? proofStages.map((stage) => ({ stage, command: proof.command })) : []),
  ];
  return expected
    .filter(({ stage, command }) => !ran.some((run) => run.stage === stage && run.command === command))
    .map(({ command }) => command);
}
