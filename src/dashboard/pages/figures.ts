/** How far a task has come, at a glance. */

import { html } from "hono/html";
import { PHASES, type Phase } from "../../core/model/labels.ts";
import type { TaskSummary, TaskView } from "../../core/view/task.ts";
import { count } from "../../core/messages/format.ts";
import { dollars, slicesToMerge, usage } from "../../core/view/words.ts";
import { type Html, meter, NOTHING, openFindings, SLICE_TONES, TASK_TONES, type Tone } from "./parts.ts";

const PHASE_NAMES: Readonly<Record<Phase, string>> = {
  understand: "Understand",
  plan: "Plan",
  build: "Build",
  review: "Review",
  uat: "Accept",
  land: "Land",
  done: "Done",
};

export function sliceMeter({ slices }: TaskSummary): Html | null {
  return share(slicesToMerge(slices).map(({ state }) => SLICE_TONES[state]));
}

export function proofMeter({ proof }: TaskSummary): Html | null {
  return share(Array.from({ length: proof.total }, (_, index) => (index < proof.proven ? "good" : "idle")));
}

function share(tones: readonly Tone[]): Html | null {
  if (tones.length === 0) return null;
  const done = tones.filter((tone) => tone === "good").length;
  return html`<span class="share"><span>${done} <span class="quiet">of ${tones.length}</span></span>${meter(tones)}</span>`;
}

export function phases({ phase, state }: TaskSummary): Html | false {
  if (phase === null || state === "stopped") return false;
  const steps = PHASES.map((step, index) =>
    step === phase
      ? html`<li class="${TASK_TONES[state]}" aria-current="step">${PHASE_NAMES[step]}</li>`
      : html`<li class="${index < PHASES.indexOf(phase) ? "passed" : ""}"><span>${PHASE_NAMES[step]}</span></li>`,
  );
  return html`<ol class="phases" aria-label="Phases">${steps}</ol>`;
}

export function figures(task: TaskView): Html {
  const badges = openFindings(task);
  const countOf = (wanted: string): number => task.findings.filter(({ state }) => state === wanted).length;
  const open = countOf("open");
  const left = countOf("left") > 0 ? ` · ${countOf("left")} left` : "";
  const cleared = `${countOf("cleared")} cleared${left} · ${count(task.rounds.length, "round")}`;
  return html`<dl class="panel figures">
    <div><dt>Slices merged</dt><dd>${sliceMeter(task) ?? NOTHING}</dd></div>
    <div><dt>Criteria proven</dt><dd>${proofMeter(task) ?? NOTHING}</dd></div>
    <div><dt>Open findings</dt><dd>${open}<small class="badges">${open > 0 ? badges : cleared}</small></dd></div>
    <div><dt>Cost</dt><dd>${dollars(task.cost)}<small>${usage(task.cost)}</small></dd></div>
  </dl>`;
}
