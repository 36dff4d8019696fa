/** Where a review comment sits in a diff, and where it has moved to since. */

import { diffCommits, type DiffLine, linesOf } from "../git/diff.ts";
import { entryAt } from "../git/trees.ts";
import { Refusal } from "../refusal.ts";
import { changesOf } from "./merge-rules.ts";
import type { Anchor, Pull, Side, Thread } from "./model.ts";

export interface AnchorRequest {
  readonly path: string;
  readonly line?: number | undefined;
  readonly side?: Side | undefined;
  readonly start_line?: number | undefined;
  readonly start_side?: Side | undefined;
  readonly position?: number | undefined;
  readonly subject_type?: "line" | "file" | undefined;
}

interface Place {
  readonly outdated: boolean;
  readonly line: number | null;
  readonly startLine: number | null;
}

function unresolvable(what: string): Refusal {
  return new Refusal(422, "Unprocessable Entity", [`${what} could not be resolved`]);
}

function lineAt(lines: readonly DiffLine[], side: Side, number: number | undefined): DiffLine | undefined {
  return lines.find((line) => (side === "LEFT" ? line.before : line.after) === number);
}

export function anchorComment(pull: Pull, sha: string, request: AnchorRequest): Anchor {
  const { path } = request;
  const file = changesOf(pull, sha).find((change) => change.path === path);
  if (!file) throw unresolvable("Path");
  if (request.subject_type === "file") {
    return { sha, path, line: null, side: "RIGHT", startLine: null, startSide: null, position: 1, hunk: "" };
  }
  const lines = linesOf(file.patch ?? "");
  const byPosition = request.line === undefined && lines.find((line) => line.position === request.position);
  const side = byPosition ? (byPosition.after === null ? "LEFT" : "RIGHT") : (request.side ?? "RIGHT");
  const end = byPosition || lineAt(lines, side, request.line);
  if (!end) throw unresolvable("Line");

  const startSide = request.start_line === undefined ? null : (request.start_side ?? side);
  if (startSide) {
    const start = lineAt(lines, startSide, request.start_line);
    if (start?.hunkStart !== end.hunkStart || start.position >= end.position)
      throw unresolvable("Start line");
  }
  return {
    sha,
    path,
    line: side === "LEFT" ? end.before : end.after,
    side,
    startLine: request.start_line ?? null,
    startSide,
    position: end.position,
    hunk: (file.patch ?? "")
      .split("\n")
      .slice(end.hunkStart, end.position + 1)
      .join("\n"),
  };
}

/** A thread follows its lines through later commits, and is outdated once one of them changes. */
export function placeOf({ pull, anchor }: Thread): Place {
  const { objects } = pull.repo;
  const blobAt = (sha: string): string | undefined =>
    entryAt(objects, objects.commit(sha).tree, anchor.path)?.sha;
  const unmoved = { outdated: false, line: anchor.line, startLine: anchor.startLine };
  const outdated = { outdated: true, line: null, startLine: null };
  if (blobAt(anchor.sha) === blobAt(pull.headSha)) return unmoved;
  if (anchor.line === null) return outdated;
  if (anchor.side === "LEFT") {
    const patch = changesOf(pull).find((change) => change.path === anchor.path)?.patch;
    return lineAt(linesOf(patch ?? ""), "LEFT", anchor.line) ? unmoved : outdated;
  }

  const since = diffCommits(objects, anchor.sha, pull.headSha).find((change) => change.path === anchor.path);
  if (since?.patch === undefined) return outdated;
  const [first, last] = [anchor.startLine ?? anchor.line, anchor.line];
  let shift = 0;
  for (const { before, after } of linesOf(since.patch)) {
    if (before === null || before > last) continue;
    if (after !== null) shift = after - before;
    else if (before >= first) return outdated;
  }
  return { outdated: false, line: last + shift, startLine: anchor.startLine === null ? null : first + shift };
}
