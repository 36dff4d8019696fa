/** Where Enterprise Server 3.19 differs from github.com in what the stand-in has. */

import { Refusal } from "./refusal.ts";
import type { Run, World } from "./state/model.ts";

export const ENTERPRISE_HEADERS = { "x-github-enterprise-version": "3.19.0" };

const ABSENT_ROUTES = /\/issues\/\{issue_number\}\/(?:parent|sub_issues?)$/;

/** The path at which this GitHub serves a route. */
export function pathOn({ isEnterpriseServer }: Pick<World, "isEnterpriseServer">, route: string): string {
  if (!isEnterpriseServer) return route;
  return route === "/graphql" ? "/api/graphql" : `/api/v3${route}`;
}

/** Refuses what this version lacks, and gives the body without the keys that it ignores. */
export function asEnterpriseReads(route: string, body: unknown): unknown {
  if (ABSENT_ROUTES.test(route)) throw new Refusal(404, "Not Found");
  if (typeof body !== "object" || body === null || Array.isArray(body)) return body;
  if ("return_run_details" in body)
    throw new Refusal(422, 'Invalid request.\n\n"return_run_details" is not a permitted key.');
  // The description lists this key and no route for sub-issues, so the key is taken to do nothing.
  return { ...body, parent_issue_id: undefined };
}

const LACKS = {
  start: [/^\s*runs-on: *(?:ubuntu|windows|macos)-/m, "Enterprise Server has no GitHub-hosted runners."],
  upload: [
    /^[^#\n]*upload-artifact@(?!v3\b|\w{40} # v3\b)/m,
    "upload-artifact@v4+ is not supported on Enterprise Server.",
  ],
} as const;

/** Fails a run at a step that this version cannot take. A real job would first wait a day for its runner. */
export function requireSupport({ repo, workflowText }: Run, step: keyof typeof LACKS): void {
  const [pattern, reason] = LACKS[step];
  if (repo.world.isEnterpriseServer && pattern.test(workflowText)) throw new Error(reason);
}
