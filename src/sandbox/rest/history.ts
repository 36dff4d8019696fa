/** Branches, commits, comparisons, and merging one branch into another. */

import { z } from "zod";
import { type Call, created, NO_CONTENT, ok, type Reply, repoRoute } from "../call.ts";
import { diffCommits } from "../git/diff.ts";
import { commitsBetween, isAncestor, mergeBase } from "../git/history.ts";
import { entryAt } from "../git/trees.ts";
import { redirectOf, renameBranch } from "../operations/branch-names.ts";
import { mergeCommit } from "../operations/commits.ts";
import { updateRef } from "../operations/refs.ts";
import { found, Refusal, unimplemented } from "../refusal.ts";
import { userJson } from "../render/accounts.ts";
import { branchJson, commitJson, encodePath, fileDiffJson } from "../render/commits.ts";
import { simplePullJson } from "../render/pulls.ts";
import { protectionJson } from "../render/rules.ts";
import { authorize, reading, writing } from "../state/access.ts";
import { branchesOf, branchRef, resolveCommit, tipOf } from "../state/lookup.ts";
import { pullsHolding, totalLines } from "../state/merge-rules.ts";
import type { Json, Repository } from "../state/model.ts";
import { isProtected } from "../state/rulesets.ts";
import { locateBranch, refuseDiffMediaType } from "./pulls.ts";

const READ = reading("contents");
const MAX_FILES = 300;
const MAX_UNPAGED_COMMITS = 250;

export function commitNamed(repo: Repository, name: string): string {
  const sha = resolveCommit(repo, name);
  if (!sha) throw new Refusal(422, `No commit found for SHA: ${name}`);
  return sha;
}

function protectedBranchJson(repo: Repository, name: string): Json {
  const sha = found(tipOf(repo, name), "Branch not found");
  const url = branchUrl(repo, name);
  return {
    ...branchJson(repo, { name, sha }),
    commit: commitJson(repo, sha),
    protection: protectionJson(repo, name),
    protection_url: `${url}/protection`,
    _links: { self: url, html: `${repo.htmlUrl}/tree/${encodePath(name)}` },
  };
}

function branchUrl(repo: Repository, name: string): string {
  return `${repo.url}/branches/${encodePath(name)}`;
}

function getBranch(call: Call, repo: Repository): Reply {
  const name = call.param("branch");
  const target = tipOf(repo, name) ? undefined : redirectOf(repo, name);
  if (target === undefined) return ok(protectedBranchJson(repo, name));
  const url = branchUrl(repo, target);
  return { status: 301, headers: { location: url }, json: { message: "Moved Permanently", url } };
}

function rename(call: Call, repo: Repository): Reply {
  const [from, { new_name: to }] = [call.param("branch"), call.body(z.object({ new_name: z.string() }))];
  if (from === repo.defaultBranch) authorize(call.caller, repo, writing("administration", "admin"));
  renameBranch(repo, call.actor, from, to);
  return created(protectedBranchJson(repo, to));
}

function listCommits(call: Call, repo: Repository): Reply {
  const { objects } = repo;
  const path = call.query("path");
  const versionAt = (sha: string): string | undefined =>
    entryAt(objects, objects.commit(sha).tree, path ?? "")?.sha;
  const touches = (sha: string, parents: readonly string[]): boolean =>
    (parents.length > 0 ? parents.map(versionAt) : [undefined]).every(
      (version) => version !== versionAt(sha),
    );
  const commits = commitsBetween(
    objects,
    undefined,
    found(resolveCommit(repo, call.query("sha") ?? "HEAD")),
  ).filter(
    ({ sha, parents, committer }) =>
      call.isSince(committer.date) && (path === undefined || touches(sha, parents)),
  );
  return call.page(commits.reverse(), ({ sha }) => commitJson(repo, sha));
}

function listActivities(call: Call, repo: Repository): Reply {
  if (call.query("time_period")) throw unimplemented("the time_period of activities");
  const ref = call.query("ref");
  const wanted = repo.activities.filter(
    (activity) =>
      (ref === undefined || [ref, branchRef(ref)].includes(activity.ref)) &&
      call.matches("actor", activity.actor.login) &&
      call.matches("activity_type", activity.type),
  );
  return call.page(call.query("direction") === "asc" ? wanted : wanted.toReversed(), (activity) => ({
    id: activity.id,
    node_id: activity.nodeId,
    before: activity.before,
    after: activity.after,
    ref: activity.ref,
    timestamp: activity.createdAt,
    activity_type: activity.type,
    actor: userJson(activity.actor),
  }));
}

function getCommit(call: Call, repo: Repository): Reply {
  refuseDiffMediaType(call);
  const sha = commitNamed(repo, call.param("ref"));
  const files = diffCommits(repo.objects, repo.objects.commit(sha).parents[0], sha);
  const [additions, deletions] = [totalLines(files, "additions"), totalLines(files, "deletions")];
  const page = call.page(files, (file) => fileDiffJson(repo, sha, file), undefined, MAX_FILES);
  const stats = { additions, deletions, total: additions + deletions };
  return { ...page, json: { ...commitJson(repo, sha), stats, files: page.json } };
}

function compare(call: Call, repo: Repository): Reply {
  refuseDiffMediaType(call);
  const { objects } = repo;
  const resolve = (label = ""): string => {
    const { home, branch } = locateBranch(repo, label);
    return found(resolveCommit(found(home), branch));
  };
  const labels = call.param("basehead").split("...");
  const [base, head] = [resolve(labels[0]), resolve(labels[1])];
  const ancestor = found(
    mergeBase(objects, base, head),
    `No common ancestor between ${labels.join(" and ")}.`,
  );
  const [ahead, behind] = [commitsBetween(objects, base, head), commitsBetween(objects, head, base)];
  const paged = (call.query("page") ?? call.query("per_page")) !== undefined;
  const shown = paged ? ahead : ahead.slice(-MAX_UNPAGED_COMMITS);
  const page = call.page(shown, ({ sha }) => commitJson(repo, sha), undefined, MAX_UNPAGED_COMMITS);
  const files = call.matches("page", 1)
    ? diffCommits(objects, ancestor, head).slice(0, MAX_FILES)
    : undefined;
  const [ifBehind, otherwise] = ahead.length > 0 ? ["diverged", "ahead"] : ["behind", "identical"];
  const htmlUrl = `${repo.htmlUrl}/compare/${base}...${head}`;
  const json = {
    url: `${repo.url}/compare/${base}...${head}`,
    html_url: htmlUrl,
    permalink_url: htmlUrl,
    diff_url: `${htmlUrl}.diff`,
    patch_url: `${htmlUrl}.patch`,
    base_commit: commitJson(repo, base),
    merge_base_commit: commitJson(repo, ancestor),
    status: behind.length > 0 ? ifBehind : otherwise,
    ahead_by: ahead.length,
    behind_by: behind.length,
    total_commits: ahead.length,
    commits: page.json,
    files: files?.map((file) => fileDiffJson(repo, head, file)),
  };
  return { ...page, json };
}

function merge(call: Call, repo: Repository): Reply {
  const body = call.body(
    z.object({ base: z.string(), head: z.string(), commit_message: z.string().optional() }),
  );
  const base = found(tipOf(repo, body.base), "Base does not exist");
  const head = found(resolveCommit(repo, body.head), "Head does not exist");
  if (isAncestor(repo.objects, head, base)) return NO_CONTENT;
  const sha = mergeCommit(
    repo,
    call.actor,
    [base, head],
    body.commit_message ?? `Merge ${body.head} into ${body.base}`,
  );
  if (!sha) throw new Refusal(409, "Merge conflict");
  updateRef(repo, call.caller, branchRef(body.base), sha);
  return created(commitJson(repo, sha));
}

export const historyRoutes = [
  repoRoute("GET /branches", READ, (call, repo) => {
    const wanted = branchesOf(repo).filter(({ name }) =>
      call.matches("protected", `${isProtected(repo, name)}`),
    );
    return call.page(wanted, (branch) => branchJson(repo, branch));
  }),
  repoRoute(
    "GET /branches/{+branch}/protection",
    { ...reading("administration"), role: "admin" },
    (call, repo) => {
      if (repo.protections.has(call.param("branch")))
        throw unimplemented("the details of classic protection");
      throw new Refusal(404, "Branch not protected");
    },
  ),
  repoRoute("GET /branches/{+branch}", READ, getBranch),
  repoRoute("POST /branches/{+branch}/rename", writing("contents"), rename),
  repoRoute("GET /activity", READ, listActivities),
  repoRoute("GET /commits", READ, listCommits),
  repoRoute("GET /commits/{commit_sha}/pulls", reading("pull_requests"), (call, repo) =>
    call.list(pullsHolding(repo, commitNamed(repo, call.param("commit_sha"))), simplePullJson),
  ),
  repoRoute("GET /commits/{+ref}", READ, getCommit),
  repoRoute("GET /compare/{+basehead}", READ, compare),
  repoRoute("POST /merges", writing("contents"), merge),
];
