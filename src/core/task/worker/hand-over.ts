/** What earlier agents on a task leave for a worker. */
import { cut } from "../../briefing/omissions.ts";
import type { Omission } from "../../ledger/events.ts";
import type { Research, State } from "../../ledger/state.ts";
import type { Background } from "../../worker/subject.ts";
import type { Lane } from "../model/lanes.ts";

/** Besides these newest, a worker gets the capsule of each slice's first build. */
const MAX_LATER_CAPSULES = 20;
const MAX_CAPSULE_WORDS = 400;
const LONGEST_NOTE = 300;

/** The capsules of a lane's slice and of all that it builds on, or of every slice if the lane is the whole task's. */
export function capsulesFor(
  { slices, works, failedCapsules }: State,
  { record }: Lane,
): Pick<Background, "capsules"> & { omitted: Omission[] } {
  const beneath = new Set(record && !record.fix ? [record.slice.id] : []);
  for (const id of beneath) for (const blocker of slices.get(id)?.slice.blockedBy ?? []) beneath.add(blocker);

  // A commit that was held back leaves its capsule as a failure does, and may have been used since.
  const unkept = failedCapsules.filter(
    ({ slice, text }) => !works.some((work) => work.slice === slice && work.report.capsule === text),
  );
  const all = [
    ...works.map(({ slice, report, purpose }) => ({
      slice,
      text: report.capsule,
      isBuild: purpose === "build",
      isKept: !slices.get(slice)?.dropped,
    })),
    ...unkept.map((capsule) => ({ ...capsule, isBuild: false, isKept: false })),
  ].filter(({ slice }) => beneath.size === 0 || beneath.has(slice));
  const dropped = new Set(all.filter(({ isBuild }) => !isBuild).slice(0, -MAX_LATER_CAPSULES));
  return {
    capsules: all
      .filter((each) => !dropped.has(each))
      .map(({ slice, text, isKept }) => ({
        slice,
        text: firstWords(text),
        ...(!isKept && { isDiscarded: true }),
      })),
    omitted:
      dropped.size > 0 ? [{ what: "older capsules of fixes and failed attempts", why: "no-room" }] : [],
  };
}

function firstWords(text: string): string {
  return (text.match(/\S+\s*/g) ?? []).slice(0, MAX_CAPSULE_WORDS).join("").trimEnd();
}

/** The scouts' reports. Every slice gets them, so a long note on a place is cut. */
export function scoutingFor({ research }: State): Research[] {
  return (research ?? []).map((report) => ({
    ...report,
    places: report.places.map((place) => ({ ...place, note: cut(place.note, LONGEST_NOTE) })),
  }));
}
