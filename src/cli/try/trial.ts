import type { Project, Site } from "../site/site.ts";

/** What `try` runs a task on. */
export interface Trial {
  readonly project: Project;
  readonly introduction: string;
  /** The agent is not the scripted one, so it may cost money and do harm. */
  readonly needsConsent: boolean;
  /** What `--yes` leaves for a follow-up before it accepts the result. */
  readonly deferral: string | null;
  /** This is called after the merge, while the stand-in is still up. */
  finish(site: Site): Promise<void>;
}
