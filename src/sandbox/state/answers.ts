/**
 * What GitHub does where that is unconfirmed. The stand-in plays either answer, so that Slicewise can be tested
 * under both. docs/develop/github.md lists the questions.
 */
export interface Answers {
  /** What an App gets for `refUpdateRule`. Unless that is shown, an empty classic merge queue is null too. */
  readonly classicProtection: "shown" | "null" | "refused";
  /** Whether an App may not create a branch whose workflows differ from the default branch's. */
  readonly staleBranchIsRefused: "always" | "unless-another-has-them" | "never";
  /** Whether it may not move such a branch forward either, though the new commits leave workflows alone. */
  readonly staleFastForwardIsRefused: boolean;
  /** Whether it may not merge in a workflow that another branch already has. */
  readonly workflowMergeIsRefused: boolean;
  /** Whether it may not name a workflow in a new tree, even one that a branch already has. */
  readonly workflowInTreeIsRefused: boolean;
  /** Whether joining and leaving a merge queue need `merge_queues: write`. */
  readonly queueNeedsWrite: boolean;
  /** How long a queue entry's `headCommit` stays null after the `merge_group` webhook. */
  readonly queueHeadLagMs: number;
  /** Whether a private App is refused `checkSuite.app` even on its own checks. */
  readonly ownAppIsHidden: boolean;
  /** Whether a new check run counts towards the limits on creating content. */
  readonly checkRunsAreContent: boolean;
  /** Whether too many comments, reviews, issues and pull requests are refused with 422, and not 403. */
  readonly throttlesAsInvalid: boolean;
  /** Whether a rerun withdraws all of a run's checks until its first job starts, or leaves the old ones showing. */
  readonly rerunWithdrawsChecks: boolean;
  /** Whether a rerun's suite keeps its old conclusion until its first job starts. */
  readonly rerunReopensSuiteLate: boolean;
  /** Whether a job with `needs:` is listed as queued before its turn. */
  readonly waitingJobIsListed: boolean;
  /** Whether a job that failed without starting has a log. */
  readonly unstartedJobHasLog: boolean;
  /** The order of a comment's edit history. */
  readonly editHistoryStarts: "newest" | "oldest";
  /** Whether that history lists the original text as an edit. */
  readonly editHistoryHasOriginal: boolean;
  /** Whether a check's output and a comment lose carriage returns, trailing space and the spelling of emoji. */
  readonly textIsNormalised: boolean;
  /** Whether a ruleset may name an App as a check's source only if it has `statuses: write`. */
  readonly pinningNeedsStatusWrite: boolean;
  /** Whether reviews and inline comments leave a pull request's `updated_at` alone where it is read as an issue. */
  readonly reviewsLeaveIssueTime: boolean;
  /** The GraphQL fields that the App is refused, such as `PullRequestReview.author`. */
  readonly forbiddenFields: readonly string[];
  /** Whether `resolvedBy` names an App that resolved a thread, or is null. */
  readonly resolvingAppIsNamed: boolean;
  /** What becomes of `parent_issue_id` when an App creates an issue. */
  readonly parentOfNewIssue: "linked" | "ignored" | "refused";
  /** Whether an App is refused a blocked-by link. */
  readonly blockerLinkIsRefused: boolean;
  /** Whether an App is refused a reaction to a review's body. */
  readonly reviewReactionIsRefused: boolean;
  /** How the permission endpoint answers. If `understated`, only `user.permissions` shows write access. */
  readonly permission: "plain" | "understated" | "refused";
  /** Whether an App may open a pull request where only collaborators may. */
  readonly appIsCollaborator: boolean;
  /** Whether GraphQL refuses to list pull requests where they are switched off. */
  readonly disabledPullsAreRefused: boolean;
}

/** Each default is the answer that is harder on a client, unless it would slow or hinder tests of other things. */
export const DEFAULT_ANSWERS: Answers = {
  classicProtection: "refused",
  staleBranchIsRefused: "always",
  staleFastForwardIsRefused: false,
  workflowMergeIsRefused: true,
  workflowInTreeIsRefused: true,
  queueNeedsWrite: false,
  queueHeadLagMs: 0,
  checkRunsAreContent: true,
  throttlesAsInvalid: true,
  ownAppIsHidden: true,
  rerunWithdrawsChecks: true,
  rerunReopensSuiteLate: true,
  waitingJobIsListed: false,
  unstartedJobHasLog: false,
  editHistoryStarts: "newest",
  editHistoryHasOriginal: true,
  textIsNormalised: false,
  pinningNeedsStatusWrite: false,
  reviewsLeaveIssueTime: false,
  forbiddenFields: [],
  resolvingAppIsNamed: false,
  parentOfNewIssue: "linked",
  blockerLinkIsRefused: false,
  reviewReactionIsRefused: false,
  permission: "plain",
  appIsCollaborator: false,
  disabledPullsAreRefused: true,
};
