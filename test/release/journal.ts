/**
 * A journal lists what people, the App and workflow runs did to GitHub, in GitHub's own terms. It holds nothing
 * of the stand-in's model, which is free to change. Journals are fixtures: add to this format, and never alter it.
 */

import type { Exchange } from "../../src/sandbox/stand-in.ts";

export type Act =
  | { kind: "account"; login: string }
  | {
      kind: "repository";
      owner: string;
      name: string;
      collaborators: Record<string, "admin" | "write" | "triage">;
      requiredChecks: { context: string; appId: number }[];
      /** `files` are laid over the sample repository, as the release installed itself there. */
      isSample: boolean;
      files: Record<string, string>;
    }
  | { kind: "request"; who: string; method: string; path: string; body: unknown; made: Made }
  | { kind: "job-started"; run: number; job: string; permissions: Record<string, "read" | "write"> }
  | { kind: "job-skipped"; run: number; job: string }
  | { kind: "job-logged"; run: number; job: string; text: string }
  | { kind: "job-uploaded"; run: number; job: string; artifact: string; files: Record<string, string> }
  | { kind: "job-finished"; run: number; job: string; conclusion: "success" | "failure" | "cancelled" }
  | { kind: "run-ended"; run: number }
  /** The store was copied here, under this name. */
  | { kind: "moment"; name: string };

export type Step = Act & { at: number };

/** The parts of a reply by which a store refers to what a request made. */
type Made = Record<string, unknown>;

export function madeBy(reply: unknown): Made {
  const names = ["id", "node_id", "number", "sha", "workflow_run_id"];
  return Object.fromEntries(Object.entries(reply ?? {}).filter(([name]) => names.includes(name)));
}

/** Whether a request asks to change something in a repository. */
export function isWrite({ method, path, requestBody }: Exchange): boolean {
  if (path === "/graphql") return /^\s*mutation/.test((requestBody as { query: string }).query);
  return method !== "GET" && path.startsWith("/repos/");
}
