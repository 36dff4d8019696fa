import type { FileChange } from "../../ticket/result.ts";
import type { Store } from "../checkout/store.ts";
import { fileIn } from "../support/git.ts";
import { RunnerError } from "../support/job.ts";
import { secretsIn } from "../support/mask.ts";

/** The ticket's own time may be up by now. */
const READ_TIMEOUT_MS = 60_000;

/** Throws if the change adds a secret. What a file already held in `tree` is not the agent's doing. */
export async function refuseSecrets(
  store: Store,
  tree: string,
  changes: readonly FileChange[],
  secrets: readonly string[],
): Promise<void> {
  for (const change of changes) {
    if (change.action !== "write") continue;
    const { path } = change;
    const found = secretsIn(Buffer.from(change.base64, "base64"), secrets);
    const place = { ...store, signal: AbortSignal.timeout(READ_TIMEOUT_MS) };
    const before = found.length > 0 ? secretsIn(await fileIn(place, tree, path), secrets) : [];
    if (secretsIn(path, secrets).length > 0 || found.some((spelling) => !before.includes(spelling))) {
      throw new RunnerError(
        `${JSON.stringify(path)} holds one of the job's credentials, or part of a variable that the config lists under \`secrets\`. Leave it out, and read it from the environment.`,
      );
    }
  }
}
