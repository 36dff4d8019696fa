/** Issues and their timelines. As on GitHub, these routes also serve pull requests. */

import { z } from "zod";
import { type Call, created, ok, type Reply, repoRoute } from "../call.ts";
import { addSubIssue, checkRoomForChild } from "../operations/issue-links.ts";
import { addLabels, checkLabelName, labelNamed, setLabels } from "../operations/labels.ts";
import { reopenPull } from "../operations/pulls.ts";
import { closeTopic, editTopic, openIssue, reopenTopic } from "../operations/topics.ts";
import { notAccessible } from "../refusal.ts";
import { userJson } from "../render/accounts.ts";
import { commentJson, eventJson, issueJson, updatedAsIssue } from "../render/issues.ts";
import { authorize, authorizeOwn, may, reading, scopeOf, writing } from "../state/access.ts";
import { findById } from "../state/lookup.ts";
import type { Repository } from "../state/model.ts";
import { labelNamesSchema } from "./labels.ts";

const READ = reading("issues", "pull_requests");

const createSchema = z.object({
  title: z.string(),
  body: z.string().default(""),
  labels: labelNamesSchema.default([]),
  parent_issue_id: z.int().optional(),
});

const updateSchema = z.object({
  title: z.string().optional(),
  body: z.string().nullish(),
  state: z.enum(["open", "closed"]).optional(),
  state_reason: z.enum(["completed", "not_planned", "duplicate", "reopened"]).nullish(),
  labels: labelNamesSchema.optional(),
});

function create(call: Call, repo: Repository): Reply {
  const { title, body, labels, parent_issue_id: parentId } = call.body(createSchema);
  const triage = writing("issues", "triage");
  const answer = call.actor.type === "Bot" ? call.world.answers.parentOfNewIssue : "linked";
  const parent =
    parentId === undefined || answer === "ignored" ? undefined : findById(repo, "Issue", parentId);
  if (parent) {
    if (answer === "refused") throw notAccessible();
    authorize(call.caller, repo, triage);
    checkRoomForChild(parent);
  }
  labels.forEach(checkLabelName);
  const issue = openIssue(repo, call.actor, title, body);
  if (may(call.caller, repo, triage)) addLabels(issue, call.actor, labels);
  if (parent) addSubIssue(parent, issue, call.actor);
  return created(issueJson(issue));
}

function update(call: Call, repo: Repository): Reply {
  const { topic, actor, caller } = call;
  const edit = call.body(updateSchema);
  const rewords = edit.title !== undefined || edit.body !== undefined;
  authorizeOwn(caller, topic, writing(scopeOf(topic), rewords ? "write" : "triage"));
  edit.labels?.forEach(checkLabelName);
  editTopic(topic, actor, edit);
  if (edit.labels && may(caller, repo, writing(scopeOf(topic), "triage")))
    setLabels(topic, actor, edit.labels);
  if (edit.state === "closed") closeTopic(topic, actor, edit.state_reason ?? undefined);
  if (edit.state === "open") {
    if (topic.kind === "Pull") reopenPull(topic, actor);
    else reopenTopic(topic, actor);
  }
  return ok(issueJson(topic));
}

function list(call: Call, repo: Repository): Reply {
  const state = call.choice("state", ["open", "closed", "all"]);
  const labels = call.query("labels")?.split(",").filter(Boolean) ?? [];
  const topics = repo.topics.filter(
    (topic) =>
      !topic.isDeleted &&
      state !== (topic.closed ? "open" : "closed") &&
      labels.every((name) => labelNamed(topic.labels, name.trim())) &&
      call.matches("creator", topic.author.login) &&
      call.isSince(updatedAsIssue(topic)),
  );
  return call.list(call.sorted(topics, "desc"), issueJson);
}

export const issueRoutes = [
  repoRoute("GET /issues", reading("issues"), list),
  repoRoute("POST /issues", writing("issues", "read"), create),
  repoRoute("GET /issues/{issue_number}", READ, (call) => call.post(issueJson(call.topic))),
  repoRoute("PATCH /issues/{issue_number}", writing(READ.scopes, "read"), update),
  repoRoute("GET /issues/{issue_number}/events", READ, (call) => call.list(call.topic.events, eventJson)),
  repoRoute("GET /issues/{issue_number}/timeline", READ, (call) =>
    call.list(
      [...call.topic.events, ...call.topic.comments].sort((a, b) => a.bornAt - b.bornAt),
      (item) =>
        item.kind === "IssueEvent"
          ? eventJson(item)
          : { ...commentJson(item), event: "commented", actor: userJson(item.author) },
    ),
  ),
];
