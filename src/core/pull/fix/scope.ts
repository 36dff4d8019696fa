import { filesNamedIn, foldersNamedIn } from "../../change/named-files.ts";
import { isProtected } from "../../change/protected.ts";
import type { Point } from "../../ledger/events.ts";
import type { Pull } from "../../model/snapshot.ts";
import { describeFindings } from "../../runs/brief.ts";
import type { Turn } from "../../turn/turn.ts";

export interface Scope {
  readonly scope: string[];
  /** The paths in the scope that the pull request does not change. */
  readonly added: readonly string[];
  /** The paths that were named, and that no agent may write. */
  readonly offLimits: readonly string[];
}

/** A fix may write the pull request's files, and what writers name. A bot's or a log's words add nothing. */
export function scopeFor(turn: Turn, pull: Pull, points: readonly Point[], texts: readonly string[]): Scope {
  const { facts, config, state } = turn;
  const tree = facts.get("tree", { commit: pull.head });
  const isWriters = ({ author }: Point): boolean => facts.isWriter(author, { fresh: false });
  const asked = points.filter((point) => point.isRequired && point.kind !== "check" && isWriters(point));
  const findings = describeFindings(
    turn,
    asked.map(({ id }) => id).filter((id) => state.findings.has(id)),
  );
  const named = new Set([
    ...[...asked, ...findings].flatMap(({ detail }) => filesNamedIn(detail, tree)),
    ...texts.flatMap((text) => [...filesNamedIn(text, tree), ...foldersNamedIn(text, tree)]),
  ]);

  const own = facts.diff(pull.baseHead, pull.head).files.map(({ path }) => path);
  const added = [...named].filter((path) => !own.includes(path) && !isProtected(path, config));
  return {
    scope: [...own.filter((path) => !isProtected(path, config)), ...added],
    added,
    offLimits: [...named].filter((path) => isProtected(path, config)),
  };
}
