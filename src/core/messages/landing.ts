import type { Cost, EventData, Lesson } from "../ledger/events.ts";
import { DEFERRED_MARK } from "../ledger/marks.ts";
import type { Finding } from "../ledger/state.ts";
import { code, inline, prose } from "../markdown/write/defuse.ts";
import { subjectLine } from "../markdown/write/subject.ts";
import type { Plan } from "../model/plan.ts";
import type { TemplateAnswer } from "../model/reports.ts";
import type { Progress } from "../turn/progress.ts";
import { absentLines } from "./doubts.ts";
import { costDetails, type Spending } from "./cost.ts";
import { findingLine, howCleared } from "./findings.ts";
import {
  blocks,
  bullets,
  bulletsOf,
  costLine,
  count,
  firstLine,
  folded,
  inWords,
  link,
  name,
  section,
  some,
  table,
  verbatim,
} from "./format.ts";
import { lessonList } from "./lessons.ts";
import { pullBody } from "./pull-body.ts";
import { cuttable, fitted } from "./room.ts";

export const WRITING_UP = "Writing up the merged slices";
export const OPENING_LANDING: Progress = { headline: "Opening the landing pull request" };
export const WAITING_FOR_SLICES: Progress = { headline: "Waiting for a fix slice to merge" };
export const DRAWING_LESSONS = "Drawing lessons";
export const CLOSING: Progress = { headline: "Merged; tidying up and writing the report" };
export const DONE: Progress = { headline: "Done" };

export function landingPull(input: {
  task: number;
  plan: Pick<Plan, "goal" | "risks">;
  summary: string;
  answers: readonly TemplateAnswer[];
  slices: readonly { title: string; pull: number | undefined }[];
  template: string | null;
}): string {
  const { task, plan, summary, answers, template } = input;
  const known = {
    summary: prose(summary, 10_000),
    reason: prose(plan.goal),
    issue: `Part of #${task}.`,
    testing: "The `slicewise / verify` check has the real output.",
    risks: bulletsOf(plan.risks),
  };
  return pullBody({ template, answers }, known, [
    `This lands #${task}, and holds these slices:`,
    bullets(
      input.slices.map(
        ({ title, pull }) => `${inline(title)} (${pull ? `#${pull}` : "no change was needed"})`,
      ),
    ),
    "Once the whole is verified and audited, an acceptance sheet follows here. Slicewise merges only after `/uat accept`.",
  ]);
}

export function followUp(
  task: number,
  title: string,
  owner: string,
  items: readonly EventData<"uat.deferred">[],
  plan?: Pick<Plan, "goal" | "approach" | "slices">,
): { title: string; body: string } {
  return {
    title: `Follow-up: ${subjectLine(title, owner, 200)}`,
    body: blocks(
      `These were deferred from #${task}. To have them built, label this issue \`slicewise\`.`,
      ...items.map(deferral),
      plan &&
        folded(
          "For background: the plan of that task",
          blocks(prose(plan.goal), prose(plan.approach), bulletsOf(plan.slices.map((slice) => slice.title))),
        ),
    ),
  };
}

export function followUpItem(
  task: number,
  owner: string,
  item: EventData<"uat.deferred">,
): { title: string; body: string } {
  return {
    title: subjectLine(firstLine(item.text), owner),
    body: blocks(deferral(item), `This was left over from #${task}. ${DEFERRED_MARK}`),
  };
}

function deferral({ by, text, url }: EventData<"uat.deferred">): string {
  return blocks(`${link(`Deferred by ${name(by)}`, url)}:`, verbatim(text));
}

export interface TaskReport {
  readonly base: string;
  readonly lanes: readonly {
    readonly id: string;
    readonly title: string | null;
    readonly issue: number | undefined;
    readonly pull: number | undefined;
    readonly lands: boolean;
  }[];
  readonly merges: ReadonlyMap<number, EventData<"pull.merged">>;
  readonly acceptedBy: readonly string[];
  readonly findings: readonly Finding[];
  readonly keptBranches: readonly string[];
  readonly dropped: readonly string[];
  readonly lost: readonly string[];
  readonly lessons: readonly Lesson[];
  readonly spending: Spending;
  readonly followUp: number | undefined;
  readonly cost: Cost;
  readonly runs: number;
}

export function report(input: TaskReport): string {
  const { lanes, merges } = input;
  const findings = input.findings.filter(
    ({ cleared }) => !cleared || !["duplicate", "lapsed"].includes(cleared.how),
  );
  const landings = lanes.flatMap(({ lands, pull }) => (lands && pull ? `#${pull}` : []));
  const accepters = [...new Set(input.acceptedBy)].map(name);
  const rows = lanes
    .filter(({ title }) => title !== null)
    .map(({ id, title, issue, pull }) => [
      issue ? `${id} (#${issue})` : id,
      inline(title ?? ""),
      pull === undefined ? "No change was needed" : `#${pull}${merges.has(pull) ? "" : " (not merged)"}`,
      String(findings.filter((finding) => finding.pull === pull).length),
    ]);
  const standing = (finding: Finding): string => `${findingLine(finding)}. ${howCleared(finding)}`;
  const isLoose = ({ cleared }: Finding): boolean => !cleared || cleared.how === "waived";

  return fitted([
    `## Landed on ${code(input.base)}`,
    `Merged in ${inWords(landings)}${accepters.length > 0 ? `, accepted by ${inWords(accepters)}` : ""}.${input.followUp ? ` What was deferred is in #${input.followUp}.` : ""}`,
    table(["Slice", "What it added", "Pull request", "Findings"], rows),
    cuttable(
      "the loose ends",
      section(
        "Loose ends",
        bullets([
          ...[...merges.values()].map(
            ({ pull, by, openGate }) =>
              openGate && `${name(by)} merged #${pull} before its gate was green (${inline(openGate)}).`,
          ),
          ...some(findings.filter(isLoose).map(standing), 30),
          ...absentLines(input),
          ...input.keptBranches.map(
            (branch) => `${code(branch)} was kept: it holds unmerged work, is in use, or may not be deleted.`,
          ),
        ]),
      ),
    ),
    cuttable("the lessons", section("Lessons for later tasks", lessonList(input.lessons))),
    `**Cost:** ${costLine(input.cost, input.runs)}`,
    cuttable("the cost by run", costDetails(input.spending)),
    cuttable(
      "the cleared findings",
      folded(
        `${count(findings.filter((finding) => !isLoose(finding)).length, "finding")} cleared`,
        bullets(some(findings.filter((finding) => !isLoose(finding)).map(standing), 100)),
      ),
    ),
  ]);
}
