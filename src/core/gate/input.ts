import type { Notice } from "../dialects/reading.ts";
import type { Finding } from "../ledger/state.ts";
import type { GuardedTest, Weakening } from "../model/guarded.ts";
import type { Severity } from "../model/severity.ts";
import type { Pull } from "../model/snapshot.ts";
import type { CheckView } from "../model/verdict.ts";
import type { Progress } from "../turn/progress.ts";
import type { Thresholds } from "./threshold.ts";

/** A finding by a non-writer or an unlisted bot. It is shown, but gets no id and does not hold the merge. */
export interface Uncounted {
  readonly severity: Severity;
  readonly title: string;
  readonly author: string;
  readonly isBot: boolean;
  readonly url: string;
}

/** Who has looked at a pull request. No findings means little if nobody has. */
export interface Coverage {
  /** The reviewers of the change as it stands. */
  readonly current: readonly string[];
  /** The reviewers who saw only an earlier commit, or this one against another base. */
  readonly outdated: readonly string[];
  /** The bots that have posted a notice in place of a review of the change. */
  readonly declined: readonly { readonly bot: string; readonly notice: Notice }[];
}

/** The config as a pull request would leave it. */
export interface ProposedConfig {
  readonly problems: readonly string[];
  readonly isRemoved: boolean;
  /**
   * The file that the config inherits from. It is never read, since anyone's pull request could name a
   * private one.
   */
  readonly base: string | null;
}

export interface Guarding {
  /** Null if GitHub gave no diff. */
  readonly weakening: Weakening | null;
  /** What the weakened files proved. */
  readonly tests: readonly GuardedTest[];
}

/** All that bears on whether one pull request may merge. */
export interface GateInput {
  readonly pull: Pull;
  /** The pull request's findings, both open and cleared. */
  readonly findings: readonly Finding[];
  readonly uncounted: readonly Uncounted[];
  /** A listed bot's login for each of its open threads that has no severity. */
  readonly unrated?: readonly string[];
  readonly thresholds: Thresholds;
  readonly coverage: Coverage;
  /** Set under `gate.secondPerson`. */
  readonly needsSecondPerson?: boolean;
  /** Set if a bot's BLOCKER is open, and only a writer can clear it. */
  readonly blockersNeedWriter?: boolean;
  /**
   * Whether Slicewise's reviewers have yet to report on this code, so that having no findings proves nothing.
   */
  readonly awaitsReview: boolean;
  /** The checks that only some pull requests have: `verify` on Slicewise's own, `proof` on others, and `UAT`. */
  readonly otherGates: readonly CheckView[];
  /** Anything else that must happen before the merge. */
  readonly hold: Progress | null;
  readonly proposedConfig?: ProposedConfig | null;
  readonly guarding?: Guarding | null;
}
