/** Picks the view for each kind of record, once the caller is known to be allowed to see it. */

import { Refusal } from "../refusal.ts";
import { type Caller, canSee } from "../state/access.ts";
import type { Node, World } from "../state/model.ts";
import { checkRunView, statusView, suiteView } from "./checks.ts";
import { objectView, refView } from "./git.ts";
import { commentView, eventView, issueView, labelView } from "./issues.ts";
import { pullView } from "./pulls.ts";
import { accountView, repositoryView } from "./repositories.ts";
import { reviewCommentView, reviewView, threadView } from "./reviews.ts";
import { type GitNode, requireRead, type Scene, type View } from "./view.ts";

const SCOPES: Partial<Record<(Node | GitNode)["kind"], string>> = {
  Issue: "issues",
  Pull: "pull_requests",
  Review: "pull_requests",
  Thread: "pull_requests",
  ReviewComment: "pull_requests",
  CheckRun: "checks",
  CheckSuite: "checks",
  Status: "statuses",
  GitObject: "contents",
  Ref: "contents",
};

export function createScene(world: World, caller: Caller): Scene {
  const scene: Scene = { world, caller, show: (node) => (node ? show(scene, node) : null) };
  return scene;
}

function show(scene: Scene, node: Node | GitNode): View | null {
  const repo = node.kind === "Repository" ? node : "repo" in node ? node.repo : undefined;
  if (repo && !canSee(scene.caller, repo)) throw new Refusal(404, `Could not resolve to a ${node.kind}.`);
  if ("repo" in node) requireRead(scene, node.repo, SCOPES[node.kind] ?? "metadata");
  switch (node.kind) {
    case "Account":
      return accountView(node);
    case "Repository":
      return repositoryView(scene, node);
    case "Label":
      return labelView(node);
    case "Issue":
      return issueView(scene, node);
    case "Pull":
      return pullView(scene, node);
    case "IssueEvent":
      return eventView(scene, node);
    case "IssueComment":
      return commentView(scene, node);
    case "Review":
      return reviewView(scene, node);
    case "Thread":
      return threadView(scene, node);
    case "ReviewComment":
      return reviewCommentView(scene, node);
    case "CheckSuite":
      return suiteView(scene, node);
    case "CheckRun":
      return checkRunView(scene, node);
    case "Status":
      return statusView(scene, node);
    case "GitObject":
      return objectView(scene, node.repo, node.name);
    case "Ref":
      return refView(scene, node.repo, node.name);
  }
}
