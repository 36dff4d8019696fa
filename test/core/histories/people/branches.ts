import type { Act, History } from "../history.ts";
import { isProven } from "../oracle/merges.ts";
import { enqueue } from "../world/queue.ts";
import { MAIN, TASK } from "../world/world.ts";

export const closeOrReopenPull: Act = ({ world }, login) => {
  const pull = world.dice.among(world.pulls.filter(({ state }) => state !== "merged"));
  const hasRival = world.openPulls.some((other) => other !== pull && other.headBranch === pull?.headBranch);
  // GitHub reopens no pull request whose branch was deleted or made anew.
  const head = world.branches.get(pull?.headBranch ?? "");
  if (!pull || hasRival || !head || !world.git.holds(head, pull.head)) return;
  pull.state = pull.state === "open" ? "closed" : "open";
  pull.closedBy = pull.state === "closed" ? login : null;
  world.refreshPulls();
  world.tell(`${login} ${pull.state === "open" ? "reopens" : "closes"} #${pull.number}`);
};

export function push(
  { world }: History,
  login: string,
  branch = world.dice.among([...world.branches.keys()]),
) {
  if (!branch) return;
  const contested = world.openPulls.flatMap(({ baseHead, head }) => world.git.diff(baseHead, head).files);
  const path =
    (world.dice.chance(0.6) ? world.dice.among(contested)?.path : undefined) ??
    world.dice.oneOf("README.md", "src/a/index.js", "src/b/other.js", ".github/ci.yml");
  const sha = world.git.commit([world.head(branch)], [[path, world.dice.word("")]]);
  world.moveBranch(branch, sha);
  world.tell(`${login} pushes ${sha.slice(0, 7)} to ${branch}, changing ${path}`);
}

export function updateBranch({ world }: History, login: string, pull = world.dice.among(world.openPulls)) {
  if (!pull || world.git.holds(pull.head, pull.baseHead)) return;
  world.moveBranch(pull.headBranch, world.git.merge(pull.head, pull.baseHead));
  world.tell(`${login} merges its base into #${pull.number}, making ${pull.head.slice(0, 7)}`);
}

export function mergeByHand(
  history: History,
  login: string,
  pull = history.world.dice.among(history.world.openPulls),
) {
  const { world, record } = history;
  if (!pull || pull.mergeState === "DIRTY") return;
  const isSound = isProven(history, pull);
  const commit = world.mergePull(pull, login, world.dice.among(world.setting.mergeMethods) ?? "squash");
  if (isSound) record.soundCommits.add(commit);
  record.reached.add("merged by a person");
  world.tell(`${login} merges #${pull.number} into ${pull.baseBranch}`);
}

export const retarget: Act = ({ world }, login) => {
  const pull = world.dice.among(world.openPulls);
  if (!pull) return;
  pull.baseBranch = pull.baseBranch === MAIN ? "release" : MAIN;
  world.refreshPulls();
  world.tell(`${login} changes the base of #${pull.number} to ${pull.baseBranch}`);
};

/** Force-pushes one of the task's branches to where it once was, or restores one that was deleted. */
export const putBranchBack: Act = ({ world, record }, login) => {
  const { dice, reflog } = world;
  const moves = reflog.filter(
    ({ branch, sha }) => branch.startsWith(`slicewise/${TASK}/`) && sha !== world.branches.get(branch),
  );
  const move = dice.among(moves.slice(dice.oneOf(0, -3)));
  if (!move) return;
  world.moveBranch(move.branch, move.sha);
  // GitHub closes a pull request that is left with no commit of its own.
  for (const pull of world.openPulls.filter(({ baseHead, head }) => world.git.holds(baseHead, head)))
    Object.assign(pull, { state: "closed", closedBy: login });
  world.refreshPulls();
  record.reached.add("branch put back");
  world.tell(`${login} puts ${move.branch} back to ${move.sha.slice(0, 7)}`);
};

export const queueByHand: Act = ({ world, record }, login) => {
  const pull = world.dice.among(world.openPulls);
  if (!pull || !enqueue(world, pull, login)) return;
  for (const { word } of record.faults.filter(({ isPublic }) => isPublic)) record.overridden.add(word);
  world.tell(`${login} queues #${pull.number}`);
};

export const runCi: Act = ({ world }, login) => {
  const pull = world.dice.among(world.openPulls);
  if (!pull || !(world.ci.start(pull.head) || world.ci.rerun(pull.head, "reopened"))) return;
  world.refreshPulls();
  world.tell(`${login} runs CI on #${pull.number}`);
};
