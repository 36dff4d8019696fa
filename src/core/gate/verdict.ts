import { isOpen } from "../findings/findings.ts";
import * as say from "../messages/checks.ts";
import { GATE_CHECK, severityCheck } from "../model/checks.ts";
import { SEVERITIES, type Severity } from "../model/severity.ts";
import type { CheckView } from "../model/verdict.ts";
import type { GateInput } from "./input.ts";
import { gating } from "./threshold.ts";

export function checksFor(input: GateInput, configProblems: readonly string[]): CheckView[] {
  const bySeverity = SEVERITIES.map((severity) => judgeSeverity(input, severity));
  const gates = [...bySeverity, ...input.otherGates];
  return [...gates, judgeGate(input, gates, configProblems)];
}

function judgeSeverity(input: GateInput, severity: Severity): CheckView {
  const open = input.findings.filter((finding) => isOpen(finding) && finding.severity === severity);
  const whenOpen = gating(open, input.thresholds).length > 0 ? "failure" : "neutral";
  const whenEmpty = input.awaitsReview ? "pending" : "success";
  return {
    name: severityCheck(severity),
    state: open.length > 0 ? whenOpen : whenEmpty,
    ...say.severityCheck(input, severity),
  };
}

function judgeGate(
  input: GateInput,
  gates: readonly CheckView[],
  configProblems: readonly string[],
): CheckView {
  const { hold } = input;
  const holding = gating(input.findings, input.thresholds);
  const failed = gates.find(({ state }) => state === "failure");
  const waiting = gates.find(({ state }) => state === "pending" || state === "action_required");
  const view = (state: CheckView["state"], title: string): CheckView => ({
    name: GATE_CHECK,
    state,
    title,
    summary: say.gateSummary(input, gates, holding, configProblems),
  });

  if (holding.length > 0) return view("failure", say.heldBy(holding));
  if (failed) return view("failure", failed.title);
  if (hold) return view(hold.ask ? "action_required" : "pending", hold.headline);
  if (waiting) return view(waiting.state, waiting.title);
  return view("success", say.clearToMerge(input));
}
