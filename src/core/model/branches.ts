export function branchPrefix(task: number): string {
  return `slicewise/${task}/`;
}

export function taskBranch(task: number): string {
  return `${branchPrefix(task)}task`;
}

export function sliceBranch(task: number, sliceId: string): string {
  return `${branchPrefix(task)}${sliceId}`;
}

/** The task that a branch is named for. Anyone can pick such a name, so this alone proves nothing. */
export function taskOfBranch(branch: string): number | null {
  const digits = /^slicewise\/(\d+)\/(?:task|s\d+)$/.exec(branch)?.[1];
  return digits ? Number(digits) : null;
}
