export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** The UTC day of a time, such as `2026-03-14`. */
export function dayOf(time: number): string {
  return new Date(time).toISOString().slice(0, 10);
}

export function startOfNextDay(time: number): number {
  return (Math.floor(time / DAY) + 1) * DAY;
}
