import { GATE_CHECK } from "../../../../src/core/model/checks.ts";
import { isWriter, MAIN, type Pull, type World } from "./world.ts";

/** What the base branch's rules make of an open pull request. */
export function applyRules(world: World, pull: Pull) {
  const { git } = world;
  const rules = world.rulesOf(pull.baseBranch);
  const approval = pull.baseBranch === MAIN ? world.setting.approval : null;
  if (approval === "of each head") {
    pull.reviews = pull.reviews.map((review) =>
      review.state === "APPROVED" && review.commit !== pull.head ? { ...review, state: "DISMISSED" } : review,
    );
  }
  const lack = approval && approvalLacking(pull);
  pull.reviewDecision = approval === "by a hidden rule" ? null : lack;

  const hasPassed = (required: string) =>
    world
      .checksOn(pull.head)
      .some(
        ({ name, state, isOwn }) =>
          name === required && state === "success" && isOwn === (name === GATE_CHECK),
      );
  if (git.conflicts(pull.baseHead, pull.head).length > 0) pull.mergeState = "DIRTY";
  else if (rules.mustBeUpToDate && !git.holds(pull.head, pull.baseHead)) pull.mergeState = "BEHIND";
  else pull.mergeState = lack || !rules.requiredChecks.every(hasPassed) ? "BLOCKED" : "CLEAN";
}

function approvalLacking({ reviews }: Pull) {
  const votes = reviews.filter(({ author, state }) => isWriter(author.login) && state !== "COMMENTED");
  const latest = [...new Map(votes.map(({ author, state }) => [author.login, state])).values()];
  if (latest.includes("CHANGES_REQUESTED")) return "CHANGES_REQUESTED";
  return latest.includes("APPROVED") ? null : "REVIEW_REQUIRED";
}
