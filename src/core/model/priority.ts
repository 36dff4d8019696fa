/** Whom a key's work is for, most urgent first: someone who has just acted, a task, or old pull requests. */
export const PRIORITIES = ["person", "task", "backlog"] as const;

export type Priority = (typeof PRIORITIES)[number];

/** A priority's place in the order. The store keeps these numbers, so the order never changes. */
export function rankOf(priority: Priority): number {
  return PRIORITIES.indexOf(priority);
}
