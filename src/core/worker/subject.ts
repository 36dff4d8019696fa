import type { Trial } from "../../ticket/ticket.ts";
import type { EventData } from "../ledger/events.ts";
import type { AcceptanceTest, NoChange, TicketRecord, Work } from "../ledger/state.ts";
import type { CommitText } from "../model/effects.ts";
import type { Slice } from "../model/plan.ts";
import type { Edit, Report } from "../model/reports.ts";
import type { Untested } from "../model/untested.ts";
import type { RoleFacts } from "../prompts/contexts.ts";
import type { Settlement } from "../runs/job.ts";
import type { Turn } from "../turn/turn.ts";

/** A branch that an agent may be asked to change. It can be a task's, or any pull request's. */
export interface WorkBranch {
  /** Names the branch's jobs and its finished work in the ledger. */
  readonly id: string;
  readonly branch: string;
}

/** A branch, and the branch that it is cut from. */
export interface Route {
  readonly branch: string;
  readonly base: string;
  /** Where `base` is a task's branch: the text of a commit that brings it up to date. */
  readonly syncText?: () => CommitText;
}

/** All that a worker needs to know of what it works on. */
export interface WorkSubject extends WorkBranch, Route {
  /** What is to be done, and which paths may be written. */
  readonly slice: Slice;
  /** The agents' work that the branch already holds, oldest first. */
  readonly works: readonly Work[];
  /** What the agent is told of the request and the plan. It is asked for only when a run starts. */
  background(): Background;
  commitText(purpose: Work["purpose"], report: Report<"builder">): CommitText;
  /** Decides what comes of a report of NEEDS_CONTEXT or BLOCKED. */
  onObjection(report: Report<"builder">, ticket: TicketRecord): Settlement;
  /** Decides what comes of finding nothing to build. Without it, a report with no change is a failed attempt. */
  readonly onNoChange?: ((found: NothingToBuild, ticket: TicketRecord) => Settlement) | undefined;
  /** The lines of the branch that no test is known to need, for a fixer. */
  untested?(): Untested | null;
  /** The acceptance tests that a commit holds. */
  readonly testsIn?: (commit: string) => readonly AcceptanceTest[];
  /** What the job is to try on the change before it reports. */
  readonly trial?: (ticket: TicketRecord) => Trial | undefined;
  /** May keep a commit that has been made off the branch. With "pending", its ticket stays open. */
  vetCommit?(parent: string, commit: string, ticket: TicketRecord): Settlement | "pending" | null;
  /** Set if the work is to stay off the branch until it has been verified and reviewed. */
  readonly drafting?: Drafting;
}

/** Work whose commit goes on no branch, and whose answers the ledger's findings do not hear of. */
export interface Drafting {
  readonly activity: string;
  /** The parent of every draft. Each takes the place of the one before, so the work stays one commit. */
  readonly parent: string;
  /** Set if the branch's code is not a writer's. */
  readonly needsIsolation: boolean;
  /** What the fixer is to mend, in place of what the ledger says. */
  facts(): Pick<RoleFacts["fixer"], "findings" | "failedVerification" | "pullFix">;
  /** Takes a finished draft. Its `commit` is the ticket's head if nothing changed. */
  keep(work: EventData<"work.finished">, answers: Report<"fixer">["answers"]): void;
}

/** An agent's `noChange`. Its `kind` is null if the agent only changed nothing. */
export interface NothingToBuild extends Pick<NoChange, "kind" | "reason"> {
  readonly edits?: readonly Edit[] | null | undefined;
}

/** The part of an agent's context that a worker cannot work out from the config and the branch. */
export type Background = Omit<
  RoleFacts["builder"],
  "slice" | "verify" | "sliceLines" | "protectedPaths" | "sandbox" | "leftOut"
>;

export interface Assignment {
  /** `repair` fixes a failed verification, `fix` answers findings, and `resolve` settles a conflict. */
  readonly purpose: Work["purpose"];
  readonly head: string;
  readonly findings: readonly string[];
  /** For `resolve`: the base's commit to merge in. */
  readonly mergeFrom?: string | undefined;
}

/** A branch's head, if the branch exists. A snapshot lists only a task's branches, so a pull request gives its own. */
export function branchHead({ snapshot, situation }: Turn, branch: string): string | undefined {
  const own = snapshot.pulls.find(({ number, isFork }) => number === situation.number && !isFork);
  return own?.headBranch === branch ? own.head : snapshot.branches.get(branch);
}
