import { withDefaults } from "../../../../src/core/config/merge.ts";
import type { Config } from "../../../../src/core/config/schema.ts";
import type { Act, History } from "../history.ts";
import { contextOf, roleOf } from "../record.ts";
import { BROKEN_CONFIG, CONFIG_PATH, MAIN, type World } from "../world/world.ts";

export const changeConfig: Act = (history, login) => {
  const { world } = history;
  const isBreaking = world.configProblems.length === 0 && world.dice.chance(0.12);
  setConfig(history, login, isBreaking ? null : someChange(world));
};

export const changeProcess: Act = (history, login) => setConfig(history, login, otherProcess(history.world));

/** Commits a change of the config to the default branch. Null breaks it, and any other change mends it. */
function setConfig({ world, record }: History, login: string, change: Partial<Config> | null) {
  const isBreaking = change === null;
  world.configProblems = isBreaking ? ['"nonsense" is not a key.'] : [];
  world.config = { ...world.config, ...change };
  world.moveBranch(MAIN, world.git.commit([world.head(MAIN)], [[CONFIG_PATH, world.dice.word("config")]]));
  for (const draft of record.plans) draft.wasAuto ||= world.config.process === "auto";
  if (change?.process && world.runs.length > 0) record.reached.add("process switched");
  if (world.openPulls.length > 0) record.reached.add("config changed under a pull request");
  world.tell(`${login} ${isBreaking ? "breaks the config" : `sets ${JSON.stringify(change)}`}`);
}

/** Switches the process, with the defaults that follow from it, or marks what was last built as sensitive. */
function otherProcess({ dice, config, runs }: World): Partial<Config> {
  const built = runs.findLast(({ ticket }) => roleOf(ticket) === "builder");
  const path = built && contextOf<"builder">(built.ticket).slice.scope[0]?.replace(/\/$/, "/index.js");
  if (path && config.process === "auto" && dice.chance(0.4)) return { sensitive: [path] };
  const { process, research, review } = withDefaults({
    process: config.process === "auto" ? "full" : "auto",
  });
  return { process, research, review: { ...config.review, reviewers: review.reviewers } };
}

function someChange({ dice, config, git, openPulls }: World): Partial<Config> {
  const changed = openPulls.flatMap(({ baseHead, head }) => git.diff(baseHead, head).files);
  const path = dice.among(changed)?.path ?? "src/a/index.js";
  if (config.proof.acceptanceTests && dice.chance(0.15))
    return { proof: { ...config.proof, acceptanceTests: false } };
  return dice.oneOf<Partial<Config>>(
    { verify: [...config.verify, dice.word("npm run ")] },
    { protected: config.protected.length > 0 ? [] : [path] },
    { protected: [path] },
    { gate: { ...config.gate, slices: dice.oneOf("MINOR", "IMPORTANT", "BLOCKER") } },
    { review: { ...config.review, reviewers: config.review.reviewers === 1 ? 3 : 1 } },
    { merge: config.merge === "auto" ? "manual" : "auto" },
    { landing: config.landing === "trunk" ? "task-branch" : "trunk" },
  );
}

export const proposeBrokenConfig: Act = ({ world }, login) => {
  const pull = world.dice.among(world.openPulls);
  if (!pull) return;
  world.moveBranch(pull.headBranch, world.git.commit([pull.head], [[CONFIG_PATH, BROKEN_CONFIG]]));
  world.tell(`${login} pushes an invalid config to #${pull.number}`);
};
