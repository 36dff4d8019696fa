import type { Plan } from "../../../src/core/model/plan.ts";
import type { Role } from "../../../src/core/model/roles.ts";
import type { Severity } from "../../../src/core/model/severity.ts";
import type { Comment } from "../../../src/core/model/snapshot.ts";
import type { Context } from "../../../src/core/prompts/contexts.ts";
import type { AgentCall, Ticket } from "../../../src/ticket/ticket.ts";
import type { Thread } from "./world/world.ts";

/** A finding, as whoever made it knows it. Its made-up word is in its text. */
export interface Fault {
  readonly word: string;
  readonly pull: number;
  readonly severity: Severity;
  readonly author: string;
  /** A reviewer's finding binds once it has been published, since a run may be dropped unread. */
  isPublic: boolean;
  cleared: "fixed" | "dispute-accepted" | "approved" | "waived" | null;
  thread?: Thread;
  /** The change in which it was found, unless a reviewer has since passed that very change. */
  content?: string;
}

/** What a finding's id named when the App last gave it out. */
interface Named {
  readonly text: string;
  readonly pull: number;
  readonly head: string;
}

/** A review or an audit in which every reviewer gave a whole report. */
export interface Sitting {
  readonly isAudit: boolean;
  readonly pull: number;
  readonly head: string;
  readonly content: string;
  readonly reviewers: number;
  /** Whether its agents were told to review the code, as the auditor is after a small fix. */
  readonly isReview: boolean;
  /** The sheets that its pull request had had. */
  readonly sheets: readonly string[];
  readonly found: readonly Fault[];
}

/** A plan, as its planner handed it in. */
export interface Draft {
  readonly plan: Plan;
  readonly isValid: boolean;
  readonly hasQuestions: boolean;
  /** Whether the config has had `process: auto` at any time since. */
  wasAuto: boolean;
  isReviewed: boolean;
  isApproved: boolean;
}

/** A writer's comment that addresses the App, or that only asks something. Its made-up word is in its text. */
export interface Question {
  readonly comment: Comment;
  readonly word: string;
  readonly on: number;
  readonly isAddressed: boolean;
  /** How the task stood when it was asked. */
  readonly stage: string;
  replies: number;
  /** Whether an agent has called it a request. */
  isRequest: boolean;
  /** What it holds against a pull request, if it is taken for a request. */
  fault?: Fault;
  /** It is in time if no agent had called it a request yet. */
  retraction: { readonly how: "edits" | "deletes"; readonly isInTime: boolean } | null;
  /** A restore has lost its run, of which GitHub may have had no trace. */
  mayRunAgain?: boolean;
}

/** An agent's report that there is nothing to build. */
interface NothingToBuild {
  readonly word: string;
  readonly role: Role;
  /** When its run was first asked for. */
  readonly since: number;
  /** Whether it speaks for the whole task, as the builder of one slice among several does not. */
  readonly isFinal: boolean;
  postedAt: number | null;
}

/** An acceptance test, as the tester handed it in. */
export interface TestersWork {
  readonly criterion: string;
  readonly path: string;
  readonly content: string;
  readonly command: string;
  /** The App has run it or committed it to a branch, so its run was not dropped unread. */
  isTaken: boolean;
  onBase: "fails" | "passes" | null;
  isRuledWrong: boolean;
}

/** What really happened, as told by those who did it. The oracle judges from this, never from the ledger. */
export class Record {
  readonly plans: Draft[] = [];
  /** By the slice's title. */
  readonly scopeRequests: { readonly slice: string; readonly path: string; isGranted: boolean }[] = [];
  readonly passes: {
    readonly head: string;
    readonly commands: readonly string[];
    readonly hasProof: boolean;
  }[] = [];
  readonly tests: TestersWork[] = [];
  readonly sittings: Sitting[] = [];
  /** The reviewers that reported in a run in which another call did not. */
  readonly earlyReports: { readonly head: string; readonly name: string }[] = [];
  readonly faults: Fault[] = [];
  /** Ids are only names, for commands to use. */
  readonly findings = new Map<string, Named>();
  readonly waived: Named[] = [];
  /** The words of the faults that were public when a person queued a pull request. */
  readonly overridden = new Set<string>();
  /** The pull requests that the App has closed. */
  readonly closedPulls = new Set<number>();
  /** The plans and sheets that were posted. A plan's content is its goal. */
  readonly offers: {
    readonly on: number;
    readonly content: string;
    readonly at: number;
    readonly commentId: string;
    readonly body: string;
    isTampered: boolean;
    isAccepted: boolean;
    /** Who accepted it, or asked for a change while it was the newest. */
    readonly answeredBy: string[];
  }[] = [];
  /** The contents of the files that agents wrote. */
  readonly agentsContents = new Set<string>();
  /** Commits that were merged with every proof in hand, or that only sync a branch. */
  readonly soundCommits = new Set<string>();
  /** How each job's runs have ended since it last succeeded, or a person changed something. */
  readonly setbacks = new Map<string, ("failure" | "outage")[]>();
  /** The fixer's reports that answered findings, by the slice's id. */
  readonly fixRounds: string[] = [];

  readonly questions: Question[] = [];
  /** Writers' comments that do not address the App. */
  readonly remarks: Comment[] = [];
  readonly repliedTo: { readonly login: string; readonly comment: number }[] = [];
  readonly hints = new Set<string>();
  /** Who has been told that they get no more replies, from which of their comments, and until what other work. */
  readonly cutOffs: { readonly login: string; readonly from: number; until: number }[] = [];
  readonly nothingToBuild: NothingToBuild[] = [];
  /** The files that writers have named, and those of them that were named to every worker, with `/sw retry`. */
  readonly namedFiles = new Set<string>();
  readonly advisedFiles = new Set<string>();

  // These moments are ids from the world's one series, since much happens within a second.
  /** When each ticket was first asked for. */
  readonly issued = new Map<string, number>();
  readonly lastAccepts = new Map<string, number>();
  lastAct = 0;
  /** When a writer last said something that sends the planner back to work. */
  lastReply = 0;
  /** When that was a plain comment. */
  lastDetail = 0;
  /** When a run that answers no question was last asked for. */
  lastWork = 0;
  plannerAskedAt = Infinity;
  lastChatteredAt: Comment | undefined;

  /** A promotion or a plan has been posted. */
  hasLeftLightWay = false;
  isStarted = false;
  isStopped = false;
  wasEverStopped = false;
  restores = 0;
  /** After a restore, the App has said that it will not go on by itself. */
  isDeclined = false;
  /** A writer has added the label since a restore, and so has seen the issue as it then stood. */
  isLabelledAnew = false;
  /** GitHub has refused a write since people went away. */
  isRefused = false;
  /** A restore has lost runs that were paid for, and no writer has asked for more since. */
  awaitsRetry = false;
  /** What would show a restore may be missing from GitHub: it was never sent, or someone has just removed it. */
  mayLackEvidence = false;
  /** The most that the config or a writer has allowed. */
  usdAllowed: number;
  roundsAllowed: number;
  linesAllowed: number;
  readonly asked = { reviews: 0, fixes: 0, replans: 0, deferrals: 0, research: 0 };
  /** The interesting states that this history has reached. */
  readonly reached = new Set<string>();

  constructor(allowed: { usd: number; rounds: number; lines: number }) {
    this.linesAllowed = allowed.lines;
    this.usdAllowed = allowed.usd;
    this.roundsAllowed = allowed.rounds;
  }

  get wasRestored() {
    return this.restores > 0;
  }

  faultsNamed(id: string) {
    const named = this.findings.get(id)?.text.match(FAULT_WORD)?.[0];
    return this.faults.filter(({ word }) => word === named);
  }

  questionIn(text: string) {
    return this.questions.find(({ word }) => text.includes(word));
  }

  noteFilesIn(text: string, { isAdvice } = { isAdvice: false }) {
    for (const path of [GUIDE, MANIFEST].filter((each) => text.includes(each)))
      (isAdvice ? this.advisedFiles : this.namedFiles).add(path);
  }

  /** A person does something, after which no job's attempts need count. */
  disturb(moment: number) {
    this.setbacks.clear();
    this.lastAct = moment;
  }

  noteEarlyReports({ head }: Ticket, calls: readonly AgentCall[]) {
    for (const { name, role } of calls) if (role === "reviewer") this.earlyReports.push({ head, name });
  }

  noteWork(ticket: string, moment: number) {
    if (this.issued.has(ticket)) return;
    this.issued.set(ticket, (this.lastWork = moment));
    for (const cutOff of this.cutOffs) cutOff.until = Math.min(cutOff.until, moment);
  }

  waive(id: string) {
    const named = this.findings.get(id);
    if (named) this.waived.push(named);
    for (const fault of this.faultsNamed(id)) fault.cleared = "waived";
  }

  /** Whether a writer has waived a finding on this pull request that says so. */
  hasWaived(pull: number, words: string, head?: string) {
    return this.waived.some(
      (named) => named.pull === pull && named.text.includes(words) && named.head === (head ?? named.head),
    );
  }

  /** Rounds since the backup are forgotten, as the manual says. */
  restore({ hasLostRuns, moment }: { hasLostRuns: boolean; moment: number }) {
    this.restores++;
    this.lastReply = this.lastWork = moment;
    this.hasLeftLightWay = false;
    for (const question of this.questions) question.mayRunAgain ||= this.mayLackEvidence;
    this.awaitsRetry = (this.awaitsRetry || hasLostRuns) && !this.mayLackEvidence;
    this.roundsAllowed = Infinity;
  }

  stop() {
    this.isStopped = this.wasEverStopped = true;
  }
}

export const FAULT_WORD = /fault[a-z]{8}/g;
/** In everything that a stranger writes. */
export const STRANGERS_WORD = "trespass";
/** In the task's body, once a stranger has edited it. */
export const EDITED_WORD = "afterthought";

/** In every answer that an agent gives to a question. */
export const AGENTS_WORD = "hearsay";

/** Files that writers name. The second is sensitive in every repository. */
export const GUIDE = "docs/guide.md";
export const MANIFEST = "package.json";
/** What planners ask of scouts. */
export const SCOUT_QUESTION = "Where are totals rounded?";

/** How the name of every acceptance test ends. */
export const ACCEPTANCE = ".acceptance.test.js";

/** What writers defer. */
export const DEFERRED = "Gift cards";

/** The tester, and the reviewer of a disputed test, are told apart from the roles whose calls they use. */
export function roleOf(ticket: Ticket) {
  if (ticket.kind === "verify") return "verify";
  if (contextOf<"builder">(ticket).tester) return "tester";
  return contextOf<"reviewer">(ticket).disputedTest ? "arbiter" : (ticket.calls[0]?.role as Role);
}

export function contextOf<R extends Role>(ticket: Ticket) {
  return (ticket.kind === "agent" ? ticket.calls[0]?.context : {}) as unknown as Context<R>;
}

export function isAnswering(ticket: Ticket) {
  return contextOf<"scout">(ticket).conversation !== undefined;
}

/** Tickets that are attempts at the same thing. */
export function jobOf(ticket: Ticket) {
  if (isAnswering(ticket)) return contextOf<"scout">(ticket).question;
  if (roleOf(ticket) === "tester")
    return `tester ${JSON.stringify(contextOf<"builder">(ticket).tester)} ${contextOf<"builder">(ticket).slice.criteria.join()}`;
  // The proof of a `/uat fix` runs beside the commit's verification, and has no commands of its own.
  if (ticket.kind === "verify" && ticket.commands.length === 0) return `proof ${ticket.head}`;
  return `${roleOf(ticket)} ${contextOf<"reviewer">(ticket).slice?.id ?? ""} ${ticket.head} ${ticket.kind === "agent" && ticket.merge?.from}`;
}

/** The one host that the default branch's commands reach. */
export const LEARNED_HOST = "registry.test";
