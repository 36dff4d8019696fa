import type { CommandRun } from "../../ticket/result.ts";
import type { Service } from "../../ticket/services.ts";
import type { Checkout } from "../../ticket/ticket.ts";
import type { Clearance, Omission } from "../ledger/events.ts";
import type { PlanVote } from "../ledger/state.ts";
import type { Post, ThreadRange } from "../model/facts.ts";
import type { Criterion, Plan, Question, Slice, ValidationCase } from "../model/plan.ts";
import type { PlanObjection, Report, REVIEW_AXES } from "../model/reports.ts";
import type { Severity } from "../model/severity.ts";
import type { UnneededLines } from "../model/untested.ts";

/** The facts behind each role's prompt. Custom agents get them as `context`, so fields are only ever added. */

export interface Remark {
  readonly author: string;
  readonly body: string;
}

export interface Request {
  /** The issue as it stood when labelled, or the pull request under review. */
  readonly number: number;
  readonly title: string;
  readonly body: string;
  /** Writers' comments, oldest first. They override the body. */
  readonly comments: readonly Remark[];
}

export interface FindingStatus {
  readonly id: string;
  readonly status: "open" | Clearance["how"];
}

export interface ReviewThread {
  /** The pull request's number. */
  readonly on: number;
  readonly url: string;
  readonly path: string;
  /** Null for a thread about the whole file. */
  readonly range: ThreadRange | null;
  /** Whether a writer or Slicewise has resolved the thread. */
  readonly isResolved: boolean;
  readonly findings: readonly FindingStatus[];
  /** Writers' and Slicewise's comments, and listed bots' findings, oldest first. */
  readonly comments: readonly Remark[];
}

export interface Brief {
  readonly request: Request;
  /** Writers' other comments and reviews, oldest first, each `on` a pull request or a sub-issue. */
  readonly discussion: readonly (Remark & {
    readonly on: number;
    readonly kind: "comment" | "review";
    readonly findings: readonly FindingStatus[];
  })[];
  /** The review threads in which a writer has spoken. */
  readonly threads: readonly ReviewThread[];
  /** What Slicewise has answered to writers' comments, oldest first. Each is an agent's claim. */
  readonly answers: readonly {
    readonly on: number;
    readonly asker: string;
    readonly comment: string;
    readonly answer: string;
  }[];
  /** The issues and pull requests that those texts point to, if a writer wrote or linked them. */
  readonly linkedIssues: readonly (Request & {
    readonly kind: "issue" | "pull request";
    readonly state: "open" | "closed" | "merged";
  })[];
  /** The attached images, each by the name of its file and its address in the text. */
  readonly images: readonly { readonly file: string; readonly address: string; readonly post: Post }[];
  readonly notPassedOn: readonly Omission[];
  /** The nearest AGENTS.md or CLAUDE.md, CONTRIBUTING.md, and what they point to, read from the task's base. */
  readonly conventions: readonly { readonly path: string; readonly text: string; readonly isCut: boolean }[];
  /** The paths of the convention files that a limit left out. */
  readonly unreadConventions: readonly string[];
  /** What earlier tasks in this repository taught about the paths in hand. */
  readonly lessons: readonly { readonly text: string; readonly paths: readonly string[] }[];
}

export interface Attempt {
  /** Why earlier attempts at this same job were refused, oldest first. */
  readonly failedAttempts: readonly string[];
  /** What writers said with `/sw retry`. */
  readonly guidance: readonly string[];
}

export interface Titles {
  readonly isConventional: boolean;
  /** Recent commit subjects of the base branch. */
  readonly examples: readonly string[];
}

export interface OpenFinding {
  readonly id: string;
  readonly severity: Severity;
  readonly author: string;
  readonly path: string | null;
  readonly line: number | null;
  /** The lines of a person's or a bot's thread, which are what a suggestion in it replaces. */
  readonly range: ThreadRange | null;
  readonly title: string;
  readonly detail: string;
  /** The fixer's last answer to the finding. `keptOpenBecause` is why a reviewer did not accept it. */
  readonly answer: { readonly outcome: "fixed" | "disputed"; readonly explanation: string } | null;
  readonly keptOpenBecause: string | null;
}

/** The acceptance sheet that a writer's finding answers. `text` is null if it no longer shows what was posted. */
export interface AnsweredSheet {
  readonly head: string | null;
  readonly text: string | null;
}

export interface ChangeUnderReview {
  readonly base: string;
  readonly head: string;
  /** `patch` is null for a file that must be read in the workspace, or has no text. */
  readonly files: readonly {
    readonly path: string;
    readonly status: "added" | "modified" | "deleted";
    readonly patch: string | null;
    /** A moved file is deleted at one path and added at another, where its patch is against the old one. */
    readonly renamed:
      | { readonly from: string; readonly isIdentical: boolean }
      | { readonly to: string }
      | null;
  }[];
  /** The lockfiles and generated files that also changed, and that `files` leaves out: the first hundred. */
  readonly generated?: readonly string[];
}

export type ReviewAxis = (typeof REVIEW_AXES)[number];

export type Research = Report<"scout"> & { readonly question: string };

interface Planning extends Brief {
  readonly titles: Titles;
  readonly research: readonly Research[];
  readonly setup: readonly string[];
  /** What is up while commands run. The field is missing if there is nothing. */
  readonly services?: readonly Service[];
  readonly verify: readonly string[];
  readonly sliceLines: number;
  /** Set if a tester will write acceptance tests, unless the plan goes the light way. */
  readonly hasTester?: true;
  readonly protectedPaths: readonly string[];
  /** What writers said with `/uat fix`, oldest first. */
  readonly requestedChanges: readonly string[];
  /** In `light` the plan is one slice that nobody reads first; in `afk` nobody is there to ask. */
  readonly mode: "full" | "light" | "afk";
  /** The questions that were put, and what a writer answered; an empty answer takes each first option. */
  readonly interview: { readonly questions: readonly Question[]; readonly answer: string } | null;
  /** Open sub-issues that the task already had. Each should become a slice, which names it as its `issue`. */
  readonly subIssues: readonly { readonly number: number; readonly title: string; readonly body: string }[];
  /** Set when a plan that was being built must be replaced. The workspace then holds the merged slices. */
  readonly replan: {
    readonly reasons: readonly string[];
    /** The merged slices, which stay in the plan whatever the planner says. */
    readonly merged: readonly Slice[];
    /** An unfinished slice keeps its work if the new plan repeats it exactly. A changed one needs a new id. */
    readonly unfinished: readonly Slice[];
    /** Slices that a person closed, which are not to be built again. */
    readonly dropped: readonly Slice[];
    /** A slice id such as `s5`. That id and all later ones are unused. */
    readonly firstFreeId: string;
  } | null;
}

/** What the planner is told, and its reviewers are not. */
export interface PlannersOwn {
  /** Whether the planner may ask questions. A task has at most one round of them. */
  readonly mayAsk: boolean;
  /** Whether no scout has read the code, and the planner may ask for some in place of a plan. */
  readonly mayScout: boolean;
  /** Whether code will have this plan built at once, unread, if it is small and safe. */
  readonly mayGoLight: boolean;
  /** The tasks that were started before this one and are still under way, each with the start of its text. */
  readonly earlierTasks: readonly {
    readonly number: number;
    readonly title: string;
    readonly start: string;
  }[];
  /** What an agent last gave as the reason to build nothing, if a writer has since asked for another look. */
  readonly earlierNoChange: { readonly kind: string | null; readonly reason: string } | null;
  /** The version to improve on, and what its reviewers held against it. */
  readonly previous: { readonly plan: Plan; readonly objections: readonly PlanObjection[] } | null;
}

/** What the workspace of a builder or a fixer has and lacks. */
export interface Sandbox {
  /** The time limit for `setup` and the agent together. */
  readonly minutes: number;
  readonly checkout: Checkout;
  /** The paths of the submodules, which are empty folders unless `checkout` includes them. */
  readonly submodules: readonly string[];
  /** The patterns that `.gitattributes` sends to Git LFS. No agent can write a file that matches one. */
  readonly lfsPatterns: readonly string[];
  /** An agent never has Docker, though verification may. */
  readonly verifiesWithDocker: boolean;
  /** Set if the network is restricted: the hosts that can be reached, and what earlier runs were refused. */
  readonly network?: {
    readonly hosts: readonly string[];
    readonly refused: readonly { readonly host: string; readonly by: string }[];
    /** The commands and roles in which a program ignored the proxy. */
    readonly unproxied: readonly string[];
  };
}

/** Something that an agent wrote, and that the commit does not hold as written. */
interface LeftOutFile {
  readonly path: string;
  readonly why: string;
  readonly rule?: string | undefined;
}

/** An acceptance test that the workspace holds. */
export interface ShownTest {
  readonly criterion: string;
  readonly command: string;
  readonly files: readonly string[];
}

export interface TesterFacts {
  readonly cases: readonly ValidationCase[];
  /** Files that are, or will be, someone else's. */
  readonly takenPaths: readonly string[];
  /** The config's `proof.test`. */
  readonly testCommand: string | null;
  /** The tester's earlier tests for these criteria, and why each was withdrawn. */
  readonly sentBack: readonly {
    readonly criterion: string;
    readonly command: string;
    readonly files: readonly { readonly path: string; readonly text: string }[];
    readonly reason: string;
  }[];
}

interface Work extends Brief {
  /** No worker may change these. A fixer's report may list wrong ones in `disputedTests`. */
  readonly acceptanceTests?: readonly (ShownTest & { readonly upheldBecause: string | null })[];
  readonly titles: Titles;
  /** The repository's pull request template, if this work opens a pull request. */
  readonly pullTemplate: string | null;
  readonly plan: Plan;
  /** How the plan's reviewers voted, and what they still held against it when it was adopted. */
  readonly planReview?: {
    readonly votes: readonly PlanVote[];
    readonly objections: readonly PlanObjection[];
  };
  readonly slice: Slice;
  readonly criteria: readonly Criterion[];
  readonly verify: readonly string[];
  readonly sliceLines: number;
  readonly protectedPaths: readonly string[];
  /** Hand-over notes from the agents that built this slice's blockers, their blockers, and its earlier commits. */
  readonly capsules: readonly {
    readonly slice: string;
    readonly text: string;
    /** Set if the files that the note describes were not kept. */
    readonly isDiscarded?: true;
  }[];
  /** What the scouts found before the task was planned. */
  readonly scouting: readonly Research[];
  /** What a scout found after an earlier attempt reported NEEDS_CONTEXT. */
  readonly research: readonly Research[];
  /** A slice may ask for more scope once, and once more after each `/uat fix`. What was granted is in `slice.scope`. */
  readonly mayRequestScope: boolean;
  /** Nobody has read the plan, and one reviewer may be all that follows, so the builder checks more closely. */
  readonly isLight: boolean;
  readonly sandbox: Sandbox;
  readonly leftOut: readonly LeftOutFile[];
}

/** What a writer's `/sw fix` asks of a person's pull request. */
export interface PullFixFacts {
  readonly asker: string;
  /** The words after the command, which are also the finding `REQUEST`. They may be empty. */
  readonly text: string;
  /** What the pull request's author has changed. */
  readonly files: ChangeUnderReview["files"];
  /** What else is open there. It is to be mended only if the writer's words ask for that. */
  readonly otherFindings: readonly OpenFinding[];
}

export interface PatchFacts extends PullFixFacts {
  readonly findings: readonly OpenFinding[];
  /** The files, and the directories ending in `/`, that the patch may change. */
  readonly scope: readonly string[];
}

interface Judging extends Brief {
  /** Set if `change` is an agent's fix to a person's pull request, and not the pull request itself. */
  readonly pullFix?: Pick<PullFixFacts, "asker" | "text">;
  /** The accepted plan, or null on a pull request that Slicewise did not plan. */
  readonly plan: Plan | null;
  /**
   * The slice under review. It is null without a plan, and on a landing pull request that holds several
   * slices.
   */
  readonly slice: Slice | null;
  readonly change: ChangeUnderReview;
  /** The review round, counted from 1. */
  readonly round: number;
  /** The paths changed since the last round; null in the first. */
  readonly changedSinceLastRound: readonly string[] | null;
  /** How those files have changed since; null in the first round, or if the history was rewritten. */
  readonly changeSinceLastRound: ChangeUnderReview | null;
  /** Findings from earlier rounds. The report must judge each one. */
  readonly openFindings: readonly OpenFinding[];
  readonly sheet: AnsweredSheet | null;
  /** Findings that anyone has raised already, and that this round is not to judge or repeat. */
  readonly otherFindings: readonly { readonly severity: Severity; readonly title: string }[];
  /** What verification ran on this commit. Empty where nothing was run. */
  readonly verification: readonly CommandRun[];
  /** Set if those runs come from the builder's own job. Verification is running, and must pass too. */
  readonly isUnconfirmed?: true;
  /** Set if the acceptance tests joined the branch after those runs. */
  readonly predatesTests?: true;
  /** Set if they are instead each slice's own, from before the slices came together. */
  readonly areFromSlices?: true;
  /** Tests that the change seems to delete, skip or take assertions from. They are found by pattern. */
  readonly weakenedTests: readonly { readonly path: string; readonly how: string }[];
  readonly unneededLines?: readonly UnneededLines[];
  /** The files of the acceptance tests, which no fixer may change. */
  readonly testersFiles?: readonly string[];
  /** Slices that a person dropped. What they would have built is not missing. */
  readonly dropped: readonly string[];
  /** What the builders were unsure of. */
  readonly concerns: readonly string[];
  readonly leftOut: readonly LeftOutFile[];
}

/** A picture that a command saved in verification. */
export interface Screenshot {
  /** Its name among the job's images, or null if it could not be passed on. */
  readonly file: string | null;
  /** Its name in the run's artifact, and on the sheet. */
  readonly savedAs: string;
  readonly command: string;
  /** The criteria whose own command, validation case or acceptance test saved it, or a copy. */
  readonly criteria: readonly string[];
  /** The other names under which the very same bytes were saved. */
  readonly copies?: readonly string[];
}

/** What surrounds a comment that a writer has addressed to Slicewise. */
export interface Conversation {
  readonly asker: string;
  /** Slicewise's own login. */
  readonly self: string;
  /** The place in the code, if the comment is in a review thread. */
  readonly thread: {
    readonly path: string;
    readonly line: number | null;
    readonly range: ThreadRange | null;
  } | null;
  /** The rest of that thread, or else of the issue's or pull request's conversation, oldest first. */
  readonly comments: Request["comments"];
  /** How many comments were left out, as too old or as written by people without write access. */
  readonly unreadComments: number;
  /** The pull request whose code the workspace holds, if any. */
  readonly pull: {
    readonly number: number;
    readonly title: string;
    readonly state: "open" | "closed" | "merged";
    readonly isFork: boolean;
    readonly files: ChangeUnderReview["files"];
  } | null;
  readonly openFindings: readonly OpenFinding[];
  readonly task: {
    readonly status: string;
    readonly plan: Plan | null;
    readonly openQuestions: readonly Question[];
    /** Whether an agent has found nothing to build, so that the task waits for more detail. */
    readonly foundNothingToBuild: boolean;
    /** If it found a duplicate, the tasks that it could have meant and that are still under way. */
    readonly earlierTasks: PlannersOwn["earlierTasks"];
  } | null;
}

export interface RoleFacts {
  /** With a `conversation`, the `question` is a writer's comment, and the answer is posted to them. */
  scout: Brief & {
    readonly question: string;
    readonly conversation?: Conversation;
    /** Set if the report may also have `edits` and `answers`, which become a patch for a person. */
    readonly patch?: PatchFacts;
  };
  planner: Planning & PlannersOwn;
  "plan-reviewer": Planning & { readonly axes: readonly ReviewAxis[]; readonly plan: Plan };
  /** With `tester`, nothing is to be built. The call writes tests for `criteria`, and reports them as `tests`. */
  builder: Work & { readonly tester?: TesterFacts };
  fixer: Work & {
    /** The findings to fix. The report must answer each one. */
    readonly findings: readonly OpenFinding[];
    readonly sheet: AnsweredSheet | null;
    /** The commands that failed verification, if that is what must be repaired. */
    readonly failedVerification: readonly CommandRun[];
    /** Set if the job is to resolve a merge of `branch`. Both sides changed `paths`; nothing else may change. */
    readonly conflict: { readonly branch: string; readonly paths: readonly string[] } | null;
    readonly unneededLines?: readonly UnneededLines[];
    /** Set on a person's pull request. `plan` and `slice` then give only the scope. */
    readonly pullFix?: PullFixFacts;
  };
  reviewer: Judging & {
    readonly axes: readonly ReviewAxis[];
    /** Set if the only question is whether this test is wrong, as the open finding's `answer` says. */
    readonly disputedTest?: ShownTest;
  };
  auditor: Judging & {
    readonly criteria: readonly Criterion[];
    /** Set on a person's pull request, whose criteria are points from a text. Only `id` and `outcome` are filled. */
    readonly arePoints?: true;
    /** Set after a small fix, which the auditor also reviews. Nobody else does. */
    readonly axes?: readonly ReviewAxis[];
    readonly services?: readonly Service[];
    readonly screenshots?: readonly Screenshot[];
  };
  scribe: Brief & {
    readonly plan: Plan;
    readonly built: readonly { readonly slice: string; readonly title: string; readonly summary: string }[];
    /** Findings, UAT feedback and failed attempts to draw lessons from. Empty before the task has landed. */
    readonly setbacks: readonly { readonly what: string; readonly path: string | null }[];
  };
}

export type Context<R extends keyof RoleFacts> = RoleFacts[R] & Attempt;
