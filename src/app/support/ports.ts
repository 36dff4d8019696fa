import type { Entry } from "../../core/ledger/events.ts";
import type { SnapshotScope } from "../../core/model/snapshot.ts";
import type { Outcome, Situation } from "../../core/turn/decision.ts";
import type { Identity } from "../../github/client/context.ts";
import type { GitHub } from "../../github/github.ts";
import type { Store } from "../../store/store.ts";
import type { Clock } from "./time.ts";

/** All that the service needs from outside itself. */
export interface Ports {
  readonly core: Core;
  readonly github: Pick<GitHub, "repositories" | "repository">;
  /** The same GitHub, through a limiter that does not need the store. */
  readonly githubWithoutStore: Ports["github"];
  readonly store: Store;
  readonly clock: Clock;
  readonly self: Identity;
  /** Hears of each failure. The failed work is tried again whatever this function does. */
  readonly report: (error: unknown, doing: string) => void;
}

interface Core {
  readonly decide: (situation: Situation) => Outcome;
  readonly scopeOf: (number: number, ledger: readonly Entry[]) => SnapshotScope;
}
