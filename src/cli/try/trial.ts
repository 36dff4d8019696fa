import type { Project, Site } from "../site/site.ts";

/** Chooses the label that starts the task. `full` also overrules `process: auto`. */
export type Mode = "full" | "light" | "afk";

/** Work that has been saved from the stand-in. */
export interface Kept {
  /** Such as "on the new branch NAME". */
  readonly place: string;
  /** A shell command that shows the work. */
  readonly command: string;
  readonly summary: string;
}

/** What `try` runs a task on. */
export interface Trial {
  readonly project: Project;
  readonly introduction: string;
  /** The agent is not the scripted one, so it may cost money and do harm. */
  readonly needsConsent: boolean;
  /** What `--yes` comments on the result before it accepts. */
  readonly remarks: readonly string[];
  /** This is called after the merge, while the stand-in is still up. */
  finish(site: Site): Promise<void>;
  /** This is called if the trial ends in any other way. `mergedHeads` are the heads of merged pull requests. */
  keep(site: Pick<Site, "folder" | "remote">, mergedHeads: ReadonlySet<string>): Promise<Kept[]>;
}
