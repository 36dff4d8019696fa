/** How many places an agent is told of. */
const MAX_PLACES = 100;

/** Why changed lines are not known to be tested. */
export type Reason =
  /** The proof passes without them. */
  | "unneeded"
  /** The time ran out before they were taken back by themselves. */
  | "no-time"
  /** Taking them back showed nothing, or they came with no proof to rerun. */
  | "unclear";

/** Lines of `commit`. That is the head, or for lines that the change removes, its base. */
export interface UntestedLines {
  readonly reason: Reason;
  readonly commit: string;
  readonly path: string;
  /** Null if GitHub does not list the file's changes. */
  readonly range: { readonly first: number; readonly last: number } | null;
  readonly isRemoved: boolean;
}

/** What taking a change's hunks back has shown. With no `lines`, the proof needs every one. */
export interface Untested {
  readonly repositoryUrl: string;
  readonly lines: readonly UntestedLines[];
}

/** Changed lines without which the last verified proof still passed. Removed ones are numbered as in the base. */
export interface UnneededLines {
  readonly path: string;
  readonly first?: number;
  readonly last?: number;
  readonly isRemoved: boolean;
}

export function unneededLinesIn(untested: Untested | null | undefined): UnneededLines[] {
  return (untested?.lines ?? [])
    .filter(({ reason }) => reason === "unneeded")
    .slice(0, MAX_PLACES)
    .map(({ path, range, isRemoved }) => ({ path, ...range, isRemoved }));
}
