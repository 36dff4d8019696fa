/** Reading and writing one file at a time. */

import { z } from "zod";
import { type Call, ok, type Reply, repoRoute } from "../call.ts";
import type { TreeEntry } from "../git/objects.ts";
import { entryAt } from "../git/trees.ts";
import { commitFilesOn } from "../operations/commits.ts";
import { updateRef } from "../operations/refs.ts";
import { found, Refusal } from "../refusal.ts";
import { encodePath, gitCommitJson } from "../render/commits.ts";
import { reading, writing } from "../state/access.ts";
import { branchRef, resolveCommit, tipOf } from "../state/lookup.ts";
import type { Json, Repository } from "../state/model.ts";

const MAX_INLINE_BYTES = 1024 * 1024;
const MAX_DIRECTORY_ENTRIES = 1000;

const changeSchema = z.object({
  message: z.string(),
  sha: z.string().optional(),
  branch: z.string().optional(),
});

export function wantsRaw(call: Call): boolean {
  return /\.raw\b/.test(call.accept);
}

export function rawReply(raw: Buffer): Reply {
  return { status: 200, raw, headers: { "content-type": "application/vnd.github.raw" } };
}

export function base64Lines(bytes: Buffer): string {
  return bytes.toString("base64").replace(/.{1,60}/g, "$&\n");
}

function entryIn(repo: Repository, commit: string, path: string): TreeEntry | undefined {
  return entryAt(repo.objects, repo.objects.commit(commit).tree, path);
}

function entryJson(repo: Repository, commit: string, path: string, { name, sha, type }: TreeEntry): Json {
  const location = `${commit}/${encodePath(path)}`;
  const links = {
    self: `${repo.url}/contents/${encodePath(path)}?ref=${commit}`,
    git: `${repo.url}/git/${type}s/${sha}`,
    html: `${repo.htmlUrl}/${type}/${location}`,
  };
  return {
    type: type === "tree" ? "dir" : "file",
    name,
    path,
    sha,
    size: type === "blob" ? repo.objects.sizeOf(sha) : 0,
    url: links.self,
    git_url: links.git,
    html_url: links.html,
    download_url: type === "blob" ? `${repo.htmlUrl}/raw/${location}` : null,
    _links: links,
  };
}

function read(call: Call, repo: Repository): Reply {
  const [path, ref] = [call.param("path"), call.query("ref") ?? "HEAD"];
  const commit = found(resolveCommit(repo, ref), `No commit found for the ref ${ref}`);
  const entry = found(entryIn(repo, commit, path));
  if (entry.type === "tree") {
    const children = repo.objects.tree(entry.sha).slice(0, MAX_DIRECTORY_ENTRIES);
    return ok(
      children.map((child) => entryJson(repo, commit, path ? `${path}/${child.name}` : child.name, child)),
    );
  }
  const bytes = found(entry.type === "blob" ? repo.objects.blob(entry.sha) : undefined);
  if (wantsRaw(call)) return rawReply(bytes);
  const inline = bytes.length <= MAX_INLINE_BYTES;
  const content = inline
    ? { encoding: "base64", content: base64Lines(bytes) }
    : { encoding: "none", content: "" };
  return ok({ ...entryJson(repo, commit, path, entry), ...content });
}

function write(call: Call, repo: Repository, content: Buffer | null): Reply {
  const { message, sha, branch = repo.defaultBranch } = call.body(changeSchema);
  const path = call.param("path");
  const parent = found(tipOf(repo, branch), `Branch ${branch} not found`);
  const before = entryIn(repo, parent, path);
  if (content === null) found(before);
  if (before && sha === undefined) throw new Refusal(422, 'Invalid request.\n\n"sha" wasn\'t supplied.');
  if (before && sha !== before.sha) throw new Refusal(409, `${path} does not match ${sha}`);
  const commit = commitFilesOn(repo, call.actor, parent, { files: new Map([[path, content]]), message });
  updateRef(repo, call.caller, branchRef(branch), commit);
  const after = entryIn(repo, commit, path);
  return {
    status: before ? 200 : 201,
    json: {
      content: after ? entryJson(repo, commit, path, after) : null,
      commit: gitCommitJson(repo, commit),
    },
  };
}

export const contentRoutes = [
  repoRoute("GET /contents/{+path}", reading("contents"), read),
  repoRoute("PUT /contents/{+path}", writing("contents"), (call, repo) =>
    write(call, repo, Buffer.from(call.body(z.object({ content: z.string() })).content, "base64")),
  ),
  repoRoute("DELETE /contents/{+path}", writing("contents"), (call, repo) => write(call, repo, null)),
];
