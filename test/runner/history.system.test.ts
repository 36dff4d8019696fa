import { expect, test } from "vitest";
import { RECENT_COMMITS } from "../../src/runner/checkout/history.ts";
import { asking, scripted } from "./hosted.ts";
import { agentCall, agentTicket, type Origin, startOrigin, verifyTicket } from "./origin.ts";

const MANY = RECENT_COMMITS + 10;

/** Adds empty commits to a branch, in one process. */
function extend(origin: Origin, branch: string, count: number) {
  const commit = `commit refs/heads/${branch}\\ncommitter d <d@example.invalid> %s +0000\\ndata 0\\n`;
  origin.sh(
    `{ printf '${commit}from refs/heads/${branch}^0\\n' 1900000000; printf '${commit}' $(seq 1900000002 ${1900000000 + count}); } | git fast-import --quiet`,
  );
}

/** `main` has an annotated tag, then many commits, and then `topic` leaves it with one. */
async function startHistory() {
  const origin = await startOrigin();
  origin.sh("git branch -M main; git -c user.name=d -c user.email=d@example.invalid tag -am One v1.0.0");
  extend(origin, "main", MANY);
  const fork = origin.sh("git rev-parse main; git branch develop; git checkout -qb topic").toString().trim();
  const head = origin.commit({ "new.txt": "new" });
  origin.sh("git checkout -q main");
  return { ...origin, fork, head };
}

const outputs = ({ result }: { result: any }) =>
  result.commands?.map(({ output }: { output: string }) => output.trim()) ?? result.reason;

test("a workspace has origin, its default and base branches, and recent history only", async () => {
  await using origin = await startHistory();
  const commands = [
    "git remote get-url origin",
    "git for-each-ref --format='%(refname) %(symref)' | xargs",
    "git rev-parse HEAD~1",
    "git diff --name-only origin/develop...",
    "git rev-list --count origin/main; git rev-parse --is-shallow-repository",
  ];
  const branches = { default: "main", base: "develop" };

  expect(outputs(await origin.run(verifyTicket(origin.head, { commands, branches })))).toEqual([
    `${origin.url}/owner/sample.git`,
    "refs/remotes/origin/HEAD refs/remotes/origin/main refs/remotes/origin/develop refs/remotes/origin/main",
    origin.fork,
    "new.txt",
    `${RECENT_COMMITS}\ntrue`,
  ]);
});

test("the merge base is there though the default branch has moved far on, also if the ticket names no branch", async () => {
  await using origin = await startHistory();
  extend(origin, "main", MANY);
  const commands = ["git merge-base HEAD origin/main"];

  expect(outputs(await origin.run(verifyTicket(origin.head, { commands })))).toEqual([origin.fork]);
});

test("full history has every commit, branch and tag, on the proof's base too", async () => {
  await using origin = await startHistory();
  const command = "git describe | cut -d- -f1,2; git rev-parse --is-shallow-repository origin/topic";
  const proof = { base: origin.fork, testFiles: [], command };
  const ticket = verifyTicket(origin.head, { ...asking({ history: "full" }), proof });

  expect(outputs(await origin.run(ticket))).toEqual([
    `v1.0.0-${MANY}\nfalse\n${origin.head}`,
    `v1.0.0-${MANY + 1}\nfalse\n${origin.head}`,
  ]);
});

test("an agent that repairs a merge has the history too", async () => {
  await using origin = await startHistory();
  const merge = { from: origin.commit({ "other.txt": "" }), base: origin.fork };
  const ticket = agentTicket(origin.head, { ...asking({}), merge, calls: [agentCall({ access: "write" })] });
  const { result } = await origin.run(ticket, {}, scripted("git merge-base HEAD origin/main > found"));

  expect(result.changes).toMatchObject([{ path: "found", base64: btoa(`${origin.fork}\n`) }]);
});

test("a base branch that is gone is named", async () => {
  await using origin = await startHistory();
  const ticket = verifyTicket(origin.head, { branches: { default: "main", base: "gone" } });

  expect(outputs(await origin.run(ticket))).toMatch(/still exists.*refs\/heads\/gone/s);
});
