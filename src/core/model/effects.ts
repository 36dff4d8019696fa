import type { FileChange } from "../../ticket/result.ts";
import type { Ticket } from "../../ticket/ticket.ts";
import type { WriteName } from "../ledger/names.ts";
import type { MergeMethod } from "./snapshot.ts";
import type { CheckView } from "./verdict.ts";

export interface ReviewComment {
  readonly path: string;
  /** The line's number on the right-hand side of the diff. */
  readonly line: number;
  readonly body: string;
}

/** The text of a commit that a write makes. A sign-off names the commit's author, which is the App. */
export interface CommitText {
  readonly message: string;
  readonly signOff: boolean;
}

/** A file that a commit takes as it is from another commit. Null deletes it. */
export interface TakenEntry {
  readonly path: string;
  readonly entry: { readonly mode: string; readonly sha: string } | null;
}

/** Writes that would do harm if sent twice. Each is recorded first, and looked for after a lost reply. */
export type NonIdempotentWrite =
  | { readonly kind: "comment"; readonly issue: number; readonly body: string }
  | { readonly kind: "reply"; readonly pull: number; readonly inReplyTo: string; readonly body: string }
  | {
      readonly kind: "review";
      readonly pull: number;
      readonly commit: string;
      readonly body: string;
      readonly comments: readonly ReviewComment[];
      /** A body that holds every finding, for when GitHub refuses an inline comment's position. */
      readonly bodyWithoutComments: string;
    }
  | {
      readonly kind: "issue";
      readonly title: string;
      readonly body: string;
      /** The parent's database id. */
      readonly parent: number | null;
    }
  | {
      /** The pull request opens as a draft if `draft` is set and the repository supports drafts. */
      readonly kind: "pull";
      readonly title: string;
      readonly body: string;
      readonly head: string;
      readonly base: string;
      readonly draft: boolean;
    }
  | { readonly kind: "dispatch"; readonly ticket: Ticket; readonly ref: string }
  | (CommitText & {
      readonly kind: "merge";
      readonly pull: number;
      readonly sha: string;
      readonly method: MergeMethod;
      readonly title: string;
    });

/** Writes that are safe to repeat. Finding the work already done is a success. */
export type IdempotentWrite =
  | (CommitText & {
      /** Makes the commit, and moves no branch. */
      readonly kind: "commit";
      readonly parent: string;
      /** A child of `parent` whose files the changes go on, and whose place the new commit takes. */
      readonly amends?: string;
      readonly changes: readonly FileChange[];
      readonly entries?: readonly TakenEntry[];
      /** For a merge: the second parent, and the entries taken from it. */
      readonly merge?: { readonly parent: string; readonly entries: readonly TakenEntry[] };
    })
  /** Creates the branch, or moves it forward; never by force. */
  | { readonly kind: "branch"; readonly branch: string; readonly sha: string; readonly isNew: boolean }
  | { readonly kind: "delete-branch"; readonly branch: string }
  /** Moves someone else's branch forward, only if it is still at `from`. If not, it is refused with 409. */
  | { readonly kind: "advance-branch"; readonly branch: string; readonly from: string; readonly sha: string }
  /** Makes or deletes a ref that keeps a commit within a job's reach. It is no branch, so it starts no workflow. */
  | { readonly kind: "scratch-ref"; readonly sha: string; readonly isKept: boolean }
  /** Merges the commit `from` into the branch. A conflict is refused with 409. */
  | (CommitText & { readonly kind: "sync"; readonly branch: string; readonly from: string })
  | { readonly kind: "blocked-by"; readonly issue: number; readonly blockerId: number }
  | { readonly kind: "ready-for-review"; readonly pullId: string }
  | {
      readonly kind: "close-issue";
      readonly issue: number;
      readonly reason: "completed" | "not_planned";
      readonly newBody?: string;
    }
  | { readonly kind: "retitle"; readonly pull: number; readonly title: string }
  | { readonly kind: "close-pull"; readonly pull: number }
  /** Puts the pull request in the merge queue, only if its head is still `sha`. */
  | { readonly kind: "enqueue"; readonly pullId: string; readonly sha: string }
  | { readonly kind: "dequeue"; readonly pullId: string }
  /** GitHub refuses this while the run is still going. */
  | { readonly kind: "rerun-failed-jobs"; readonly runId: number }
  | { readonly kind: "react"; readonly commentId: string }
  | { readonly kind: "resolve-thread"; readonly threadId: string }
  | { readonly kind: "cancel-run"; readonly runId: number };

export type Write = NonIdempotentWrite | IdempotentWrite;

/** A write happens once for its name: the ledger keeps its receipt, or its refusal. */
export interface NamedWrite {
  readonly name: WriteName;
  readonly write: Write;
}

/** What GitHub shows of our state. Each is derived afresh, and sent only where GitHub differs. */
export type Projection =
  | {
      readonly kind: "check";
      readonly sha: string;
      readonly check: CheckView;
      readonly detailsUrl: string;
      /** A pending run to update. A completed one cannot be reopened, so it is replaced by a new run. */
      readonly pendingId: number | null;
    }
  | {
      readonly kind: "labels";
      readonly issue: number;
      readonly add: readonly string[];
      readonly remove: readonly string[];
    }
  | { readonly kind: "edit-comment"; readonly commentId: string; readonly body: string };

const NON_IDEMPOTENT: ReadonlySet<Write["kind"]> = new Set<NonIdempotentWrite["kind"]>([
  "comment",
  "reply",
  "review",
  "issue",
  "pull",
  "dispatch",
  "merge",
]);

export function isNonIdempotent(write: Write): write is NonIdempotentWrite {
  return NON_IDEMPOTENT.has(write.kind);
}

/**
 * Whether a write merges or queues a pull request, and so must closely follow the snapshot that it came from.
 */
export function isMerge(write: Write): boolean {
  return write.kind === "merge" || write.kind === "enqueue";
}

/** True for a check, unless the update only rewords a pending one. */
export function changesVerdict(projection: Projection): boolean {
  return (
    projection.kind === "check" && (projection.pendingId === null || projection.check.state !== "pending")
  );
}

/** GitHub takes a body of 65,536 characters. This limit leaves room for a marker. */
export const MAX_BODY_BYTES = 65_000;

export type CheckProjection = Extract<Projection, { kind: "check" }>;

/**
 * What a write is for. A `gate` write stops a merge that could happen now, a `verdict` posts or opens a gate, and
 * a `merge` must closely follow its snapshot.
 */
export type WriteUse = "gate" | "verdict" | "merge" | "write";

/**
 * Leaving a merge queue counts as closing a gate: if no rule requires our check, nothing else stops the
 * merge.
 */
export function useOf(write: Write): WriteUse {
  if (write.kind === "dequeue") return "gate";
  return isMerge(write) ? "merge" : "write";
}
