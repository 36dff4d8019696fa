import type { Entry, LedgerEvent } from "../ledger/events.ts";
import { receiptOf, type State } from "../ledger/state.ts";
import { count, firstLine, inWords, RUN_OUTCOMES, usd } from "../messages/format.ts";
import { openAfterRounds } from "./findings.ts";
import { isoTime, webUrl } from "./values.ts";
import { clearanceText, roundOutcome } from "./words.ts";

export interface Moment {
  readonly at: string;
  readonly kind: "person" | "step" | "success" | "setback";
  readonly text: string;
  readonly url: string | null;
}

type Description = readonly [kind: Moment["kind"], text: string, url?: string | null | undefined];

/** The events that are worth showing to a person. The rest are bookkeeping. */
export function timelineOf(ledger: readonly Entry[], state: State): Moment[] {
  const open = openAfterRounds(ledger, state);
  return ledger.flatMap(({ seq, at, event }) => {
    const described = describePersonEvent(event, state) ?? describeWorkEvent(event, state, open.get(seq));
    return described
      ? [{ at: isoTime(at), kind: described[0], text: described[1], url: webUrl(described[2]) }]
      : [];
  });
}

function describePersonEvent(event: LedgerEvent, state: State): Description | null {
  switch (event.type) {
    case "task.started":
      return ["person", `${event.by} added the label ${event.label}`];
    case "task.stopped":
      return ["person", `${event.by} stopped the task`];
    case "task.resumed":
      return ["person", `${event.by} resumed the task`];
    case "base.chosen":
      return [
        "person",
        `${event.by ?? "The config"} set the base to ${event.branch ?? "the default branch"}`,
      ];
    case "base.renamed":
      return ["person", `The base ${event.from} was renamed to ${event.to}`];
    case "retry.requested":
      return ["person", `${event.by} asked for a retry`];
    case "budget.rounds-set":
      return ["person", `${event.by} set the budget of rounds to ${event.rounds}`];
    case "budget.usd-set":
      return ["person", `${event.by} set the budget to ${usd(event.usd)}`];
    case "size.set":
      return ["person", `${event.by} set the size limit to ${count(event.lines, "line")}`];
    case "inquiry.opened":
      return ["person", `${event.by} asked: ${firstLine(event.text)}`, event.url];
    case "questions.answered":
      return ["person", `${event.by} answered the questions`];
    case "plan.returned":
      return ["person", `${event.by} sent the plan back: ${firstLine(event.text)}`];
    case "no-change.answered":
      return ["person", `${event.by} started the task again`];
    case "offer.accepted": {
      const pull = state.offers.find(({ name }) => name === event.name)?.pull;
      return ["person", `${event.by} accepted ${pull ? `#${pull}` : "the plan"}`, event.url];
    }
    case "uat.fix-requested":
      return ["person", `${event.by} asked for a change: ${firstLine(event.text)}`];
    case "uat.deferred":
      return ["person", `${event.by} deferred: ${firstLine(event.text)}`, event.url];
    default:
      return null;
  }
}

function describeWorkEvent(
  event: LedgerEvent,
  state: State,
  stillOpen: readonly string[] = [],
): Description | null {
  switch (event.type) {
    case "scouts.reported":
      return ["step", "The code was read"];
    case "questions.asked":
      return ["step", `${count(event.questions.length, "question")} asked`];
    case "plan.drafted":
      return ["step", `Plan drafted, with ${count(event.plan.slices.length, "slice")}`];
    case "plan.reviewed":
      return ["step", `Plan reviewed: ${count(event.objections.length, "objection")}`];
    case "plan.review-skipped":
      return ["step", "The change to the plan was too small to need a review"];
    case "replan.requested":
      return ["setback", `A new plan is needed: ${firstLine(event.reason)}`];
    case "no-change.found":
      return ["step", `The ${event.by} found nothing to build: ${firstLine(event.reason)}`];
    case "way.chosen":
      return ["step", `${event.isLight ? "The light way" : "A full plan"}: ${event.reason}`];
    case "task.promoted":
      return ["step", "Outgrew light mode"];
    case "restore.noticed":
      return ["setback", "The ledger was found to be an old copy"];
    case "slice.dropped":
      return [
        "setback",
        `${event.slice} ${event.wasLost ? "left the task's branch, and " : ""}was dropped by ${event.by ?? "a new plan"}`,
      ];
    case "fix-slice.added":
      return ["step", `${event.slice.id} added, to mend #${event.pull}`];
    case "work.finished":
      return ["step", `${event.slice}: ${event.report.subject}`];
    case "test.written":
      return ["step", `The tester wrote the acceptance test of ${event.criterion}`];
    case "test.forgone":
      return ["setback", `${event.criterion} gets no acceptance test. ${firstLine(event.reason)}`];
    case "test.withdrawn": {
      const criterion = state.acceptanceTests.find(({ seq }) => seq === event.test)?.criterion;
      return ["setback", `The acceptance test of ${criterion} was withdrawn: ${firstLine(event.reason)}`];
    }
    case "ticket.settled": {
      if (event.outcome === "done" || event.outcome === "dropped") return null;
      const activity = state.tickets.find(({ id }) => id === event.id)?.activity;
      return [
        "setback",
        `${activity} (${RUN_OUTCOMES[event.outcome]}): ${firstLine(event.reason)}`,
        event.url,
      ];
    }
    case "hosts.learned":
    case "hosts.recalled": {
      const { branch, hosts, url } = event.learning;
      return ["step", `Hosts learned from ${branch}: ${inWords(hosts, 10) || "none"}`, url];
    }
    case "verification.finished": {
      const { pull, passed, note, url } = event.verification;
      return passed
        ? ["step", `#${pull} passed verification`, url]
        : ["setback", `#${pull} failed verification: ${firstLine(note)}`, url];
    }
    case "round.finished": {
      const { pull, kind, hasAudit, raised } = event.round;
      const result = roundOutcome(raised, stillOpen);
      const review = hasAudit ? "Review and audit" : "Review";
      return ["step", `${kind === "audit" ? "Audit" : review} of #${pull} ${result}`];
    }
    case "finding.raised": {
      const { id, pull, title } = event.finding;
      return ["setback", `${id} on #${pull}: ${title}`, state.findings.get(id)?.url];
    }
    case "finding.cleared":
      return ["success", `${event.id} ${clearanceText(event.clearance)}`];
    case "finding.reopened":
      return ["setback", `${event.id} reopened`];
    case "offer.made": {
      const { name, pull, hasNoSheet } = event.offer;
      if (hasNoSheet) return null;
      const url = receiptOf(state, name)?.url;
      if (pull) return ["step", `#${pull} offered for acceptance`, url];
      // Such a task usually adopts its plan as soon as it is posted.
      return [
        "step",
        state.task?.label === "slicewise:afk" ? "Plan posted" : "Plan offered for acceptance",
        url,
      ];
    }
    case "plan.adopted":
      return event.by === null ? ["step", "Plan adopted, with no acceptance needed"] : null;
    case "task.issue-seen":
      return event.isGone ? ["setback", "The issue was deleted or moved away"] : null;
    case "offer.voided":
      return ["setback", `An offer no longer stands: ${firstLine(event.reason)}`];
    case "pull.merged":
      return event.openGate === null
        ? ["success", `#${event.pull} merged`]
        : ["setback", `${event.by} merged #${event.pull} before its gate was green`];
    case "task.finished":
      return ["success", "Done"];
    default:
      return null;
  }
}
