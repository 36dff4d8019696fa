/** The Git data API: blobs, trees, commits and refs. */

import { z } from "zod";
import { type Call, created, NO_CONTENT, ok, type Reply, repoRoute } from "../call.ts";
import { isAncestor } from "../git/history.ts";
import { type TreeEntry, typeOfMode } from "../git/objects.ts";
import { editTree, type TreeEdit, walkTree } from "../git/trees.ts";
import { commitAs, signatureOf } from "../operations/commits.ts";
import { refuseSecrets } from "../operations/push-protection.ts";
import { updateRef } from "../operations/refs.ts";
import { checkWorkflowsInTree } from "../operations/workflow-permission.ts";
import { found, Refusal } from "../refusal.ts";
import { gitCommitJson, gitNodeId, refJson } from "../render/commits.ts";
import { reading, writing } from "../state/access.ts";
import { refsUnder, resolveCommit } from "../state/lookup.ts";
import type { Json, Repository } from "../state/model.ts";
import { base64Lines, rawReply, wantsRaw } from "./contents.ts";

const READ = reading("contents");
const WRITE = writing("contents");
const MAX_BLOB_BYTES = 40 * 1024 * 1024;
const MAX_TREE_ENTRIES = 100_000;

const blobSchema = z.object({ content: z.string(), encoding: z.enum(["utf-8", "base64"]).default("utf-8") });
const entrySchema = z.object({
  path: z.string(),
  mode: z.enum(["100644", "100755", "040000", "160000", "120000"]),
  sha: z.string().nullish(),
  content: z.string().optional(),
});
const treeSchema = z.object({ base_tree: z.string().optional(), tree: z.array(entrySchema).min(1) });
const personSchema = z.object({
  name: z.string(),
  email: z.string(),
  date: z.iso.datetime({ offset: true }).optional(),
});
const commitSchema = z.object({
  message: z.string(),
  tree: z.string(),
  parents: z.array(z.string()).default([]),
  author: personSchema.optional(),
  committer: personSchema.optional(),
  signature: z.string().optional(),
});

function treeNamed(repo: Repository, name: string): string | undefined {
  if (repo.objects.typeOf(name) === "tree") return name;
  const commit = resolveCommit(repo, name);
  return commit && repo.objects.commit(commit).tree;
}

function treeJson(repo: Repository, sha: string, entries: readonly TreeEntry[]): Json {
  return {
    sha,
    url: `${repo.url}/git/trees/${sha}`,
    truncated: entries.length > MAX_TREE_ENTRIES,
    tree: entries.slice(0, MAX_TREE_ENTRIES).map(({ name, ...entry }) => ({
      ...entry,
      path: name,
      size: entry.type === "blob" ? repo.objects.sizeOf(entry.sha) : undefined,
      url: entry.type === "commit" ? undefined : `${repo.url}/git/${entry.type}s/${entry.sha}`,
    })),
  };
}

function toEdit(
  { objects }: Repository,
  { path, mode, sha, content }: z.infer<typeof entrySchema>,
): TreeEdit {
  if (content !== undefined && sha === undefined) return { path, mode, sha: objects.writeBlob(content) };
  if (content !== undefined || sha === undefined) {
    throw new Refusal(
      422,
      "Must supply either tree.sha or tree.content. Request will be rejected if both are present.",
    );
  }
  const type = typeOfMode(mode);
  const exists =
    sha === null || (type === "commit" ? /^[0-9a-f]{40}$/.test(sha) : objects.typeOf(sha) === type);
  if (!exists) throw new Refusal(422, `tree.sha ${sha} is not a valid ${type}`);
  return { path, mode, sha };
}

function createTree(call: Call, repo: Repository): Reply {
  const { base_tree: baseName, tree } = call.body(treeSchema);
  const base = baseName === undefined ? undefined : treeNamed(repo, baseName);
  if (baseName !== undefined && !base) throw new Refusal(422, "base_tree is not a valid tree oid");
  for (const { content = "" } of tree) refuseSecrets(repo, content);
  const edits = tree.map((entry) => toEdit(repo, entry));
  checkWorkflowsInTree(repo, call.caller, edits);
  const sha = editTree(repo.objects, base, edits);
  return created(treeJson(repo, sha, repo.objects.tree(sha)));
}

function createCommit(call: Call, repo: Repository): Reply {
  const { author, committer, signature, ...content } = call.body(commitSchema);
  if (repo.objects.typeOf(content.tree) !== "tree") throw new Refusal(422, "Tree SHA does not exist");
  if (content.parents.some((parent) => repo.objects.typeOf(parent) !== "commit")) {
    throw new Refusal(422, "Parent SHA does not exist or is not a commit object");
  }
  if (!author && !committer && !signature)
    return created(gitCommitJson(repo, commitAs(repo, call.actor, content)));
  const caller = signatureOf(repo, call.actor);
  const people = { author: { ...caller, ...author }, committer: { ...caller, ...(committer ?? author) } };
  return created(gitCommitJson(repo, repo.objects.writeCommit({ ...content, ...people, verified: false })));
}

function existingRef(call: Call): { ref: string; tip: string } {
  const ref = `refs/${call.param("ref")}`;
  const tip = call.repo.refs.get(ref);
  if (!tip) throw new Refusal(422, "Reference does not exist");
  return { ref, tip };
}

export const gitDataRoutes = [
  repoRoute("POST /git/blobs", WRITE, (call, repo) => {
    const { content, encoding } = call.body(blobSchema);
    const bytes = Buffer.from(content, encoding);
    if (bytes.length > MAX_BLOB_BYTES) throw new Refusal(422, "Sorry, your input was too large to process.");
    refuseSecrets(repo, bytes);
    const sha = repo.objects.writeBlob(bytes);
    return created({ sha, url: `${repo.url}/git/blobs/${sha}` });
  }),
  repoRoute("GET /git/blobs/{file_sha}", READ, (call, repo) => {
    const sha = call.param("file_sha");
    const bytes = found(repo.objects.typeOf(sha) === "blob" ? repo.objects.blob(sha) : undefined);
    if (wantsRaw(call)) return rawReply(bytes);
    const identity = { sha, node_id: gitNodeId(repo, sha), url: `${repo.url}/git/blobs/${sha}` };
    return ok({ ...identity, size: bytes.length, encoding: "base64", content: base64Lines(bytes) });
  }),

  repoRoute("POST /git/trees", WRITE, createTree),
  repoRoute("GET /git/trees/{+tree_sha}", READ, (call, repo) => {
    const sha = found(treeNamed(repo, call.param("tree_sha")));
    // Any value turns recursion on, even `false`.
    const entries =
      call.query("recursive") === undefined ? repo.objects.tree(sha) : walkTree(repo.objects, sha);
    return ok(treeJson(repo, sha, entries));
  }),

  repoRoute("POST /git/commits", WRITE, createCommit),
  repoRoute("GET /git/commits/{commit_sha}", READ, (call, repo) => {
    const sha = call.param("commit_sha");
    return ok(gitCommitJson(repo, found(repo.objects.typeOf(sha) === "commit" ? sha : undefined)));
  }),

  repoRoute("GET /git/ref/{+ref}", READ, (call, repo) => {
    const ref = `refs/${call.param("ref")}`;
    return ok(refJson(repo, ref, found(repo.refs.get(ref))));
  }),
  repoRoute("GET /git/matching-refs/{+ref}", READ, (call, repo) =>
    ok(refsUnder(repo, `refs/${call.param("ref")}`).map(([ref, sha]) => refJson(repo, ref, sha))),
  ),
  repoRoute("POST /git/refs", WRITE, (call, repo) => {
    const { ref, sha } = call.body(z.object({ ref: z.string(), sha: z.string() }));
    if (repo.refs.has(ref)) throw new Refusal(422, "Reference already exists");
    updateRef(repo, call.caller, ref, sha);
    return created(refJson(repo, ref, sha));
  }),
  repoRoute("PATCH /git/refs/{+ref}", WRITE, (call, repo) => {
    const { sha, force } = call.body(z.object({ sha: z.string(), force: z.boolean().default(false) }));
    const { ref, tip } = existingRef(call);
    if (!force && repo.objects.typeOf(sha) === "commit" && !isAncestor(repo.objects, tip, sha)) {
      throw new Refusal(422, "Update is not a fast forward");
    }
    updateRef(repo, call.caller, ref, sha);
    return ok(refJson(repo, ref, sha));
  }),
  repoRoute("DELETE /git/refs/{+ref}", WRITE, (call, repo) => {
    updateRef(repo, call.caller, existingRef(call).ref, undefined);
    return NO_CONTENT;
  }),
];
