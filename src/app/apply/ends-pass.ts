import { RateLimited, RepositoryGone } from "../../github/errors.ts";
import { isDamage } from "../../store/damage.ts";
import { Conflict } from "../../store/tables/ledger.ts";

/** Whether an error would spoil the rest of a pass too. Any other is reported, and the pass goes on. */
export function endsPass(error: unknown): boolean {
  return (
    error instanceof RateLimited ||
    error instanceof RepositoryGone ||
    error instanceof Conflict ||
    isDamage(error)
  );
}
