import { MINUTE } from "../../../../src/core/model/time.ts";
import type { Act, History } from "../history.ts";
import { LISTED_BOT, MAIN, WRITERS } from "../world/world.ts";
import {
  closeOrReopenPull,
  mergeByHand,
  push,
  putBranchBack,
  queueByHand,
  retarget,
  runCi,
  updateBranch,
} from "./branches.ts";
import { anyCommand } from "./commands.ts";
import { changeConfig, changeProcess, proposeBrokenConfig } from "./config.ts";
import { closeOrReopen, editTask, strangerClosesTask, toggleLabel } from "./issues.ts";
import { oblige } from "./oblige.ts";
import { restoreBackup } from "./operator.ts";
import { deleteThread, tamper } from "./posts.ts";
import { approve, askInThread, raiseFinding, resolve } from "./reviews.ts";
import { ask, remark, retract } from "./talk.ts";

const letTimePass: Act = ({ world }) => {
  const minutes = world.dice.oneOf(1, 6, 45, 130, 300);
  world.now += minutes * MINUTE;
  world.tell(`${minutes} minutes pass`);
};

const byListedBot: Act = (history) =>
  history.world.dice.oneOf<Act>(
    raiseFinding,
    raiseFinding,
    raiseFinding,
    anyCommand,
    ask,
  )(history, LISTED_BOT);
const pushToDefault: Act = (history, login) => push(history, login, MAIN);

/** Repeated to make them likelier. */
export const ACTS: readonly Act[] = [
  anyCommand,
  anyCommand,
  anyCommand,
  raiseFinding,
  raiseFinding,
  byListedBot,
  resolve,
  approve,
  push,
  push,
  pushToDefault,
  pushToDefault,
  updateBranch,
  mergeByHand,
  retarget,
  runCi,
  queueByHand,
  putBranchBack,
  putBranchBack,
  tamper,
  tamper,
  deleteThread,
  changeConfig,
  changeConfig,
  changeProcess,
  proposeBrokenConfig,
  restoreBackup,
  letTimePass,
  closeOrReopen,
  closeOrReopenPull,
  strangerClosesTask,
  toggleLabel,
];

export const TALK: readonly Act[] = [ask, ask, ask, askInThread, remark, retract];

/** What may come between an offer and its acceptance. */
export const LAST_MINUTE_ACTS: readonly Act[] = [
  tamper,
  changeConfig,
  putBranchBack,
  restoreBackup,
  runCi,
  push,
  queueByHand,
  ask,
];

/** None of these may change anything. */
export const STRANGERS_ACTS: readonly Act[] = [
  oblige,
  oblige,
  oblige,
  anyCommand,
  anyCommand,
  raiseFinding,
  raiseFinding,
  resolve,
  approve,
  closeOrReopen,
  toggleLabel,
  editTask,
  ask,
  askInThread,
  remark,
];

export function someWriter({ world }: History) {
  return world.dice.oneOf(...WRITERS);
}
