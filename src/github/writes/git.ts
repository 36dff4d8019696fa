import { isUtf8 } from "node:buffer";
import { createHash } from "node:crypto";
import { z } from "zod";
import type { Receipt } from "../../core/ledger/events.ts";
import type { IdempotentWrite, TakenEntry } from "../../core/model/effects.ts";
import { SUBMODULE_MODE } from "../../core/model/facts.ts";
import type { FileChange } from "../../ticket/result.ts";
import { type Context, REPO } from "../client/context.ts";
import { isInvalid, nullOn, statusOf } from "../client/failures.ts";
import type { WriteKind } from "../limits/pace.ts";
import { messageOf } from "./sign-off.ts";

type Of<Kind extends IdempotentWrite["kind"]> = Extract<IdempotentWrite, { kind: Kind }>;

/** Text inlined in a tree saves one paced request for each file, but a tree of a few megabytes times out. */
const MAX_INLINE_BYTES = 1024 * 1024;

const withSha = z.object({ sha: z.string() });

export async function createBlob({ api, at }: Context, base64: string, kind?: WriteKind): Promise<string> {
  const params = { ...at, content: base64, encoding: "base64" };
  return (await api.write(withSha, `POST ${REPO}/git/blobs`, params, kind)).sha;
}

/** Uploads a file of a commit, unless an attempt that had to stop already has. */
async function uploadOnce(context: Context, base64: string): Promise<string> {
  const digest = createHash("sha256").update(base64).digest("base64url");
  const uploaded = await context.api.uploads();
  const known = uploaded[digest];
  if (known !== undefined) return known;
  const sha = await createBlob(context, base64, "upload");
  await context.api.keepUploads({ ...uploaded, [digest]: sha });
  return sha;
}

export async function createCommit(context: Context, commit: Of<"commit">): Promise<Receipt> {
  const { parent, amends = parent, changes, merge } = commit;
  const { api, at } = context;
  const base = await api.get(z.object({ tree: withSha }), `${REPO}/git/commits/{amends}`, { ...at, amends });
  const entries = await treeEntries(context, changes, merge?.entries ?? commit.entries ?? []);
  const params = { ...at, base_tree: base.tree.sha, tree: entries };
  const tree = entries.length === 0 ? base.tree : await api.write(withSha, `POST ${REPO}/git/trees`, params);
  // GitHub signs the commit as the App only if it names no author or committer.
  const { sha } = await api.write(withSha, `POST ${REPO}/git/commits`, {
    ...at,
    message: await messageOf(context, commit, parent),
    tree: tree.sha,
    parents: merge ? [parent, merge.parent] : [parent],
  });
  await api.keepUploads(null);
  return { sha };
}

/** Where a change and an entry taken from another commit name one path, the change wins. */
async function treeEntries(
  context: Context,
  changes: readonly FileChange[],
  fromElsewhere: readonly TakenEntry[],
): Promise<object[]> {
  const changed = new Set(changes.map(({ path }) => path));
  const taken = fromElsewhere.filter(({ path }) => !changed.has(path));
  // Deletions go first, since a file may give way to a directory of the same name.
  const entries: object[] = [
    ...changes.filter(({ action }) => action === "delete"),
    ...taken.filter(({ entry }) => entry === null),
  ].map(({ path }) => ({ path, mode: "100644", type: "blob", sha: null }));
  for (const { path, entry } of taken) {
    if (!entry) continue;
    entries.push({
      path,
      mode: entry.mode,
      type: entry.mode === SUBMODULE_MODE ? "commit" : "blob",
      sha: entry.sha,
    });
  }
  let room = MAX_INLINE_BYTES;
  for (const change of changes) {
    if (change.action === "delete") continue;
    const entry = { path: change.path, mode: change.mode, type: "blob" };
    const bytes = Buffer.from(change.base64, "base64");
    if (bytes.length > 0 && bytes.length <= room && isUtf8(bytes) && !bytes.includes(0)) {
      room -= bytes.length;
      entries.push({ ...entry, content: bytes.toString("utf8") });
    } else {
      entries.push({ ...entry, sha: await uploadOnce(context, change.base64) });
    }
  }
  return entries;
}

export async function setBranch(
  { api, at }: Context,
  { branch, sha, isNew }: Of<"branch">,
): Promise<Receipt> {
  const ref = `heads/${branch}`;
  try {
    await (isNew
      ? api.write(z.unknown(), `POST ${REPO}/git/refs`, { ...at, ref: `refs/${ref}`, sha })
      : api.write(z.unknown(), `PATCH ${REPO}/git/refs/{ref}`, { ...at, ref, sha, force: false }));
  } catch (error) {
    if (statusOf(error) !== 409 && statusOf(error) !== 422) throw error;
    const current = await nullOn(
      [404],
      api.getOnce(z.object({ object: withSha }), `${REPO}/git/ref/{ref}`, { ...at, ref }),
    );
    if (current?.object.sha !== sha) throw error;
  }
  return { sha };
}

export async function deleteRef({ api, at }: Context, ref: string): Promise<void> {
  try {
    await api.write(z.unknown(), `DELETE ${REPO}/git/refs/{ref}`, { ...at, ref });
  } catch (error) {
    if (statusOf(error) !== 404 && !isInvalid(error, /does not exist/i)) throw error;
  }
}

export async function syncBranch(context: Context, sync: Of<"sync">): Promise<Receipt> {
  const { api, at } = context;
  const message = await messageOf(context, sync, sync.from);
  const params = { ...at, base: sync.branch, head: sync.from, commit_message: message };
  return (await api.write(withSha.nullable(), `POST ${REPO}/merges`, params)) ?? {};
}
