import { join } from "node:path";
import type { RunRequest } from "../../executor.ts";
import type { Variables } from "../../../expressions/evaluate.ts";
import type { Workflow } from "./workflow-file.ts";

/** The part of the `github` context that is known before a job starts. */
export function githubContext(request: RunRequest, workflow: Workflow): Variables {
  return {
    actor: request.actor,
    triggering_actor: request.actor,
    api_url: request.apiUrl,
    graphql_url: `${request.apiUrl}/graphql`,
    server_url: request.serverUrl,
    event_name: request.event?.name ?? "workflow_dispatch",
    ref: request.ref,
    ref_name: request.ref.replace(/^refs\/(heads|tags|pull)\//, ""),
    ref_type: request.ref.startsWith("refs/tags/") ? "tag" : "branch",
    sha: request.sha,
    repository: request.repository,
    repository_owner: request.repository.replace(/\/.*/, ""),
    run_id: String(request.runId),
    run_attempt: String(request.runAttempt),
    workflow: workflow.name ?? request.workflowPath,
    workflow_ref: `${request.repository}/${request.workflowPath}@${request.ref}`,
    workflow_sha: request.sha,
  };
}

export function eventPayload(request: RunRequest): object {
  if (request.event) return request.event.payload;
  return {
    inputs: request.inputs,
    ref: request.ref,
    workflow: request.workflowPath,
    repository: { full_name: request.repository, default_branch: request.defaultBranch },
    sender: { login: request.actor },
  };
}

export function runnerContext(root: string): Variables & { readonly temp: string } {
  return {
    name: "stand-in",
    // Steps that install packages with sudo are meant for hosted runners, so this machine must not pass for
    // one.
    environment: "self-hosted",
    os: process.platform === "darwin" ? "macOS" : "Linux",
    arch: process.arch.toUpperCase(),
    temp: join(root, "temp"),
    tool_cache: join(root, "tools"),
  };
}

/** A hosted runner repeats its contexts as variables: `github.run_id` is GITHUB_RUN_ID. */
export function asVariables(prefix: string, context: Variables): Variables {
  return Object.fromEntries(
    Object.entries(context).map(([key, value]) => [`${prefix}_${key.toUpperCase()}`, value]),
  );
}
