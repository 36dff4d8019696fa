import { observeCoverage } from "../../gate/coverage.ts";
import type { GateInput } from "../../gate/input.ts";
import { thresholdsOf } from "../../gate/threshold.ts";
import { WAITING_FOR_SLICES } from "../../messages/landing.ts";
import { verifyCheck } from "../../messages/verification.ts";
import { VERIFY_CHECK } from "../../model/checks.ts";
import type { CheckView } from "../../model/verdict.ts";
import type { ObservedPull } from "../../pull/observe-pull.ts";
import type { Progress } from "../../turn/progress.ts";
import type { Turn } from "../../turn/turn.ts";
import { acceptanceCheck } from "../acceptance/sheet.ts";
import { findingsOf, type Lane } from "../model/lanes.ts";
import { isReviewed } from "./pipeline.ts";
import { verificationOf } from "./verification.ts";

/** The gate's input for one of our own pull requests, whose gate is green only at the end of the pipeline. */
export function judgeOwnPull(
  turn: Turn,
  lane: Lane,
  observed: ObservedPull,
  stage: (Progress & { readonly isClear?: boolean }) | null,
): GateInput {
  const { pull } = observed;
  const verification = verificationOf(turn, pull);
  const verify: CheckView = {
    name: VERIFY_CHECK,
    state: verification ? (verification.passed ? "success" : "failure") : "pending",
    ...verifyCheck(verification),
  };
  const reviewed = isReviewed(turn, lane, pull);
  return {
    ...observed,
    findings: findingsOf(turn, lane),
    thresholds: thresholdsOf(turn.config, "slices"),
    coverage: observeCoverage(turn, pull, reviewed ? "current" : "none"),
    awaitsReview: !reviewed,
    otherGates: lane.lands ? [verify, acceptanceCheck(turn, pull)] : [verify],
    hold: stage?.isClear ? null : (stage ?? WAITING_FOR_SLICES),
  };
}
