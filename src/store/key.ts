/** The unit of reconciling: a task with all that it owns, or a pull request that belongs to no task. */
export interface Key {
  /** The repository's id, which outlasts renames and transfers. */
  readonly repository: number;
  readonly number: number;
}

export function keyId(key: Key): string {
  return `${key.repository}#${key.number}`;
}

/** The columns that pick out a key's rows, whatever else the object carries. */
export function keyColumns({ repository, number }: Key): Key {
  return { repository, number };
}
