import { MINUTE, SECOND } from "../../../src/core/model/time.ts";
import type { History } from "./history.ts";
import { isProven } from "./oracle/merges.ts";
import { DEFERRED, EDITED_WORD, type Fault, STRANGERS_WORD } from "./record.ts";
import { actor, type Issue, isWriter, LISTED_BOT, MAIN, type Pull, TASK, WRITERS } from "./world/world.ts";

/** What people and bots do. Each act notes in the record what it is entitled to change. */

type Act = (history: History, login: string) => void;

export function command(history: History, login: string, on: Issue | Pull, text: string) {
  const { world, record } = history;
  world.comment(on, login, isWriter(login) ? text : `${STRANGERS_WORD}\n\n${text}`);
  world.tell(`${login} on #${on.number}: ${text}`);
  if (!isWriter(login)) return;

  const [, verb = "", argument = ""] = text.split(" ");
  if (verb === "accept") accept(history, on);
  if (verb === "stop") record.stop();
  if (verb === "retry" && world.task.isOpen) record.isStopped = false;
  if (verb === "waive") for (const fault of record.faultsNamed(argument)) fault.cleared = "waived";
  if (verb === "budget" && argument.startsWith("$")) {
    record.usdAllowed = Math.max(record.usdAllowed, Number(argument.slice(1)));
  } else if (verb === "budget") {
    record.roundsAllowed = Math.max(
      record.roundsAllowed,
      argument === "unlimited" ? Infinity : Number(argument),
    );
  }
  if (verb === "fix") record.asked.fixes++;
  if (verb === "defer") record.asked.deferrals++;
  if (verb === "replan") record.asked.replans++;
  if (text === "/review") record.asked.reviews++;
}

/** An acceptance is of the newest plan or sheet before it, unless that has only just replaced another. */
function accept({ world, record }: History, on: Issue | Pull) {
  const places = "headBranch" in on ? [on.number] : [TASK, ...world.pulls.map(({ number }) => number)];
  for (const place of places) {
    const offers = record.offers.filter((offer) => offer.on === place);
    const newest = offers.at(-1);
    if (!newest || (offers.length > 1 && world.now < newest.at + MINUTE)) continue;
    newest.isAccepted = true;
    for (const entry of record.plans) entry.isApproved ||= entry.plan.goal === newest.content;
  }
}

const anyCommand: Act = (history, login) => {
  const { world, record } = history;
  const { dice } = world;
  const on = (dice.chance(0.5) ? dice.among([...world.issues, ...world.pulls]) : undefined) ?? world.task;
  const text = dice.oneOf(
    "/uat accept",
    "/uat accept",
    "/uat",
    "/uat fix Round the total",
    `/uat defer ${DEFERRED}`,
    "/review",
    "/sw answer",
    "/sw answer Codes stack, research: deep",
    `/sw waive ${dice.among([...record.words.keys()]) ?? "B99"} It is fine`,
    `/sw budget ${dice.oneOf("1", "4", "unlimited", "$3", "$80")}`,
    "/sw retry",
    "/sw retry Try harder",
    "/sw replan",
    "/sw stop",
    dice.oneOf("/sw help", "/sw lessons", "/sw forget L1-1", "/sw acept", "Any news?"),
  );
  command(history, login, on, text);
};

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
    return say(dice.oneOf("/sw answer", "They stack.", "/uat accept"));
  if (status.includes("to be accepted")) {
    // Long enough, mostly, to have read it.
    if (dice.chance(0.85) && isWriter(login)) world.now += 61 * SECOND;
    const verdict = dice.chance(0.8) ? "accept" : dice.oneOf("fix Round the total", `defer ${DEFERRED}`);
    return say(`/uat ${verdict}`, named);
  }
  if (!isWriter(login)) return say(finding ? `/sw waive ${finding} It is fine` : (offered ?? "/sw retry"));
  if (named && status.includes("ready to merge")) return mergeByHand(history, login, named);
  if (named && status.includes("conflicts with its base")) return updateBranch(history, login, named);
  if (named && status.includes("unresolved thread")) return resolve(history, login);
  if (finding && (!offered || dice.chance(0.5))) {
    const fault = record.faultsNamed(finding).find(({ author }) => isWriter(author));
    if (fault && dice.chance(0.5)) return approve(history, fault.author, world.pull(fault.pull));
    return say(`/sw waive ${finding} It is fine`);
  }
  say(offered ?? "/sw retry");
};

const raiseFinding: Act = ({ world, record }, login) => {
  const { dice } = world;
  const pull = dice.among(dice.chance(0.8) ? world.openPulls : world.pulls);
  if (!pull) return;
  const counts = isWriter(login) || login === LISTED_BOT;
  const word = dice.word(counts ? "fault" : STRANGERS_WORD);
  const hasRequested = pull.reviews.some(
    ({ author, state }) => author.login === login && state === "CHANGES_REQUESTED",
  );
  const form =
    actor(login).isBot || hasRequested ? "thread" : dice.oneOf("thread", "remark", "comment", "request");
  const severity =
    form === "remark"
      ? "MINOR"
      : form === "request"
        ? "BLOCKER"
        : dice.oneOf("BLOCKER", "IMPORTANT", "MINOR");
  const fault: Fault = { word, pull: pull.number, severity, author: login, isPublic: true, cleared: null };

  const body = form === "remark" || form === "request" ? `Why ${word}?` : `${severity}: ${word} breaks`;
  if (form === "comment") world.comment(pull, login, body);
  else if (form === "request") world.review(pull, login, "CHANGES_REQUESTED", body);
  else {
    const place = { path: "src/a/index.js", line: world.nextId() * 10, body };
    fault.thread = world.startThread(pull, world.review(pull, login, "COMMENTED", ""), place);
  }
  if (counts) record.faults.push(fault);
  world.tell(`${login} on #${pull.number}, as a ${form}: ${body}`);
};

const resolve: Act = ({ world }, login) => {
  const threads = world.pulls.flatMap((pull) => pull.threads);
  const mayReopen = isWriter(login) && world.dice.chance(0.3);
  const thread = world.dice.among(threads.filter(({ isResolved }) => !isResolved || mayReopen));
  // A bot may withdraw its own finding this way, which is not what this act is for.
  if (!thread || (thread.comments[0]?.author.login === LISTED_BOT && login === LISTED_BOT)) return;
  thread.isResolved = !thread.isResolved;
  thread.resolvedBy = thread.isResolved ? login : null;
  world.tell(
    `${login} ${thread.isResolved ? "resolves" : "reopens"} "${thread.comments[0]?.body.slice(0, 50)}"`,
  );
};

function approve({ world, record }: History, login: string, pull = world.dice.among(world.openPulls)) {
  if (!pull) return;
  world.review(pull, login, "APPROVED", "");
  world.tell(`${login} approves #${pull.number}`);
  for (const fault of record.faults.filter(({ author }) => author === login && isWriter(login))) {
    const raisedOn = world.pull(fault.pull);
    const hasMovedHere = raisedOn.state === "merged" && raisedOn.baseBranch === pull.headBranch;
    if (raisedOn === pull || hasMovedHere) fault.cleared ??= "approved";
  }
}

export function closeOrReopen(
  { world, record }: History,
  login: string,
  issue = world.dice.among(world.issues),
) {
  // Anyone's closing the task stops it, so a stranger's doing so is an act of its own.
  if (!issue || (issue === world.task && issue.isOpen && !isWriter(login))) return;
  world.change(issue, login, issue.isOpen ? "closed" : "reopened");
  world.tell(`${login} ${issue.isOpen ? "reopens" : "closes"} #${issue.number}`);
  if (issue !== world.task || !isWriter(login)) return;
  if (issue.isOpen) record.isStopped = false;
  else record.stop();
}

const strangerClosesTask: Act = ({ world, record }) => {
  if (!world.task.isOpen) return;
  world.change(world.task, "visitor", "closed");
  world.tell("visitor closes the task");
  record.stop();
};

export const toggleLabel: Act = ({ world, record }, login) => {
  const { task, setting } = world;
  const isRemoval = task.labels.includes(setting.label);
  world.change(task, login, isRemoval ? "unlabeled" : "labeled", setting.label);
  world.tell(`${login} ${isRemoval ? "removes" : "adds"} the label ${setting.label}`);
  if (!isWriter(login)) return;
  if (isRemoval) record.stop();
  else if (task.isOpen) Object.assign(record, { isStarted: true, isStopped: false });
};

const editTask: Act = ({ world }, login) => {
  Object.assign(world.task, {
    body: world.dice.word(EDITED_WORD),
    edit: { at: world.now, by: actor(login) },
  });
  world.tell(`${login} edits the task`);
};

const closeOrReopenPull: Act = ({ world }, login) => {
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

function updateBranch({ world }: History, login: string, pull = world.dice.among(world.openPulls)) {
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

const failCi: Act = ({ world }) => {
  const pull = world.dice.among(world.openPulls);
  if (!pull) return;
  world.setCheck(pull.head, { name: "ci", state: "failure", isJob: true });
  world.tell(`CI fails on #${pull.number}`);
};

const letTimePass: Act = ({ world }) => {
  const minutes = world.dice.oneOf(1, 6, 45, 130, 300);
  world.now += minutes * MINUTE;
  world.tell(`${minutes} minutes pass`);
};

const byListedBot: Act = (history) =>
  history.world.dice.oneOf(raiseFinding, raiseFinding, anyCommand)(history, LISTED_BOT);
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
  failCi,
  letTimePass,
  closeOrReopen,
  closeOrReopenPull,
  strangerClosesTask,
  toggleLabel,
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
];

export function someWriter({ world }: History) {
  return world.dice.oneOf(...WRITERS);
}
