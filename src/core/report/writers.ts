/** Who counts as a writer in a report. GitHub keeps no history of access, and shows today's only to writers. */
import { commentsOn } from "../model/snapshot.ts";
import type { Merge } from "./merge.ts";

/** Today's access, as far as GitHub has told it. */
export interface Access {
  readonly canWrite: ReadonlyMap<string, boolean>;
  /** Whether anyone who is not in `canWrite` has no access. */
  readonly isComplete: boolean;
}

export interface Writers {
  readonly logins: ReadonlySet<string>;
  readonly isGuessed: boolean;
}

/** Everyone whose access can bear on a finding. */
export function peopleIn(merges: readonly Merge[]): string[] {
  const logins = merges.flatMap(({ pull, dismissals }) => [
    ...[pull, ...commentsOn(pull)].map(({ author }) => author.login),
    ...pull.threads.flatMap(({ resolvedBy }) => resolvedBy ?? []),
    ...dismissals.map(({ by }) => by),
  ]);
  return [...new Set(logins)].filter((login) => !login.endsWith("[bot]") && login !== "ghost");
}

export function writersOf(merges: readonly Merge[], { canWrite, isComplete }: Access): Writers {
  // Whoever merged had write access then, even if they have left since.
  const mergers = new Set(merges.map(({ pull }) => pull.merge?.by.login));
  const guessed = new Set(isComplete ? [] : merges.flatMap(likelyWriters));
  const people = peopleIn(merges);
  return {
    logins: new Set(
      people.filter((login) => mergers.has(login) || (canWrite.get(login) ?? guessed.has(login))),
    ),
    isGuessed: !isComplete && people.some((login) => !canWrite.has(login) && !mergers.has(login)),
  };
}

/** Only a writer can resolve a thread on another's pull request, or push a branch to the repository itself. */
function likelyWriters({ pull, associates }: Merge): string[] {
  const { login: author } = pull.author;
  const resolvers = pull.threads.flatMap(({ resolvedBy }) => resolvedBy ?? []);
  return [...associates, ...resolvers.filter((login) => login !== author), ...(pull.isFork ? [] : [author])];
}
