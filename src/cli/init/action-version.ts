import { ACTION_PATH, packagedFile, RUN_INIT } from "../installation.ts";

/** scripts/build.mjs writes this line. */
const STAMP = /^\/\/ Slicewise Action (\d+\.\d+\.\d+)\S* \(ticket (\d+), result (\d+)\)/m;

/** A licence header that a repository's tools add may come before it. */
const STAMP_WITHIN = 4096;

export interface ActionVersion {
  /** An `older` Action still works. A `too-old` one cannot run this version's tickets. */
  readonly state: "current" | "older" | "too-old" | "newer";
  /** Whether it reads this version's tickets and writes its results. A `newer` one may or may not. */
  readonly isUsable: boolean;
  /** One sentence. */
  readonly summary: string;
  /** Null if there is nothing to do. */
  readonly fix: string | null;
}

interface Stamp {
  readonly version: string;
  /** Of tickets and of results. */
  readonly formats: readonly number[];
}

/** Judges the content of a repository's `index.cjs` against the Action in this package. */
export async function actionVersion(installed: Uint8Array | string): Promise<ActionVersion> {
  return compareActions(Buffer.from(installed).toString("utf8"), await packagedFile(ACTION_PATH));
}

export function compareActions(installed: string, packaged: string): ActionVersion {
  const ours = stampOf(packaged);
  if (!ours) throw new Error("This package's Action has no version. Run `npm run build` in it.");
  const theirs = stampOf(installed);
  if (!theirs) {
    const summary = "The installed Action does not state its version, so it is too old or damaged.";
    return { state: "too-old", isUsable: false, summary, fix: RUN_INIT };
  }

  const subject = `The installed Action, ${theirs.version},`;
  const byFormat = compare(theirs.formats, ours.formats);
  const order = byFormat || compare(partsOf(theirs.version), partsOf(ours.version));
  if (order > 0) {
    const summary = `${subject} is newer than this Slicewise, ${ours.version}.`;
    return { state: "newer", isUsable: byFormat === 0, summary, fix: "Upgrade Slicewise." };
  }
  if (byFormat < 0) {
    const summary = `${subject} is too old to run the tickets of Slicewise ${ours.version}.`;
    return { state: "too-old", isUsable: false, summary, fix: RUN_INIT };
  }
  // git may have changed the line ends.
  if (installed.replaceAll("\r\n", "\n") === packaged) {
    return { state: "current", isUsable: true, summary: `${subject} is current.`, fix: null };
  }
  const summary =
    order < 0
      ? `${subject} still works, but ${ours.version} is newer.`
      : `${subject} is another build than this one, or was edited.`;
  return { state: "older", isUsable: true, summary, fix: RUN_INIT };
}

function stampOf(action: string): Stamp | null {
  const [, version, ...formats] = STAMP.exec(action.slice(0, STAMP_WITHIN)) ?? [];
  return version ? { version, formats: formats.map(Number) } : null;
}

function partsOf(version: string): number[] {
  return version.split(".").map(Number);
}

/** By the first place in which they differ. */
function compare(left: readonly number[], right: readonly number[]): number {
  return left.map((part, index) => part - (right[index] ?? 0)).find((difference) => difference !== 0) ?? 0;
}
