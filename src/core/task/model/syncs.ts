import { writeFamily } from "../../ledger/names.ts";
import { receiptsUnder, type State } from "../../ledger/state.ts";

/** The commits in which Slicewise has merged a base in, with no conflict. */
export function syncCommits(state: State): string[] {
  return receiptsUnder(state, writeFamily.syncs).flatMap(({ sha }) => sha ?? []);
}
