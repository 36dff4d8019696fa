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
