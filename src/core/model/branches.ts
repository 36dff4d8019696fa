export function branchPrefix(task: number): string {
  return `slicewise/${task}/`;
}

export function taskBranch(task: number): string {
  return `${branchPrefix(task)}task`;
}

export function sliceBranch(task: number, sliceId: string): string {
  return `${branchPrefix(task)}${sliceId}`;
}

/**
 * Whether a branch is in the namespace that Slicewise moves and deletes. That includes `slicewise` itself,
 * which git cannot hold beside `slicewise/…`.
 */
export function isOwnBranch(branch: string): boolean {
  return /^slicewise(?:\/|$)/i.test(branch);
}

/** Follows git's rules for a name, and also refuses a full ref such as `refs/heads/main`. */
export const BRANCH_NAME =
  /^(?![-/.]|refs\/|@$|HEAD$)(?!.*(?:\.\.|\/[/.]|@\{|\.lock(?:\/|$)|[/.]$))[^\s~^:?*[\\]{1,200}$/;

/** The task that a branch is named for. Anyone can pick such a name, so this alone proves nothing. */
export function taskOfBranch(branch: string): number | null {
  const digits = /^slicewise\/(\d+)\/(?:task|s\d+)$/.exec(branch)?.[1];
  return digits ? Number(digits) : null;
}
