/** The seam between the stand-in's record of workflow runs and whatever carries one out. */

export interface RunRequest {
  readonly runId: number;
  readonly runAttempt: number;
  /** The repository's `owner/name`. */
  readonly repository: string;
  readonly defaultBranch: string;
  /** What set the run off, unless it was dispatched. */
  readonly event?: {
    readonly name: "push" | "pull_request" | "merge_group";
    readonly payload: Readonly<Record<string, unknown>>;
  };
  /**
   * In a partial rerun, how the other jobs ended, by name. Such a job runs again only if it needs a rerun
   * one.
   */
  readonly otherJobs?: ReadonlyMap<string, JobConclusion | "skipped">;
  /** The ref to check out, such as `refs/heads/main`. For a pull request, it is the test merge's. */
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
  /** Says that a job waits for those that it needs. If it is never started, it ends with the run. */
  expectJob(name: string): void;
  /** Fails a job without starting it, as a spent budget or a rejected deployment does. */
  refuseJob(name: string): void;
  /** Reads a commit's files, by path, for an executor that makes no clone. A submodule has no content. */
  filesAt(sha: string): Map<string, { readonly mode: string; readonly content: Buffer | undefined }>;
  /** Gives the run a conclusion that its jobs do not, as when it cannot start or awaits approval. */
  conclude(conclusion: RunConclusion): void;
}

export type JobConclusion = "success" | "failure" | "cancelled";

export type RunConclusion =
  JobConclusion | "skipped" | "action_required" | "stale" | "startup_failure" | "timed_out";

export interface RunningJob {
  readonly token: string;
  log(text: string): void;
  /** Uploads an artifact. `files` is keyed by path inside the archive. */
  uploadArtifact(name: string, files: ReadonlyMap<string, Uint8Array>): Promise<void>;
  /** Lists a step that has ended, or was passed over. */
  endStep(name: string, conclusion: JobConclusion | "skipped"): void;
  finish(conclusion: JobConclusion): void;
}

/** Carries out a run, which then takes the worst conclusion of its jobs. A rejection fails the run. */
export type RunExecutor = (request: RunRequest) => Promise<void>;
