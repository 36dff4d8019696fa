import type { Finding } from "../ledger/state.ts";
import type { Severity } from "../model/severity.ts";
import type { Pull } from "../model/snapshot.ts";
import type { CheckView } from "../model/verdict.ts";
import type { Progress } from "../turn/progress.ts";

/** Raised by someone whose word does not count. It is shown, but gets no id and holds nothing. */
export interface Uncounted {
  readonly severity: Severity;
  readonly title: string;
  readonly author: string;
  readonly isBot: boolean;
  readonly url: string;
}

/** Who has looked at a pull request. No findings means little if nobody has. */
export interface Coverage {
  /** Those who reviewed the change as it stands. */
  readonly current: readonly string[];
  /** Those who reviewed only an earlier commit, or this one against another base. */
  readonly outdated: readonly string[];
  /** Bots that have said that they would not review it, and have not. */
  readonly declined: readonly { readonly bot: string; readonly notice: "quota" | "skipped" }[];
}

/** The config as a pull request would leave it. */
export interface ProposedConfig {
  readonly problems: readonly string[];
  readonly isRemoved: boolean;
  /** Never followed: anyone can open a pull request, and it could name a private file. */
  readonly base: string | null;
}

/** All that bears on whether one pull request may merge. */
export interface GateInput {
  readonly pull: Pull;
  /** Open or cleared. */
  readonly findings: readonly Finding[];
  readonly uncounted: readonly Uncounted[];
  /** The lowest severity that holds the merge. */
  readonly threshold: Severity;
  readonly coverage: Coverage;
  /** Slicewise's reviewers have yet to report on this code, so an empty list proves nothing. */
  readonly awaitsReview: boolean;
  /** Slicewise's own pull requests also have `verify` and `UAT`. */
  readonly otherGates: readonly CheckView[];
  /** Whatever else must still happen. */
  readonly hold: Progress | null;
  readonly proposedConfig?: ProposedConfig | null;
}
