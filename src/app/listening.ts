import { MINUTE } from "../core/model/time.ts";
import type { StoredRepository } from "../store/repositories.ts";

/** The delivery that first names a repository is about something a little older than itself. */
const MARGIN = 5 * MINUTE;

/** Commands older than this were written before the App was there to hear them. */
export function listeningSince({ firstSeenAt }: StoredRepository): number {
  return firstSeenAt - MARGIN;
}
