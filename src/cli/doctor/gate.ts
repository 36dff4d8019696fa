/** Whether the gate holds a merge, and only this App can open it. */

import type { Config } from "../../core/config/schema.ts";
import { GATE_CHECK, PROOF_CHECK, UAT_CHECK, VERIFY_CHECK } from "../../core/model/checks.ts";
import type { RequiredCheck } from "../../github/facts/branches.ts";
import { GATES_ARE_ADVISORY, IF_PINNING_IS_REFUSED, rulesetCommand } from "../support/ruleset.ts";
import { readRules, requiredChecks } from "./protection.ts";
import type { Target } from "./target.ts";
import { fail, ok, type Verdict, warn } from "./verdict.ts";

export async function checkGate(target: Target, branch: string, config: Config): Promise<readonly Verdict[]> {
  const { repository } = target;
  const rules = await readRules(target, branch);
  if (!rules) {
    return [warn(GATES_ARE_ADVISORY, "To enforce them, make the repository public or move to a paid plan.")];
  }
  const required = await requiredChecks(target, rules, branch);
  const notForAll = [VERIFY_CHECK, PROOF_CHECK, ...(config.gate.uat ? [] : [UAT_CHECK])];
  const unmeetable = required
    .filter(({ context }) => notForAll.includes(context))
    .map(({ context }) =>
      fail(
        `\`${context}\` is required, but only some pull requests get it, so no other can merge.`,
        `Require only \`${GATE_CHECK}\`, which covers it, at ${repository.html_url}/settings/rules.`,
      ),
    );
  return [judgeGate(target, branch, required), ...unmeetable];
}

function judgeGate({ app, repository }: Target, branch: string, required: readonly RequiredCheck[]): Verdict {
  const { full_name: name, html_url: page } = repository;
  const sources = required.filter(({ context }) => context === GATE_CHECK).map(({ appId }) => appId);
  if (sources.length === 0) {
    const only = branch === repository.default_branch ? undefined : branch;
    const command = rulesetCommand({ repository: name, appId: app.id, only });
    return fail(
      `${branch} does not require \`${GATE_CHECK}\`, so the gates hold no merge.`,
      `As an admin, run:\n${command}\n${IF_PINNING_IS_REFUSED}`,
    );
  }
  const pin = `At ${page}/settings/rules, or in the branch's protection, choose ${app.name} as the check's source. ${IF_PINNING_IS_REFUSED}`;
  const other = sources.find((id) => id !== null && id !== app.id);
  if (other)
    return fail(`${branch} requires \`${GATE_CHECK}\` from App ${other}, and this is App ${app.id}.`, pin);
  if (!sources.includes(app.id)) {
    return fail(
      `${branch} takes \`${GATE_CHECK}\` from any source, so any writer can post a passing one.`,
      pin,
    );
  }
  return ok(`${branch} requires \`${GATE_CHECK}\` from this App.`);
}
