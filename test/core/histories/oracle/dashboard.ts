/** Once the App has shown all that it knows, the dashboard says what the labels, the checks and the comments say. */

import { ownGateIn } from "../../../../src/core/model/checks.ts";
import { SEVERITIES } from "../../../../src/core/model/severity.ts";
import type { Decision } from "../../../../src/core/turn/decision.ts";
import { summariseTask, type TaskSummary, viewTask } from "../../../../src/core/view/task.ts";
import { slicesToMerge } from "../../../../src/core/view/words.ts";
import type { History } from "../history.ts";
import { TASK } from "../world/world.ts";
import { promised } from "./breach.ts";

const NAME = { repository: "owner/sample", number: TASK };
const NEEDS_YOU = "sw:needs-you";

export function judgeDashboard(history: History, decision: Decision) {
  const { ledger } = history.store;
  if (!ledger.some(({ event }) => event.type === "task.started")) return;
  const task = summariseTask(NAME, ledger);
  judgeTask(history, task);
  judgeSlices(history, task);
  judgeHeldPulls(history, decision);
  if (task.waits.some(({ what }) => what.startsWith("Waiting for the plan"))) judgePlan(history);
}

function agree(what: string, shown: unknown, onGitHub: unknown) {
  const [ours, theirs] = [JSON.stringify(shown), JSON.stringify(onGitHub)];
  promised(ours === theirs, `The dashboard gives ${what} as ${ours}, and GitHub as ${theirs}`);
}

function labelled(labels: readonly string[], kind: string) {
  return labels.find((label) => label.startsWith(`sw:${kind}/`))?.split("/")[1];
}

function judgeTask({ world }: History, task: TaskSummary) {
  const { labels } = world.task;
  const worst = SEVERITIES.find((severity) => task.openFindings[severity] > 0);
  agree("the worst open finding", worst?.toLowerCase(), labelled(labels, "severity"));
  agree("whether a person is needed", task.waits.length > 0, labels.includes(NEEDS_YOU));
  if (task.phase) agree("the phase", task.phase, labelled(labels, "phase"));
  if (task.state === "done") agree("a finished task's phase", "done", labelled(labels, "phase"));
}

function judgeSlices({ world }: History, task: TaskSummary) {
  const isBaseRed = task.waits.some(({ what }) => what.includes("already fails verification"));
  for (const { id, state, pull, openFindings } of task.slices) {
    promised(!isBaseRed || state !== "ready", `The dashboard has ${id} ready, on a base that fails`);
    const real = pull && world.pull(pull.number);
    if (!real || state === "dropped") continue;
    const isLost = task.waits.some(({ what }) => new RegExp(`\\b${id}\\b.* gone from`).test(what));
    agree(`whether ${id} has merged`, state === "merged", real.state === "merged" && !isLost);
    if (real.state !== "open" || sharesHead(world, real.head) || task.phase === "done") continue;
    // The landing's checks also count what is still open on the slices that it holds.
    const inherited = id === "landing" ? task.slices.filter((slice) => slice.state === "merged") : [];
    const most = [...openFindings, ...inherited.flatMap((slice) => slice.openFindings)];
    for (const severity of SEVERITIES) {
      const check = world.checksOn(real.head).find(({ name }) => name === `slicewise / ${severity}`);
      const counted = Number(/^(\d+) open/.exec(check?.title ?? "")?.[1] ?? 0);
      const count = (ids: readonly string[]) => ids.filter((each) => each[0] === severity[0]).length;
      promised(
        count(openFindings) <= counted && (counted <= count(most) || counted <= task.openFindings[severity]),
        `The dashboard has ${openFindings.join() || "nothing"} open on ${id}, whose check says "${check?.title}"`,
      );
      if (id !== "landing") agree(`${id}'s open ${severity}s`, count(openFindings), counted);
    }
  }
}

function judgeHeldPulls({ world }: History, { verdicts }: Decision) {
  for (const { pull: number, head, held } of verdicts) {
    const pull = world.pull(number);
    if (pull.state !== "open" || pull.head !== head || sharesHead(world, head)) continue;
    const gate = ownGateIn(world.checksOn(head));
    agree(`the gate of #${number}`, held?.state ?? "success", gate?.state);
    if (!held) continue;
    agree(`why #${number} is held`, held.headline, gate?.title);
    promised(held.holds.length > 0, `The dashboard names nothing that holds #${number}`);
    const inTitle = gate?.title.startsWith("Held by") ? [...gate.title.matchAll(/(\d+) [A-Z]+ \(/g)] : [];
    agree(
      `how many findings hold #${number}`,
      held.holds.filter(({ finding }) => finding).length + held.unlisted,
      inTitle.reduce((sum, [, count]) => sum + Number(count), 0),
    );
    if (held.task !== null)
      agree(`whether #${number} needs a person`, held.needsPerson, pull.labels.includes(NEEDS_YOU));
  }
}

/** The plan that awaits acceptance is the one whose comment was posted last. */
function judgePlan({ record, store }: History) {
  const offered = record.offers.findLast(({ on }) => on === TASK);
  // A restore may have brought an earlier plan back.
  if (!offered || record.wasRestored) return;
  const { goal, slices } = viewTask(NAME, store.ledger);
  const { plan } = record.plans.findLast((each) => each.plan.goal === offered.content) ?? {};
  agree("the plan's goal", goal, plan?.goal);
  const toBuild = (id: string) =>
    !slices.some((slice) => slice.id === id && ["merged", "dropped"].includes(slice.state));
  agree(
    "the slices to build",
    slicesToMerge(slices)
      .map(({ id }) => id)
      .filter(toBuild)
      .sort(),
    plan?.slices
      .map(({ id }) => id)
      .filter(toBuild)
      .sort(),
  );
}

/** This world lets no pull request hear of another's verdict, so a shared commit has either one's checks. */
function sharesHead(world: History["world"], head: string) {
  return world.openPulls.filter((pull) => pull.head === head).length > 1;
}
