import { createHash } from "node:crypto";
import { isGenerated } from "../change/generated.ts";
import type { Config } from "../config/schema.ts";
import type { Diff, DiffFile } from "../model/facts.ts";
import type { ChangeUnderReview } from "../prompts/contexts.ts";

/** This is about 80,000 tokens, which leaves a reviewer room to read around the change. */
const MAX_PATCH_CHARACTERS = 300_000;
const MAX_CHARACTERS_SINCE = 60_000;
const MAX_FILES_LISTED = 3000;
const MAX_GENERATED_LISTED = 100;

/** Media files never count as unread, since no reviewer could read them and nothing executes them. */
const MEDIA = /\.(?:png|jpe?g|gif|webp|avif|ico|bmp|woff2?|ttf|otf|eot|mp[34]|wav|ogg|webm|pdf)$/i;

export function digest(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, 32);
}

/** Identifies a change's content. It stays the same through a rebase or a sync that leaves the change alone. */
export function fingerprint(diff: Diff, head: string): string {
  if (!diff.isComplete) return head;
  return digest(
    diff.files.map(({ path, before, after }) => [path, before?.mode, before?.sha, after?.mode, after?.sha]),
  );
}

/** Whether two diffs make the same edits between the same lines, wherever in its file each one now stands. */
export function haveSameEdits(one: Diff, other: Diff): boolean {
  const editsOf = ({ files }: Diff): string =>
    digest(
      files.map(({ path, before, after, patch, renamed }) => [
        [path, before?.mode, after?.mode, renamed],
        patch?.replace(/^@@ [^@]* @@/gm, "@@") || [before?.sha, after?.sha],
      ]),
    );
  return one.isComplete && other.isComplete && editsOf(one) === editsOf(other);
}

export function versionOf({ after }: DiffFile): string {
  return after ? `${after.mode} ${after.sha}` : "deleted";
}

type ChangedFile = ChangeUnderReview["files"][number];

export interface ReviewersDiff {
  readonly change: ChangeUnderReview;
  /** The changed files that are worth reading but are not shown. */
  readonly unread: readonly DiffFile[];
  /** The paths that are left out as generated. */
  readonly skipped: readonly string[];
}

/** What the reviewers are shown of a diff, and what they are not. */
export function diffForReviewers(
  diff: Diff,
  head: string,
  config: Config,
  characters = MAX_PATCH_CHARACTERS,
): ReviewersDiff {
  const shown = new Map<string, { file: DiffFile; patch: string | null }>();
  const unread: DiffFile[] = [];
  const skipped: string[] = [];
  let room = characters;
  for (const file of diff.files) {
    if (isGenerated(file.path, config)) {
      skipped.push(file.path);
      continue;
    }
    const isListed = shown.size < MAX_FILES_LISTED;
    const patch = isListed && file.patch !== null && file.patch.length <= room ? file.patch : null;
    room -= patch?.length ?? 0;
    if (patch === null && (!isListed || hasTextToRead(file, diff))) unread.push(file);
    if (isListed) shown.set(file.path, { file, patch });
  }
  const files = [...shown.values()].map(({ file, patch }): ChangedFile => {
    const status = file.before ? (file.after ? "modified" : "deleted") : "added";
    // A file that moved to a path which is not shown must still be seen to go.
    const isLost = file.renamed && "to" in file.renamed && !shown.has(file.renamed.to);
    return { path: file.path, status, patch, renamed: isLost ? null : renameOf(file, diff) };
  });
  const generated = skipped.length > 0 && { generated: skipped.slice(0, MAX_GENERATED_LISTED) };
  return { change: { base: diff.mergeBase, head, files, ...generated }, unread, skipped };
}

/** How these paths have changed since an earlier round's commit, in the room that the whole change leaves. */
export function diffSinceRound(
  since: Diff,
  paths: readonly string[],
  { head, files }: ChangeUnderReview,
  config: Config,
): ChangeUnderReview {
  const wanted = new Set(paths);
  const used = files.reduce((sum, { patch }) => sum + (patch?.length ?? 0), 0);
  const room = Math.min(MAX_PATCH_CHARACTERS - used, MAX_CHARACTERS_SINCE);
  const narrowed = { ...since, files: since.files.filter(({ path }) => wanted.has(path)) };
  return diffForReviewers(narrowed, head, config, room).change;
}

function renameOf(file: DiffFile, diff: Diff): ChangedFile["renamed"] {
  const { renamed } = file;
  return renamed && "from" in renamed ? { ...renamed, isIdentical: isOnlyMoved(file, diff) } : renamed;
}

function isOnlyMoved({ after, renamed }: DiffFile, diff: Diff): boolean {
  const origin = renamed && "from" in renamed ? diff.files.find((file) => file.path === renamed.from) : null;
  return after !== null && origin?.before?.sha === after.sha;
}

function hasTextToRead(file: DiffFile, diff: Diff): boolean {
  const { path, before, after } = file;
  if (!after || after.size === 0 || after.sha === before?.sha || MEDIA.test(path)) return false;
  return !isOnlyMoved(file, diff);
}

/** Whether GitHub will take a comment on this line. One comment off the diff fails the whole review. */
export function isOnDiff(diff: Diff, path: string | null, line: number | null): boolean {
  const file = diff.files.find((candidate) => candidate.path === path);
  if (!file?.patch || !file.after || line === null) return false;
  return [...file.patch.matchAll(/^@@ -\d+(?:,\d+)? \+(\d+)(?:,(\d+))? @@/gm)].some(
    ([, start, count = "1"]) => line >= Number(start) && line < Number(start) + Number(count),
  );
}
