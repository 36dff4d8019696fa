import { GATE_CHECK } from "../../core/model/checks.ts";
import { shellQuote } from "./shell-quote.ts";

/** GitHub's fixed id for the repository role Admin. */
const ADMIN_ROLE = 5;

/** The placeholder is not valid JSON, so a command that still holds it is refused, and creates no unpinned rule. */
export const APP_ID_PLACEHOLDER = "YOUR_APP_ID";

export const GATES_ARE_ADVISORY =
  "Private repositories on GitHub's Free plan have no rulesets. There the gates are advisory: the checks appear and Slicewise obeys them, but a person can still merge.";

/** GitHub documents these conditions for a required check's source, but may not enforce them all. */
export const IF_PINNING_IS_REFUSED =
  "If GitHub answers 422 `Invalid integration ids`, or does not offer the App as a source: install the App on this repository, and open a pull request so that it posts a check. If that is not enough, grant it `statuses: write` (Commit statuses), and accept that for the installation.";

interface Branches {
  /** The rule covers this branch besides the default one. */
  readonly base?: string | undefined;
  /** The rule covers this branch alone. */
  readonly only?: string | undefined;
}

/**
 * The body for `POST /repos/{owner}/{repo}/rulesets`. The check is pinned to the App, since any writer can post a
 * status of that name. Admins may bypass it, so that an outage of the server never freezes the repository.
 */
export function gateRuleset(appId: number, { base, only }: Branches = {}): Record<string, unknown> {
  const include = only
    ? [`refs/heads/${only}`]
    : ["~DEFAULT_BRANCH", ...(base ? [`refs/heads/${base}`] : [])];
  return {
    // Two rulesets of a repository cannot share a name.
    name: only ? `Slicewise gate on ${only}` : "Slicewise gate",
    target: "branch",
    enforcement: "active",
    conditions: { ref_name: { include, exclude: [] } },
    bypass_actors: [{ actor_type: "RepositoryRole", actor_id: ADMIN_ROLE, bypass_mode: "always" }],
    rules: [
      {
        type: "required_status_checks",
        parameters: {
          strict_required_status_checks_policy: false,
          required_status_checks: [{ context: GATE_CHECK, integration_id: appId }],
        },
      },
    ],
  };
}

interface Target extends Branches {
  /** The repository's `owner/name`. Without it, gh takes the repository of the current folder. */
  readonly repository?: string | undefined;
  readonly appId?: number | undefined;
}

/** A shell command of several lines. It still works when indented, which a here-document would not. */
export function rulesetCommand({ repository = "{owner}/{repo}", appId, ...branches }: Target): string {
  const fields = Object.entries(gateRuleset(appId ?? 0, branches)).map(
    ([key, value]) => `  "${key}": ${JSON.stringify(value)}`,
  );
  const body = `{\n${fields.join(",\n")}\n}`.replace(
    '"integration_id":0',
    `"integration_id":${APP_ID_PLACEHOLDER}`,
  );
  const path = `repos/${repository}/rulesets`.replaceAll("'", "'\\''");
  return `echo ${shellQuote(body)} | gh api '${path}' --method POST --input - --silent`;
}
