/** Keeps only an http or https URL. URLs come from GitHub's replies, and pages make links of them. */
export function webUrl(url: string | null | undefined): string | null {
  return url && /^https?:\/\/[^\s\p{Cc}]+$/iu.test(url) ? url : null;
}

export function isoTime(time: number): string {
  return new Date(time).toISOString();
}

export interface TaskName {
  /** The repository's `owner/name`. */
  readonly repository: string;
  readonly number: number;
}

const IN_A_REPOSITORY = /^(https?:\/\/[^/]+\/)[^/]+\/[^/]+(?=\/(?:issues|pull|actions)\/)/;

/**
 * A stored link, under the repository's present name. GitHub follows a former name only until someone takes it.
 * `home` is any link into the repository, so that links to other hosts are left alone.
 */
export function presentUrl(url: string | null, home: string | null, repository: string): string | null {
  const host = IN_A_REPOSITORY.exec(home ?? "")?.[1];
  if (url === null || host === undefined || !url.startsWith(host) || !repository.includes("/")) return url;
  return url.replace(IN_A_REPOSITORY, () => host + repository);
}
