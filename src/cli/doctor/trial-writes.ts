/** Makes the kinds of write that a task makes, through the server's own client, and leaves none of them to see. */

import { setTimeout } from "node:timers/promises";
import { WRITES } from "../../core/messages/troubles.ts";
import { taskBranch } from "../../core/model/branches.ts";
import type { Write } from "../../core/model/effects.ts";
import { SECOND } from "../../core/model/time.ts";
import { Refusal } from "../../github/errors.ts";
import { readRules, readRuleset } from "./protection.ts";
import type { Target } from "./target.ts";
import { type Bench, newTicketId, orRefusal } from "./trial-run.ts";
import { TRIAL_FILE } from "./trial-task.ts";
import { fail, ok, skip, type Verdict, warn } from "./verdict.ts";

/** No issue has the number 0, yet each rule for a task's branches covers this one. */
const BRANCH = taskBranch(0);
/** The name is outside `slicewise / `, where the gates are. */
const CHECK = "Slicewise doctor (not a gate)";
const TITLE = "chore: check the Slicewise installation";
const LOOKS_FOR_CHECK = 5;
const INVALID = 422;

function refused([what, hint]: readonly [string, string], { status, message }: Refusal): Verdict {
  return fail(`GitHub refused to ${what} (${status}): ${message}`, hint);
}

/** Makes a commit that is on no branch. Its file is binary, and so needs a blob of its own. */
async function commitOn({ target, config }: Bench, parent: string): Promise<string | Refusal> {
  const id = newTicketId();
  const base64 = Buffer.from(`\0${id}`).toString("base64");
  const write: Write = {
    kind: "commit",
    parent,
    changes: [{ action: "write", path: TRIAL_FILE, mode: "100644", base64 }],
    message: `${TITLE}\n\n[skip ci]`,
    signOff: config.commits.signOff,
  };
  const receipt = await orRefusal(target.client.send(write, id));
  return receipt instanceof Refusal ? receipt : (receipt.sha ?? "");
}

/** A check cannot be deleted, so it goes on a commit that no branch or pull request will ever have. */
export async function tryCheck(bench: Bench): Promise<Verdict> {
  const { client, repository, app } = bench.target;
  const sha = await commitOn(bench, bench.head);
  if (sha instanceof Refusal) return skip("Not tried, since it needs a commit of its own. See `branch`.");
  const summary = "`slicewise doctor --run` posted this, to see that checks can be written and read.";
  const check = { name: CHECK, state: "neutral", title: "This decides nothing", summary } as const;
  const posted = await orRefusal(
    client.project({ kind: "check", sha, check, detailsUrl: repository.html_url, pendingId: null }),
  );
  const fix = `Grant \`checks: write\` at ${app.settingsUrl}/permissions, and accept it for the installation.`;
  if (posted instanceof Refusal) return refused(["post a check", fix], posted);

  // GitHub's lists lag.
  for (let look = 0; look < LOOKS_FOR_CHECK; look++) {
    await setTimeout(look * SECOND);
    if ((await client.checks(sha)).some(({ name, isOwn }) => isOwn && name === CHECK))
      return ok("A check was posted, and read back as the App's own.");
  }
  return fail(
    "A check was posted, but GitHub does not show it as the App's own, so no gate could be read.",
    "Run this again. If it lasts, check that any proxy between here and GitHub passes GraphQL on unchanged.",
  );
}

export async function tryBranch(bench: Bench): Promise<Verdict[]> {
  const { client, repository } = bench.target;
  const first = await commitOn(bench, bench.head);
  if (first instanceof Refusal) return [refused(WRITES.commit, first)];
  const second = await commitOn(bench, first);
  if (second instanceof Refusal) return [refused(WRITES.commit, second)];
  if (await forbidsDeletion(bench.target))
    return [skip("A commit was made. No branch was, since a ruleset would keep it from being deleted.")];

  const send = (write: Write): Promise<unknown> => orRefusal(client.send(write, BRANCH));
  const remove = (): Promise<unknown> => send({ kind: "delete-branch", branch: BRANCH });
  const push = async (): Promise<Verdict> => {
    // A run that was interrupted may have left the branch.
    if (await client.branch(BRANCH)) await remove();
    const created = await send({ kind: "branch", branch: BRANCH, sha: first, isNew: true });
    if (created instanceof Refusal) return refused(WRITES.cut, created);
    const moved = await send({ kind: "branch", branch: BRANCH, sha: second, isNew: false });
    return moved instanceof Refusal
      ? refused(WRITES.push, moved)
      : ok(`${BRANCH} was made and committed to.`);
  };
  const verdict = await push().catch(async (error: unknown) => {
    await remove();
    throw error;
  });
  const removed = (await client.branch(BRANCH)) && (await remove());
  if (!(removed instanceof Refusal)) return [verdict];
  const fix = `Lift the protection of \`slicewise/**\` at ${repository.html_url}/settings/branches, and delete that branch.`;
  return [verdict, warn(`GitHub refused to delete ${BRANCH}, so it is left: ${removed.message}`, fix)];
}

async function forbidsDeletion(target: Target): Promise<boolean> {
  const rules = ((await readRules(target, BRANCH)) ?? []).filter(({ type }) => type === "deletion");
  const rulesets = await Promise.all(rules.map(({ ruleset_id: id }) => readRuleset(target, id)));
  return rulesets.some(({ exemptsApp }) => !exemptsApp);
}

/**
 * An App can delete neither an issue nor a pull request. So it asks for one that cannot exist, and GitHub, which
 * checks who asks before what is asked for, shows by its complaint whether a real one would be let in.
 */
export async function tryOpening({ target, branches: { base } }: Bench): Promise<Verdict[]> {
  const attempts = [
    ["issue", "issues", /title/i, { kind: "issue", title: "", body: TITLE, parent: null }],
    [
      "pull",
      "pull requests",
      /no commits between/i,
      { kind: "pull", title: TITLE, body: TITLE, head: base, base, draft: false },
    ],
  ] as const;
  const verdicts: Verdict[] = [];
  for (const [kind, what, expected, write] of attempts) {
    const reply = await orRefusal(target.client.send(write, newTicketId()));
    if (!(reply instanceof Refusal))
      verdicts.push(warn(`GitHub opened #${reply.number}, which it should have found invalid.`, "Close it."));
    else if (reply.status === INVALID && expected.test(reply.message))
      verdicts.push(ok(`GitHub lets the App open ${what}.`));
    else verdicts.push(refused(WRITES[kind], reply));
  }
  return verdicts;
}
