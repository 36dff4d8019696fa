import { isOpen } from "../findings/findings.ts";
import { fit } from "../markdown/write/defuse.ts";
import * as say from "../messages/checks.ts";
import { GATE_CHECK } from "../model/checks.ts";
import { MAX_BODY_BYTES } from "../model/effects.ts";
import { readsBackAs } from "../model/same-text.ts";
import { worstSeverity } from "../model/severity.ts";
import type { Check } from "../model/snapshot.ts";
import type { CheckView } from "../model/verdict.ts";
import { showLabels } from "../turn/labels.ts";
import type { Turn } from "../turn/turn.ts";
import { heldPull } from "./holds.ts";
import type { GateInput } from "./input.ts";
import { recordOnGate } from "./record.ts";
import { otherVerdicts, worstOf } from "./shared-commit.ts";
import { checksFor } from "./verdict.ts";

/** Shows an open pull request's verdict: as checks on its head and its merge group, and as labels. */
export function publishVerdict(turn: Turn, input: GateInput): void {
  const { pull } = input;
  const checks = checksFor(input, turn.situation.configProblems).map((check) => ({
    ...check,
    summary: fit(check.summary, MAX_BODY_BYTES),
  }));
  const others = otherVerdicts(turn, pull);
  const onHead = [{ pull: pull.number, checks }, ...others.filter(({ head }) => head === pull.head)];
  const shown = worstOf(onHead);
  const held = heldPull(turn.situation.number, input, checks, shown);
  const weakening = input.guarding?.weakening;
  turn.shareVerdict({
    pull: pull.number,
    head: pull.head,
    queueHead: pull.queue?.head ?? null,
    checks,
    ...(weakening && { weakening }),
    held,
  });
  showChecks(turn, input, pull.head, pull.checks, shown);
  if (pull.queue) {
    const inGroup = [{ pull: pull.number, checks }, ...others];
    showChecks(turn, input, pull.queue.head, pull.queue.checks, worstOf(inGroup));
  }

  showLabels(turn, pull, {
    severity: worstSeverity(input.findings.filter(isOpen)),
    needsPerson: input.hold?.ask !== undefined,
  });
}

function showChecks(
  turn: Turn,
  input: GateInput,
  sha: string,
  shown: readonly Check[],
  wanted: readonly CheckView[],
): void {
  const { pull } = input;
  const ours = shown.filter(({ isOwn }) => isOwn);
  const leftOver = ours
    .filter(
      ({ name, state }) => !["success", "neutral"].includes(state) && !wanted.some((w) => w.name === name),
    )
    .map(({ name }) => say.noLongerApplies(name));
  // Pressing "Re-run" resets GitHub's suite, which only a new run completes.
  const reruns = turn.situation.signals.flatMap((signal) =>
    signal.kind === "rerun" && signal.sha === sha ? [signal] : [],
  );

  for (const check of [...wanted, ...leftOver]) {
    const current = ours.find(({ name }) => name === check.name);
    const isRerun = reruns.some((rerun) => rerun.check === null || rerun.check === check.name);
    const { summary, isShown } =
      check.name === GATE_CHECK && sha === pull.head
        ? recordOnGate(turn, input, check.summary, current?.summary ?? "")
        : { summary: check.summary, isShown: readsBackAs(current?.summary ?? "", check.summary) };
    if (isShown && current?.state === check.state && readsBackAs(current.title, check.title) && !isRerun)
      continue;
    const pendingId = current?.state === "pending" ? current.id : null;
    turn.show({ kind: "check", sha, check: { ...check, summary }, detailsUrl: pull.url, pendingId });
  }
}
