import type { Occasion } from "../ledger/names.ts";

/** Why a piece of work is not finished yet. */
export interface Progress {
  /** One plain line, fit for a check's title. */
  readonly headline: string;
  /** The run that is doing the work. */
  readonly url?: string;
  /** Markdown that says what went wrong last, while Slicewise is still dealing with it. */
  readonly note?: string;
  /** Set when only a person can move the work on. */
  readonly ask?: Ask;
}

/** Progress that waits for a person. */
export type Asking = Progress & { readonly ask: Ask };

export interface Ask {
  readonly occasion: Occasion;
  /** Markdown that says what the trouble means, and what to do. */
  readonly advice: string;
  /** Who must act, besides the labeller. */
  readonly logins?: readonly string[];
  /** The URL of a comment that already asks, such as a plan, so that no other is needed. */
  readonly askedAt?: string;
}
