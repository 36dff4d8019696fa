import type { Finding } from "../ledger/state.ts";
import type { Commit } from "../model/facts.ts";
import type { Pull } from "../model/snapshot.ts";
import type { Turn } from "../turn/turn.ts";
import { isSameChange } from "./changes.ts";

/**
 * Whether `gate.secondPerson` is on and a pull request is this person's own work: they opened it, pushed to it or
 * wrote a commit of it. All of a task is the work of its labeller, and of whoever had a hand in any slice. Asking
 * for a change is reviewing, and makes nobody an author.
 */
export function needsSecondPerson(turn: Turn, pull: Pull, login: string): boolean {
  const { config, state, snapshot } = turn;
  if (!config.gate.secondPerson) return false;
  if (login === pull.author.login || login === state.task?.by) return true;
  return (state.task ? snapshot.pulls : [pull]).some((part) => hasWorkedOn(turn, part, login));
}

/** Whether `gate.secondPerson` keeps this person from clearing a finding. Anyone may take back their own remark. */
export function isBarredFrom(turn: Turn, { pull: number, author }: Finding, login: string): boolean {
  if (!turn.config.gate.secondPerson || login === author) return false;
  const pull = turn.snapshot.pulls.find((candidate) => candidate.number === number);
  return !pull || needsSecondPerson(turn, pull, login);
}

/** Whether only a writer can clear a bot's finding, since the author of a change can talk a bot round. */
export function needsWriter(turn: Turn, pull: Pull, { severity }: Finding): boolean {
  if (severity !== "BLOCKER") return false;
  if (turn.config.gate.secondPerson) return true;
  const { login } = pull.author;
  return login !== turn.situation.self && !turn.facts.isWriter(login, { fresh: false });
}

/** Whether the dismissal of this review clears a finding. Where it matters who did it, an unknown hand does not. */
export function dismissalClears(turn: Turn, pull: Pull, finding: Finding, review: string): boolean {
  const isGuarded = finding.source === "bot" && needsWriter(turn, pull, finding);
  if (!isGuarded && !turn.config.gate.secondPerson) return true;
  const by = turn.facts.get("dismissals", { pull: pull.number }).get(review);
  if (by === undefined) return false;
  if (by === finding.author) return !isGuarded;
  return turn.facts.isWriter(by, { fresh: false }) && !isBarredFrom(turn, finding, by);
}

function hasWorkedOn(turn: Turn, pull: Pull, login: string): boolean {
  const { commits } = turn.facts.diff(pull.baseHead, pull.head);
  const bySha = new Map(commits.map((commit) => [commit.sha, commit]));
  const isWork = (commit: Commit): boolean => !onlyMergesBase(turn, pull, commit, bySha);
  if (commits.some((commit) => commit.author === login && isWork(commit))) return true;
  // The App cannot see who pushed to a fork.
  if (pull.isFork) return false;

  const pushes = turn.facts.get("pushes", { branch: pull.headBranch });
  // An earlier branch may have had the same name.
  const deleted = pushes.findLastIndex(({ head }) => head === null);
  return pushes.some(({ by, head, isMerge }, index) => {
    if (by !== login || head === null || isMerge) return false;
    const commit = bySha.get(head);
    // A commit that a force-push has replaced may live on in another.
    if (!commit) return index > deleted;
    return isWork(commit) || commit.parents[0] !== pushes[index - 1]?.head;
  });
}

/** Whether a commit is what "Update branch" makes: a merge of the base that leaves the change alone. */
function onlyMergesBase(
  turn: Turn,
  pull: Pull,
  { sha, parents }: Commit,
  own: ReadonlyMap<string, Commit>,
): boolean {
  const [before, merged] = parents;
  return (
    before !== undefined && merged !== undefined && !own.has(merged) && isSameChange(turn, pull, before, sha)
  );
}
