/**
 * What GitHub does where that is unconfirmed. The stand-in plays either answer, so that Slicewise can be tested
 * under both. docs/develop/github.md lists the questions.
 */
export interface Answers {
  /** Whether a private App is refused `checkSuite.app` even on its own checks. */
  readonly ownAppIsHidden: boolean;
}

/** Each default is the answer that is harder on a client, unless it would slow every test. */
export const DEFAULT_ANSWERS: Answers = {
  ownAppIsHidden: false,
};
