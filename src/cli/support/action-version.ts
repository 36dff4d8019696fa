import { ACTION_PATH, packagedFile, RUN_INIT } from "./installation.ts";

/** scripts/build.mjs writes this line. */
const STAMP = /^\/\/ Slicewise Action (\d+\.\d+\.\d+)\S* \(ticket (\d+), result (\d+)\)/m;

/** The stamp need not be first, since a repository's tools may add a licence header before it. */
const STAMP_WITHIN = 4096;

export interface ActionVersion {
  /** An `older` Action still works. A `too-old` one cannot do what the config or the workflow calls for. */
  readonly state: "current" | "older" | "too-old" | "newer";
  /** Whether the Action reads those tickets and writes this version's results. A `newer` one may or may not. */
  readonly isUsable: boolean;
  /** The summary is one sentence. */
  readonly summary: string;
  /** The fix is null if there is nothing to do. */
  readonly fix: string | null;
}

interface Stamp {
  readonly version: string;
  /** The versions of the ticket's format and of the result's. */
  readonly formats: readonly number[];
}

/** No ticket names a sign-in, but the first Action to know the cloud and keyless ones read tickets of this version. */
const KNOWS_SIGN_INS = 4;

/** What an Action lacks if it reads tickets only up to a version. */
const LACKS: Readonly<Record<number, string>> = {
  1: "it would refuse `checkout`, `docker` and a fork's code, and ignores `caches`",
  2: "it would refuse to run a fork's code for `/sw proof` or `/uat`, or an App's for `/sw fix`",
  3: "it would refuse `secrets`, `services`, `transcripts` and a restricted `network`, and knows no cloud or keyless sign-in",
};

/**
 * Judges a repository's Action against this package's. `needed` is the version of ticket that its config calls for,
 * and `signIn` the title of a cloud or keyless sign-in that its workflow chooses.
 */
export async function actionVersion(
  installed: Uint8Array | string,
  needed = 1,
  signIn?: string,
): Promise<ActionVersion> {
  return compareActions(
    Buffer.from(installed).toString("utf8"),
    await packagedFile(ACTION_PATH),
    needed,
    signIn,
  );
}

export function compareActions(
  installed: string,
  packaged: string,
  needed = 1,
  signIn?: string,
): ActionVersion {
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
  const [tickets = 0, results] = theirs.formats;
  if (tickets < needed || results !== ours.formats[1]) {
    const what =
      tickets > 0 && tickets < needed
        ? "for what the config sets under `checkout`, `secrets`, `docker`, `services`, `network` or `transcripts`"
        : `to run the tickets of Slicewise ${ours.version}`;
    const summary = `${subject} is too old ${what}.`;
    return { state: "too-old", isUsable: false, summary, fix: RUN_INIT };
  }
  if (signIn && tickets < KNOWS_SIGN_INS) {
    const summary = `${subject} is too old for ${signIn}, which the workflow chooses.`;
    return { state: "too-old", isUsable: false, summary, fix: RUN_INIT };
  }
  // git may have changed the line ends.
  if (installed.replaceAll("\r\n", "\n") === packaged) {
    return { state: "current", isUsable: true, summary: `${subject} is current.`, fix: null };
  }
  const newer = LACKS[tickets] ?? `${ours.version} is newer`;
  const summary =
    order < 0
      ? `${subject} still works, but ${newer}.`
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

/** Compares two versions by the first place in which they differ. */
function compare(left: readonly number[], right: readonly number[]): number {
  return left.map((part, index) => part - (right[index] ?? 0)).find((difference) => difference !== 0) ?? 0;
}
