/** Fails the history unless something that the design promises holds. */
export function promised(holds: unknown, breach: string): asserts holds {
  if (!holds) throw new Error(breach);
}
