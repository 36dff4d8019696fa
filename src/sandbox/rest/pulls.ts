import { z } from "zod";
import { type Call, created, ok, type Reply, repoRoute } from "../call.ts";
import { mergePull, updateBranch } from "../operations/merging.ts";
import { openPull, reopenPull, retargetPull } from "../operations/pulls.ts";
import { forkOwnedBy } from "../operations/repositories.ts";
import { closeTopic, editTopic } from "../operations/topics.ts";
import { invalid, Refusal, unimplemented } from "../refusal.ts";
import { commitJson, fileDiffJson } from "../render/commits.ts";
import { topicPage } from "../render/issues.ts";
import { pullJson, simplePullJson } from "../render/pulls.ts";
import { authorizeOwn, reading, writing } from "../state/access.ts";
import { pullsOf } from "../state/lookup.ts";
import { changesOf, commitsOf } from "../state/merge-rules.ts";
import type { Repository } from "../state/model.ts";

const READ = reading("pull_requests");
const TAKE_PART = writing("pull_requests", "read");
const MAX_FILES = 3000;
const MAX_COMMITS = 250;

const createSchema = z.object({
  title: z.string(),
  head: z.string(),
  base: z.string(),
  body: z.string().default(""),
  draft: z.boolean().default(false),
});

const updateSchema = z.object({
  title: z.string().optional(),
  body: z.string().optional(),
  state: z.enum(["open", "closed"]).optional(),
  base: z.string().optional(),
});

const mergeSchema = z.object({
  sha: z.string().optional(),
  merge_method: z.enum(["merge", "squash", "rebase"]).optional(),
  commit_title: z.string().optional(),
  commit_message: z.string().optional(),
});

/** Reads `branch` or `owner:branch`. */
export function locateBranch(
  repo: Repository,
  label: string,
): { home: Repository | undefined; branch: string } {
  const [, owner = repo.owner.login, branch = ""] = /^(?:([^:]+):)?(.*)$/s.exec(label) ?? [];
  return {
    home: owner.toLowerCase() === repo.owner.login.toLowerCase() ? repo : forkOwnedBy(repo, owner),
    branch,
  };
}

function create(call: Call, repo: Repository): Reply {
  const { head, base, ...text } = call.body(createSchema);
  if (repo.pullsFrom === "nobody") throw new Refusal(404, "Not Found");
  const { type, login } = call.actor;
  const isCollaborator =
    type === "Bot" ? call.world.answers.appIsCollaborator : repo.collaborators.has(login.toLowerCase());
  if (repo.pullsFrom === "collaborators" && !isCollaborator)
    throw invalid("PullRequest", "base", "custom", "must be a collaborator");
  const { home, branch } = locateBranch(repo, head);
  if (!home) throw invalid("PullRequest", "head", "invalid");
  return created(
    pullJson(openPull({ repo, headRepo: home, headRef: branch, baseRef: base }, call.actor, text)),
  );
}

function list(call: Call, repo: Repository): Reply {
  const state = call.choice("state", ["open", "closed", "all"]);
  // GitHub ignores a `head` that names no owner.
  const byHead = call.query("head")?.includes(":");
  const pulls = pullsOf(repo).filter(
    (pull) =>
      state !== (pull.closed ? "open" : "closed") &&
      call.matches("base", pull.baseRef) &&
      (!byHead || call.matches("head", `${pull.headRepo.owner.login}:${pull.headRef}`)),
  );
  return call.list(call.sorted(pulls, call.query("sort") === "updated" ? "asc" : "desc"), simplePullJson);
}

function update(call: Call): Reply {
  const { pull, actor } = call;
  const edit = call.body(updateSchema);
  const onlyState = Object.keys(edit).every((field) => field === "state");
  authorizeOwn(call.caller, pull, writing("pull_requests", onlyState ? "triage" : "write"));
  if (edit.base !== undefined) retargetPull(pull, actor, edit.base);
  editTopic(pull, actor, edit);
  if (edit.state === "closed") closeTopic(pull, actor);
  if (edit.state === "open") reopenPull(pull, actor);
  return ok(pullJson(pull));
}

export function refuseDiffMediaType({ accept }: Call): void {
  if (/\.(diff|patch)\b/.test(accept)) throw unimplemented(`the media type ${accept}`);
}

export const pullRoutes = [
  repoRoute("GET /pulls", READ, list),
  repoRoute("POST /pulls", TAKE_PART, create),
  repoRoute("GET /pulls/{pull_number}", READ, (call) => {
    refuseDiffMediaType(call);
    return ok(pullJson(call.pull));
  }),
  repoRoute("PATCH /pulls/{pull_number}", TAKE_PART, update),
  repoRoute("GET /pulls/{pull_number}/files", READ, (call, repo) =>
    call.page(changesOf(call.pull).slice(0, MAX_FILES), (file) =>
      fileDiffJson(repo, call.pull.headSha, file),
    ),
  ),
  repoRoute("GET /pulls/{pull_number}/commits", READ, (call, repo) =>
    call.page(commitsOf(call.pull).slice(0, MAX_COMMITS), ({ sha }) => commitJson(repo, sha)),
  ),
  repoRoute("GET /pulls/{pull_number}/merge", READ, ({ pull }) => ({ status: pull.merge ? 204 : 404 })),
  repoRoute("PUT /pulls/{pull_number}/merge", writing("contents"), (call) => {
    const sha = mergePull(call.pull, call.caller, call.body(mergeSchema));
    return ok({ sha, merged: true, message: "Pull Request successfully merged" });
  }),
  repoRoute("PUT /pulls/{pull_number}/update-branch", TAKE_PART, (call) => {
    const body = call.body(z.object({ expected_head_sha: z.string().optional() }));
    updateBranch(call.pull, call.caller, body.expected_head_sha);
    return { status: 202, json: { message: "Updating pull request branch.", url: topicPage(call.pull) } };
  }),
];
