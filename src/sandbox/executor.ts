/** The seam between the stand-in's record of workflow runs and whatever carries one out. */

export interface RunRequest {
  readonly runId: number;
  readonly runAttempt: number;
  /** `owner/name`. */
  readonly repository: string;
  readonly defaultBranch: string;
  /** What set the run off, unless it was dispatched. */
  readonly event?: {
    readonly name: "push" | "pull_request" | "merge_group";
    readonly payload: Readonly<Record<string, unknown>>;
  };
  /** When some jobs are rerun: how the others ended, by name. They run again only if they need one of those. */
  readonly otherJobs?: ReadonlyMap<string, JobConclusion | "skipped">;
  /** Such as `refs/heads/main`, and the commit that it named then. For a pull request, its test merge. */
  readonly ref: string;
  readonly sha: string;
  readonly actor: string;
  readonly workflowPath: string;
  readonly workflowText: string;
  readonly inputs: Readonly<Record<string, string>>;
  readonly secrets: Readonly<Record<string, string>>;
  readonly variables: Readonly<Record<string, string>>;
  readonly apiUrl: string;
  /** Repositories are cloned from `${serverUrl}/${repository}.git`. */
  readonly serverUrl: string;
  /** Aborted when the run is cancelled or the stand-in closes. */
  readonly signal: AbortSignal;
  /** Records a job as in progress. Its token has only these permissions, and dies with the job. */
  startJob(name: string, permissions: Readonly<Record<string, "read" | "write">>): RunningJob;
  skipJob(name: string): void;
}

export type JobConclusion = "success" | "failure" | "cancelled";

export interface RunningJob {
  readonly token: string;
  log(text: string): void;
  /** Files by their path inside the archive. */
  uploadArtifact(name: string, files: ReadonlyMap<string, Uint8Array>): Promise<void>;
  finish(conclusion: JobConclusion): void;
}

/** The run completes when this settles, with the worst conclusion of its jobs; a rejection fails it. */
export type RunExecutor = (request: RunRequest) => Promise<void>;
