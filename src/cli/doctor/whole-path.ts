/** `doctor --run`: does in small all that a first task will do. No part waits for another to pass. */

import type { Config } from "../../core/config/schema.ts";
import { watchDeliveries } from "./app.ts";
import { readBranch } from "./protection.ts";
import type { Session } from "./sign-in.ts";
import { baseOf, type Target } from "./target.ts";
import { judgeIsolation, tryCommands } from "./trial.ts";
import { callsFor, forecast, tryCalls } from "./trial-calls.ts";
import type { Bench } from "./trial-run.ts";
import { tryBranch, tryCheck, tryOpening } from "./trial-writes.ts";
import { diagnose, type Diagnosis, fail, skip, uncheckable } from "./verdict.ts";

export interface PathOptions {
  /** Whether the config, the workflow and the Action are sound, so that a run can start. */
  readonly canRun: boolean;
  readonly models: boolean;
  readonly onStep: (step: string) => void;
}

export async function* tryWholePath(
  session: Session,
  name: string,
  target: Target,
  config: Config,
  options: PathOptions,
): AsyncGenerator<Diagnosis> {
  const branches = { default: target.repository.default_branch, base: baseOf(target, config) };
  let head: string | undefined;
  const noBase = await diagnose(name, "run", async () => {
    head = (await readBranch(target, branches.base))?.commit.sha;
    return head ? [] : fail(`The branch ${branches.base} has no commit.`, "Push one.");
  });
  if (!head) return yield* noBase;
  const bench: Bench = { target, config, branches, head };
  const judgeDeliveries = session.isPolling
    ? () => skip("The server polls, so it needs none.")
    : await watchDeliveries(session, target.app, target.repository.id).catch(
        (error: unknown) => () => uncheckable(error),
      );

  yield* await diagnose(name, "check", () => tryCheck(bench));
  yield* await diagnose(name, "branch", () => tryBranch(bench));
  yield* await diagnose(name, "opening", () => tryOpening(bench));
  const run = options.canRun
    ? yield* tryRuns(name, bench, options)
    : await diagnose(name, "run", () =>
        skip("Not tried, since it needs the config, the workflow and the Action."),
      );
  yield* await diagnose(name, "arrivals", judgeDeliveries);
  yield* run;
}

/** Starts every run at once. It returns the check `run`, which is always the report's last. */
async function* tryRuns(
  name: string,
  bench: Bench,
  { models, onStep }: PathOptions,
): AsyncGenerator<Diagnosis, Diagnosis[]> {
  const calls = models ? callsFor(bench.config, bench.head) : [];
  if (models) console.error(forecast(calls));
  let step = "Waiting for GitHub";
  const commands = tryCommands(bench, (next) => onStep((step = next)));
  const inVerifyJob = diagnose(name, "run", async () => (await commands).inVerifyJob);

  if (models) {
    const called = tryCalls(bench, calls);
    yield* await diagnose(name, "models", async () => (await called).verdicts);
    yield* await diagnose(name, "cost", async () => (await called).bill);
  } else {
    yield* await diagnose(name, "models", () => skip("Not tried, because of --no-models."));
  }
  onStep(step);
  yield* await diagnose(name, "builder", async () => (await commands).inAgentJob);
  yield* await diagnose(name, "isolation", async () => judgeIsolation((await commands).endings));
  return inVerifyJob;
}
