/** Learns which hosts a repository's commands need, from one open run on a branch that people have accepted. */

import { type VerifyResult, wentAsRequired } from "../../ticket/result.ts";
import { isLockfile, isManifest } from "../change/manifests.ts";
import { isRestricted } from "../config/network.ts";
import { variablesOf } from "../config/variables.ts";
import { isLearningJob, jobName } from "../ledger/names.ts";
import type { TicketRecord } from "../ledger/state.ts";
import { learningHosts } from "../messages/network.ts";
import { WRONG_RESULT } from "../messages/runs.ts";
import type { Run, Tree } from "../model/facts.ts";
import { digest } from "../review/diff.ts";
import { baseBranchOf, headOfBranch } from "../runs/base.ts";
import { installedBlobs } from "../runs/installed.ts";
import { DONE, type Job, type JobProgress, runJob } from "../runs/job.ts";
import { hostsLearnedIn, unlistedIn } from "../runs/network.ts";
import { termsForVerifying } from "../runs/terms.ts";
import type { Turn } from "../turn/turn.ts";

/** A commit to learn from. `subject` is a digest of all that decides which hosts its commands need. */
interface Source {
  readonly branch: string;
  readonly head: string;
  readonly subject: string;
}

/**
 * Holds back a job that runs commands until the hosts are known, and learns them meanwhile. Returns null once it
 * may start. A task seldom waits here, since the verification of its base has learned them.
 */
export function awaitHosts(turn: Turn, waiting: Pick<Job, "name" | "isOptional">): JobProgress | null {
  const source = sourceToLearn(turn);
  if (!source || canDoWithLast(turn, source)) return null;
  const { state, config, snapshot } = turn;
  // A run in flight is left to finish. On a busy branch, restarting at each new lockfile would never end.
  const running = learningInFlight(turn);
  const { branch, head, subject } = running?.learns ? { ...running.learns, head: running.head } : source;
  // Work that ends at an obstacle is asked for anew with no `/sw retry`, so each request counts its own failures.
  const isRequest = !state.task || waiting.isOptional;
  return runJob(turn, {
    name: running?.job ?? jobName.learn(subject, isRequest ? waiting.name : null),
    activity: learningHosts(branch),
    head,
    learns: { branch, subject },
    isOptional: waiting.isOptional,
    capUsd: 0,
    findings: [],
    tier: null,
    ticket: ({ id }) => ({
      ...termsForVerifying(config, { default: snapshot.repository.defaultBranch, base: branch }),
      id,
      kind: "verify",
      head,
      commands: config.verify,
      proof: null,
    }),
    receive: (result, ticket, run) => {
      if (result.kind !== "verify" || !result.network) return { outcome: "failed", reason: WRONG_RESULT };
      noteLearned(turn, ticket, result, run);
      return DONE;
    },
  });
}

export function learningInFlight({ state }: Turn): TicketRecord | undefined {
  return state.tickets.find(({ job, settled }) => !settled && isLearningJob(job));
}

/** What the verification of a task's base is to learn as it goes, if anything. */
export function learningOnBase(turn: Turn, head: string): Job["learns"] {
  const source = sourceToLearn(turn);
  if (source?.branch !== baseBranchOf(turn) || source.head !== head) return undefined;
  return { branch: source.branch, subject: source.subject };
}

/** Records what a learning run found. A run that failed may have stopped short, so it only adds to what was known. */
export function noteLearned(
  turn: Turn,
  { learns, head }: TicketRecord,
  result: VerifyResult,
  run: Run,
): void {
  if (!learns || !result.network) return;
  const isComplete = run.conclusion === "success" && result.commands.every(wentAsRequired);
  const earlier = isComplete ? [] : (turn.facts.get("learnedHosts", { branch: learns.branch })?.hosts ?? []);
  const hosts = [...new Set([...earlier, ...hostsLearnedIn(result.network)])].sort();
  turn.record("hosts.learned", { learning: { ...learns, head, hosts, isComplete, url: run.url } });
}

/** Returns null if nothing is to be learned. What another key has learned from the same files is taken over. */
function sourceToLearn(turn: Turn): Source | null {
  if (!isRestricted(turn.config)) return null;
  const source = sourceOf(turn);
  const own = turn.state.learning;
  if (own?.isComplete && own.subject === source.subject) return null;
  const shared = turn.facts.get("learnedHosts", { branch: source.branch });
  if (shared?.subject !== source.subject) return source;
  turn.record("hosts.recalled", { learning: shared });
  return null;
}

/**
 * Whether this key's own last run will do, though it failed or the branch has moved on. One that has just ended
 * always does, so that work goes on. One that failed does until a new host is refused, which it may have missed.
 */
function canDoWithLast(turn: Turn, { subject }: Source): boolean {
  const { learning, tickets } = turn.state;
  if (!learning) return false;
  if (!turn.isOld(learning)) return true;
  const refusedTo = (runs: readonly TicketRecord[]): Set<string> =>
    new Set(runs.flatMap(({ refusals }) => unlistedIn(refusals)));
  const earlier = tickets.filter(({ seq }) => seq < learning.seq);
  return learning.subject === subject && refusedTo(tickets).size === refusedTo(earlier).size;
}

/** Only the default branch and the config's base are trusted to run open. Any writer's `/sw base` may name another. */
function sourceOf(turn: Turn): Source {
  const { state, config, snapshot } = turn;
  const { defaultBranch, defaultHead } = snapshot.repository;
  const target = state.task ? baseBranchOf(turn) : snapshot.pulls[0]?.baseBranch;
  const wanted = target === defaultBranch ? defaultBranch : (config.base ?? defaultBranch);
  const found = headOfBranch(turn, wanted);
  const [branch, head] = found === null ? [defaultBranch, defaultHead] : [wanted, found];

  const tree = turn.facts.get("tree", { commit: head });
  const { setup, verify, checkout, services } = config;
  const files = tree.isTruncated ? head : manifestsIn(tree);
  return {
    branch,
    head,
    subject: digest([files, setup, verify, variablesOf(config), checkout, services, installedBlobs(turn)]),
  };
}

/** A tree may have 100,000 entries, and the rules ask many times in one decision. */
const digestsByTree = new WeakMap<Tree, string>();

function manifestsIn(tree: Tree): string {
  const known = digestsByTree.get(tree);
  if (known) return known;
  const files = [...tree.entries].filter(([path]) => isManifest(path) || isLockfile(path));
  const found = digest(files.map(([path, { sha }]) => `${path} ${sha}`).sort());
  digestsByTree.set(tree, found);
  return found;
}
