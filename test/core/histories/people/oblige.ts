import { SECOND } from "../../../../src/core/model/time.ts";
import type { Act } from "../history.ts";
import { DEFERRED } from "../record.ts";
import { type Issue, isWriter, type Pull, TASK } from "../world/world.ts";
import { mergeByHand, runCi, updateBranch } from "./branches.ts";
import { command, FIXES } from "./commands.ts";
import { changeConfig } from "./config.ts";
import { closeOrReopen } from "./issues.ts";
import { approve, resolve } from "./reviews.ts";
import { remark } from "./talk.ts";

/** Does what the status comment asks for, more or less. */
export const oblige: Act = (history, login) => {
  const { world, record } = history;
  const { dice, status, task } = world;
  const say = (text: string, on: Issue | Pull = task) => command(history, login, on, text);
  const named = world.openPulls.find(({ number }) => status.split("\n", 1)[0]?.match(`#\\W*${number}\\b`));
  const offered = dice.among([...status.matchAll(/^\/sw (?:retry|replan|budget \S+)$/gm)])?.[0];
  const finding = dice.among([...status.matchAll(/\b[BIM]\d+\b/g)])?.[0];

  if (!task.isOpen) return closeOrReopen(history, login, task);
  if (status.includes("Stopped by")) return say("/sw retry");
  if (status.includes("Waiting for an answer"))
    return dice.chance(0.5)
      ? remark(history, login, task, dice.oneOf("They stack.", "Any news of"))
      : say(dice.oneOf("/sw answer", "/uat accept"));
  if (status.includes("reply with more detail") && dice.chance(0.8)) return remark(history, login, task);
  if (world.task.comments.some(({ body }) => body.includes("/sw size")) && dice.chance(0.3))
    return say(`/sw size ${dice.oneOf(120, 500)}`);
  if (status.includes("to be accepted")) {
    // Long enough, mostly, to have read it.
    if (dice.chance(0.85) && isWriter(login)) world.now += 61 * SECOND;
    const verdict = dice.chance(0.75)
      ? "accept"
      : dice.chance(0.75)
        ? `fix ${dice.oneOf(...FIXES)}`
        : `defer ${DEFERRED}`;
    return say(`/uat ${verdict}`, named);
  }
  if (!isWriter(login)) return say(finding ? `/sw waive ${finding} It is fine` : (offered ?? "/sw retry"));
  if (named && status.includes("ready to merge")) return mergeByHand(history, login, named);
  if (named && status.includes("conflicts with its base")) return updateBranch(history, login, named);
  if (named && /needs approval|refused to merge/.test(status)) return approve(history, login, named);
  if (world.configProblems.length > 0) return changeConfig(history, login);
  if (status.includes("is waiting for a person") && dice.chance(0.5)) return runCi(history, login);
  if (status.includes("gone from the task's branch") && dice.chance(0.5))
    return closeOrReopen(
      history,
      login,
      dice.among(world.issues.filter(({ number }) => number !== TASK && status.includes(`#${number}`))),
    );
  if (named && status.includes("unresolved thread")) return resolve(history, login);
  if (finding && (!offered || dice.chance(0.5))) {
    const fault = record.faultsNamed(finding).find(({ author }) => isWriter(author));
    if (fault && dice.chance(0.5)) return approve(history, fault.author, world.pull(fault.pull));
    return say(`/sw waive ${finding} It is fine`);
  }
  say(offered ?? "/sw retry");
};
