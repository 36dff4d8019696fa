import type { Listener } from "../commands/parse/of-comment.ts";
import type { Config } from "../config/schema.ts";
import type { Entry, LedgerEvent, Signal } from "../ledger/events.ts";
import type { NamedWrite, Projection } from "../model/effects.ts";
import type { FactRequest, KnownFacts } from "../model/facts.ts";
import type { Snapshot } from "../model/snapshot.ts";
import type { OwnVerdict } from "../model/verdict.ts";

/** All that a decision depends on. */
export interface Situation extends Listener {
  /** The issue or pull request that the key is named for. */
  readonly number: number;
  readonly ledger: readonly Entry[];
  /** Rules read `turn.snapshot` instead, since this one still has the echoes in people's comments. */
  readonly snapshot: Snapshot;
  readonly facts: KnownFacts;
  /** The key's signals, oldest first. Each is passed in until the ledger has it and its checks are sent. */
  readonly signals: readonly Signal[];
  /** The default branch's config; if that is invalid, the last valid one or the defaults. */
  readonly config: Config;
  /** What is wrong with the default branch's config, one problem a line. */
  readonly configProblems: readonly string[];
  /** When the App began to listen to the repository. Older commands are ignored. */
  readonly listeningSince: number;
  /** When the server was upgraded from a release that did not look below an e-mail's quoted message. */
  readonly answersSince?: number;
  /** Set until this process has decided for the key once, so that it may have missed anything before. */
  readonly isFirstLook?: boolean;
  readonly now: number;
  /** Random lower-case letters and digits, new for each decision. */
  readonly nonce: string;
}

export interface Decision {
  readonly kind: "decided";
  /** The events to append to the ledger before anything is sent. */
  readonly events: readonly LedgerEvent[];
  /**
   * The writes to send, in order. A merge is always alone, so that nothing comes between the snapshot and it.
   */
  readonly writes: readonly NamedWrite[];
  readonly projections: readonly Projection[];
  /**
   * Whether a merge waits only for GitHub to show these checks, so that the key decides again once they are
   * sent.
   */
  readonly mergeAwaitsChecks: boolean;
  /** A verdict for each open pull request of this key. */
  readonly verdicts: readonly OwnVerdict[];
  /** The paths that this key's task may still write, so that other tasks can be warned. */
  readonly footprint: readonly string[];
  /** The branch that was chosen for this key's unfinished task, so that a push to it wakes the key. */
  readonly base: string | null;
  /** When to decide again even if no webhook comes. */
  readonly wakeAt: number | null;
  /** Whether something may change unannounced, so that each sweep should look again. */
  readonly isActive: boolean;
}

export type Outcome =
  | Decision
  | { readonly kind: "needs-facts"; readonly requests: readonly FactRequest[] }
  /** This pull request belongs to a task, whose key decides for it. */
  | { readonly kind: "belongs-to-task"; readonly task: number };
