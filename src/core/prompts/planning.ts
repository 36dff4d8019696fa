import type { Context } from "./contexts.ts";
import { bullets, data, listSection, paragraphs, record, section, type Part } from "./layout.ts";
import { servicesForPlanning } from "./services.ts";
import { brief, commands, protectedPaths, research } from "./shared.ts";

/** What the planner and its reviewers are both told. */

type PlanningContext = Context<"planner"> | Context<"plan-reviewer">;

const MODES: Record<PlanningContext["mode"], Part> = {
  full: null,
  light: section(
    "This is a light task",
    "The maintainer expects a small change, and nobody reads its plan before it is built. If the work fits the size limit, the plan is exactly one slice, briefly put, and still has its scope, criteria and proof. Its examples, alternatives and components may be empty. If it does not fit, nothing may be squeezed or left out to make it so: it is planned properly, in several slices, and becomes a full task.",
  ),
  afk: section(
    "The maintainer is away",
    "Nobody can be asked, and the plan is built as soon as its reviewers accept it. So each open decision takes the option that is easiest to undo, and is recorded as an assumption, for the maintainer to read beside the finished work.",
  ),
};

export function planningFacts(context: PlanningContext): string {
  return paragraphs(
    brief(context),
    MODES[context.mode],
    theInterview(context),
    listSection(
      "Requested changes",
      "A maintainer read an earlier plan, or tried what was built from it, and asked for these. They are part of the request.",
      context.requestedChanges,
    ),
    listSection(
      "Existing sub-issues",
      "People have already divided the task this way, and the plan starts from it. Each should become a slice that has its number as `issue`, so that no duplicate is opened. If one must be split, only one of its slices takes the number. If one is not to be built, an assumption says why.",
      context.subIssues,
    ),
    theReplan(context),
    research("What scouts found. Check in the code whatever the plan leans on.", context.research),
    section(
      "How slices are built",
      "Each slice goes to a fresh builder, who sees the request and the plan but none of the planner's reasoning, and can write only inside the slice's scope. It becomes one pull request. Slices that do not block each other are built at the same time, each without the other's code.",
      `The size limit is ${context.sliceLines} lines added and removed in a slice, tests and documents included; a line that only moves counts once, and lockfiles and generated files do not count. A larger slice is sent back to be split, after it has been paid for.`,
      context.hasTester
        ? "For a plan that is reviewed, a tester also writes an acceptance test of each criterion, from the plan alone, so fix the names and wording that a test needs. Those files are in no scope and outside the size limit. Builders still write their own tests."
        : null,
      "The setup commands prepare every workspace. The verify commands must pass after every slice, so no slice may leave the repository broken for a later one to mend.",
      commands("setup", context.setup),
      commands("verify", context.verify),
      "A slice's proving command is run twice: on the code before the slice with only its test files added, where it must fail, and on the finished slice, where it must pass. The first run lacks the slice's new dependencies, so a test loads one only after an assertion that fails there.",
      "No agent may write these paths:",
      protectedPaths(context.protectedPaths),
    ),
    servicesForPlanning(context.services),
  );
}

function theInterview({ interview }: PlanningContext): Part {
  if (!interview) return null;
  const isEmpty = interview.answer.trim() === "";
  return section(
    "The interview",
    "These questions were put to a maintainer, and there will be no others. The answer is part of the request. Where it is silent, a question's first option stands.",
    record("questions", interview.questions),
    isEmpty ? "The maintainer took the first option of each." : data("answer", interview.answer),
  );
}

function theReplan({ replan }: PlanningContext): Part {
  if (!replan) return null;
  const { reasons, firstFreeId, ...slices } = replan;
  return section(
    "This plan replaces one that was being built",
    "It must remove the cause of each of these, and change no more than that takes.",
    record("reasons", reasons),
    bullets(
      "The `merged` slices are in the working directory, and stay in the plan as they are, with their criteria. To change what one of them built takes a new slice; if that makes a criterion untrue, rewrite it under the same id. One that is left out is put back.",
      "An `unfinished` slice that is repeated exactly, in every field, keeps its work. One that must change, or be split, takes a new id and is built afresh.",
      "A person closed the `dropped` slices. They are not to be built again under any name. Their criteria go, and slices that needed them must do without, or go too.",
      `An id never passes to another slice. New ones start at ${firstFreeId}.`,
    ),
    record("slices so far", slices),
  );
}
