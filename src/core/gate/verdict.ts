import { gating, isOpen } from "../findings/findings.ts";
import * as say from "../messages/checks.ts";
import { GATE_CHECK, severityCheck } from "../model/checks.ts";
import { isAtLeast, SEVERITIES, type Severity } from "../model/severity.ts";
import type { CheckView } from "../model/verdict.ts";
import type { Case } from "./input.ts";

export function checksFor(subject: Case, configProblems: readonly string[]): CheckView[] {
  const bySeverity = SEVERITIES.map((severity) => judgeSeverity(subject, severity));
  const gates = [...bySeverity, ...subject.otherGates];
  return [...gates, judgeGate(subject, gates, configProblems)];
}

function judgeSeverity(subject: Case, severity: Severity): CheckView {
  const open = subject.findings.filter((finding) => isOpen(finding) && finding.severity === severity);
  const whenOpen = isAtLeast(severity, subject.threshold) ? "failure" : "neutral";
  const whenEmpty = subject.awaitsReview ? "pending" : "success";
  return {
    name: severityCheck(severity),
    state: open.length > 0 ? whenOpen : whenEmpty,
    ...say.severityCheck(subject, severity),
  };
}

function judgeGate(subject: Case, gates: readonly CheckView[], configProblems: readonly string[]): CheckView {
  const { hold } = subject;
  const holding = gating(subject.findings, subject.threshold);
  const failed = gates.find(({ state }) => state === "failure");
  const waiting = gates.find(({ state }) => state === "pending" || state === "action_required");
  const view = (state: CheckView["state"], title: string): CheckView => ({
    name: GATE_CHECK,
    state,
    title,
    summary: say.gateSummary(subject, gates, holding, configProblems),
  });

  if (holding.length > 0) return view("failure", say.heldBy(holding));
  if (failed) return view("failure", failed.title);
  if (hold) return view(hold.ask ? "action_required" : "pending", hold.headline);
  if (waiting) return view(waiting.state, waiting.title);
  return view("success", say.clearToMerge(subject));
}
