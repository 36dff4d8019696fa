import type { Work } from "../../ledger/state.ts";
import { subjectLine } from "../../markdown/write/subject.ts";
import * as say from "../../messages/commits.ts";
import type { CommitText } from "../../model/effects.ts";
import type { Slice } from "../../model/plan.ts";
import type { Pull } from "../../model/snapshot.ts";
import { baseBranchOf } from "../../runs/base.ts";
import { houseStyle, ownerOf, styled } from "../../runs/house-style.ts";
import { headerOf, type Hint, hintFromParts, typedHeader } from "../../style/conform.ts";
import { chooseTemplate } from "../../style/template.ts";
import type { Turn } from "../../turn/turn.ts";
import { isSliceLane, type Lane, lanesOf, pullOf, summaryOf, worksOf } from "./lanes.ts";
import type { Task } from "./task.ts";

/** Every title and commit message of a task is made here, in the house style. Agents only propose. */

const TYPES_BY_EXEMPTION: Readonly<Record<NonNullable<Slice["exemption"]>, string>> = {
  docs: "docs",
  config: "chore",
  generated: "chore",
  refactor: "refactor",
  "tests-only": "test",
};

export function templateFor(turn: Turn, task: Task, lane: Lane): string | null {
  const { templates } = turn.facts.get("houseStyle", { branch: baseBranchOf(turn) });
  const { text, hint } = proposalFor(turn, task, lane);
  return chooseTemplate(templates, headerOf(text, houseStyle(turn), hint).type);
}

/** The title with which a lane's pull request opens. */
export function titleFor(turn: Turn, task: Task, lane: Lane): string {
  const { text, hint } = proposalFor(turn, task, lane);
  return styled(turn, text, hint);
}

/** A lane's title before the house style is applied. `subject` is the subject of the lane's first commit. */
export function proposalFor(
  turn: Turn,
  task: Task,
  lane: Lane,
  subject = worksOf(turn.state, lane)[0]?.report.subject,
): { text: string; hint: Hint } {
  const style = houseStyle(turn);
  if (!isSliceLane(lane)) {
    const parts = lanesOf(task.number, turn.state)
      .filter((part) => isSliceLane(part) && !part.record.fix)
      .map((part) => {
        const { text, hint } = proposalFor(turn, task, part);
        return headerOf(pullOf(turn, part)?.title ?? text, style, hint);
      });
    return { text: lane.plan.title || task.start.title, hint: hintFromParts(parts) };
  }
  const { title, exemption } = lane.slice;
  // A fix slice is named for its findings, whose ids mean nothing in a history.
  if (lane.record.fix) return { text: subject ?? title, hint: { otherwise: "fix" } };
  const hint =
    typedHeader(subject ?? "", style.types) ?? (exemption ? { type: TYPES_BY_EXEMPTION[exemption] } : {});
  return { text: title, hint };
}

export function workCommit(
  turn: Turn,
  task: Task,
  lane: Lane,
  { purpose, report }: Pick<Work, "purpose" | "report">,
): CommitText {
  const first = purpose === "build" ? proposalFor(turn, task, lane, report.subject) : null;
  // GitHub's own squash of a lone commit keeps that commit's subject, and drops the title.
  const text = first && isWordedByGitHub(turn, lane) ? first.text : report.subject;
  const subject = styled(
    turn,
    text,
    first?.hint ?? (purpose === "resolve" ? { type: "chore" } : { type: "fix" }),
  );
  const message = say.workCommit(task.number, lane.id, subject, report.summary);
  return { message, signOff: turn.config.commits.signOff };
}

/** The text of a commit that adds or removes the acceptance tests of these criteria. */
export function testsCommit(
  turn: Turn,
  task: Task,
  criteria: { added: readonly string[]; removed: readonly string[] },
): CommitText {
  const subject = styled(turn, say.testsSubject(criteria), { type: "test" });
  return { message: say.testsCommit(task.number, subject, criteria), signOff: turn.config.commits.signOff };
}

function isWordedByGitHub({ config, facts }: Turn, lane: Lane): boolean {
  return config.merge === "manual" || facts.get("rules", { branch: lane.base }).hasMergeQueue;
}

export function syncCommit(turn: Turn, pull: Pick<Pull, "baseBranch" | "headBranch">): CommitText {
  const subject = styled(turn, say.syncSubject(pull), { type: "chore" });
  return { message: say.syncCommit(subject), signOff: turn.config.commits.signOff };
}

/** The text of a merge commit. It keeps the pull request's title, since a person may have corrected that. */
export function mergeCommit(turn: Turn, task: Task, lane: Lane, pull: Pull): CommitText & { title: string } {
  const { built, fixes } = summaryOf(turn.state, lane);
  const title = subjectLine(pull.title, ownerOf(turn));
  const text = say.mergeCommit({ task: task.number, pull: pull.number, title, summary: built, fixes });
  return { ...text, signOff: turn.config.commits.signOff };
}
