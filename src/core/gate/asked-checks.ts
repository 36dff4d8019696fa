import type { EventData } from "../ledger/events.ts";
import type { State } from "../ledger/state.ts";
import type { Turn } from "../turn/turn.ts";

/** The checks that writers' commands have added to a person's pull request. Nothing takes one away again. */

type AskedCheck = EventData<"check.required">["check"];

export function wasAskedFor({ requiredChecks }: State, pull: number, check: AskedCheck): boolean {
  return requiredChecks.some((each) => each.pull === pull && each.check === check);
}

export function requireCheck(turn: Turn, pull: number, check: AskedCheck): void {
  if (!wasAskedFor(turn.state, pull, check)) turn.record("check.required", { pull, check });
}
