/** The backlog's keys wait outside the line, as bare numbers, since there can be thousands. */

import type { Key, Pace } from "./pace.ts";

type Backlog = Pace["backlog"];

/** A key of the backlog, and whether it waits to post its gate. */
interface Waiting extends Key {
  readonly isVerdict: boolean;
}

export function addToBacklog(backlog: Backlog, { repository, number, isVerdict }: Waiting): void {
  const stage = isVerdict ? backlog.gates : backlog.rest;
  const numbers = stage.find((group) => group.repository === repository)?.numbers;
  if (numbers) numbers.splice(numbers.findLastIndex((other) => other > number) + 1, 0, number);
  else stage.push({ repository, numbers: [number] });
}

export function removeFromBacklog(backlog: Backlog, { repository, number }: Key): void {
  for (const stage of [backlog.gates, backlog.rest]) {
    const group = stage.find((each) => each.repository === repository);
    if (!group) continue;
    group.numbers = group.numbers.filter((other) => other !== number);
    if (group.numbers.length === 0) stage.splice(stage.indexOf(group), 1);
  }
}

/** Takes the next key: every gate goes before anything else, repositories take turns, and the newest goes first. */
export function takeFromBacklog(backlog: Backlog): Waiting | null {
  const isVerdict = backlog.gates.length > 0;
  const stage = isVerdict ? backlog.gates : backlog.rest;
  const group = stage.shift();
  const number = group?.numbers.shift();
  if (!group || number === undefined) return null;
  if (group.numbers.length > 0) stage.push(group);
  return { repository: group.repository, number, isVerdict };
}

/** The most keys of the backlog that can be ahead of one. */
export function lengthAhead({ gates, rest }: Backlog, isVerdict: boolean): number {
  return (isVerdict ? gates : [...gates, ...rest]).reduce((sum, { numbers }) => sum + numbers.length, 0);
}
