import type { Config } from "../../../../src/core/config/schema.ts";
import type { Act } from "../history.ts";
import { BROKEN_CONFIG, CONFIG_PATH, MAIN, type World } from "../world/world.ts";

/** Commits a change of the config to the default branch. Any change mends one that was invalid. */
export const changeConfig: Act = ({ world, record }, login) => {
  const isBreaking = world.configProblems.length === 0 && world.dice.chance(0.12);
  const change = isBreaking ? {} : someChange(world);
  world.configProblems = isBreaking ? ['"nonsense" is not a key.'] : [];
  world.config = { ...world.config, ...change };
  world.moveBranch(MAIN, world.git.commit([world.head(MAIN)], [[CONFIG_PATH, world.dice.word("config")]]));
  if (world.openPulls.length > 0) record.reached.add("config changed under a pull request");
  world.tell(`${login} ${isBreaking ? "breaks the config" : `sets ${JSON.stringify(change)}`}`);
};

function someChange({ dice, config, git, openPulls }: World): Partial<Config> {
  const changed = openPulls.flatMap(({ baseHead, head }) => git.diff(baseHead, head).files);
  const path = dice.among(changed)?.path ?? "src/a/index.js";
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
