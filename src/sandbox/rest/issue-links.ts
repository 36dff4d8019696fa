/** Sub-issues and dependencies. Paths take an issue's number; bodies take its id. */

import { z } from "zod";
import { created, ok, repoRoute } from "../call.ts";
import { addBlocker, addSubIssue, removeBlocker, removeSubIssue } from "../operations/issue-links.ts";
import { found, notAccessible } from "../refusal.ts";
import { issueJson } from "../render/issues.ts";
import { reading, writing } from "../state/access.ts";
import { findById } from "../state/lookup.ts";

const READ = reading("issues");
const WRITE = writing("issues", "triage");
const ISSUE = "/issues/{issue_number}";

const childSchema = z.object({ sub_issue_id: z.int(), replace_parent: z.boolean().optional() });

export const issueLinkRoutes = [
  repoRoute(`GET ${ISSUE}/parent`, READ, ({ issue }) =>
    ok(issueJson(found(issue.parent, "No parent issue found"))),
  ),
  repoRoute(`GET ${ISSUE}/sub_issues`, READ, (call) => call.list(call.issue.subIssues, issueJson)),
  repoRoute(`POST ${ISSUE}/sub_issues`, WRITE, (call, repo) => {
    const body = call.body(childSchema);
    addSubIssue(call.issue, findById(repo, "Issue", body.sub_issue_id), call.actor, body.replace_parent);
    return created(issueJson(call.issue));
  }),
  repoRoute(`DELETE ${ISSUE}/sub_issue`, WRITE, (call, repo) => {
    removeSubIssue(call.issue, findById(repo, "Issue", call.body(childSchema).sub_issue_id), call.actor);
    return ok(issueJson(call.issue));
  }),

  repoRoute(`GET ${ISSUE}/dependencies/blocked_by`, READ, (call) =>
    call.list(call.issue.blockedBy, issueJson),
  ),
  repoRoute(`GET ${ISSUE}/dependencies/blocking`, READ, (call) => call.list(call.issue.blocking, issueJson)),
  repoRoute(`POST ${ISSUE}/dependencies/blocked_by`, WRITE, (call, repo) => {
    const { issue_id: id } = call.body(z.object({ issue_id: z.int() }));
    if (call.actor.type === "Bot" && call.world.answers.blockerLinkIsRefused) throw notAccessible();
    addBlocker(call.issue, findById(repo, "Issue", id), call.actor);
    return created(issueJson(call.issue));
  }),
  repoRoute(`DELETE ${ISSUE}/dependencies/blocked_by/{issue_id}`, WRITE, (call, repo) => {
    removeBlocker(call.issue, findById(repo, "Issue", call.number("issue_id")), call.actor);
    return ok(issueJson(call.issue));
  }),
];
