/** Reads a report's pull requests, and keeps those that it has if it cannot go on. */

import type { RepositoryName } from "../../core/config/location.ts";
import { count, timestamp } from "../../core/messages/format.ts";
import { MINUTE, SECOND } from "../../core/model/time.ts";
import { type Report, reportOn } from "../../core/report/report.ts";
import { graphqlErrorsOf, isTooHeavy, isUnanswered, statusOf } from "../../github/client/failures.ts";
import { Deferred, RateLimited, RepositoryGone } from "../../github/errors.ts";
import { connect } from "../../github/report/connect.ts";
import { History } from "../../github/report/history.ts";
import { messageOf } from "../support/message-of.ts";
import { oneLine } from "../support/terminal.ts";
import { type ChosenConfig, chooseConfig, type LocalConfig } from "./config.ts";
import type { Credential } from "./sign-in.ts";

/** This outlasts a secondary limit. Nobody would sit out an hourly one. */
const LONGEST_WAIT = 5 * MINUTE;
const MOST_WAITS = 3;

export interface Request {
  readonly at: RepositoryName;
  readonly credential: Credential;
  readonly last: number;
  readonly config: LocalConfig | undefined;
}

export interface Surroundings {
  readonly signal: AbortSignal;
  readonly now: () => number;
  /** Rejects when `signal` aborts. */
  readonly pause: (milliseconds: number) => Promise<void>;
  readonly onProgress: (line: string) => void;
}

export interface Gathered extends Report {
  readonly repository: string;
  readonly config: Omit<ChosenConfig, "config">;
  /** How many pull requests were asked for. */
  readonly wanted: number;
  /** Why reading ended early, if it did. */
  readonly stopped: string | null;
  /** False if a newer merge than some of these may be missing. */
  readonly isExact: boolean;
  /** How many merged pull requests GitHub did not show. */
  readonly withheld: number;
}

/** Throws only if there is nothing to report on. */
export async function gather(request: Request, surroundings: Surroundings): Promise<Gathered> {
  const { at, credential, last } = request;
  const patiently = <T>(read: () => Promise<T>): Promise<T> => waitingOutLimits(read, surroundings);
  const fail = (error: unknown): never => {
    throw new Error(explain(error, request, surroundings.signal), { cause: error });
  };

  const context = await patiently(() => connect(credential, at, surroundings)).catch(fail);
  const history = await patiently(() => History.open(context, last)).catch(fail);
  const { config, files, problems } = await patiently(() => chooseConfig(history, at, request.config)).catch(
    fail,
  );
  let stopped: string | null = null;
  try {
    while (!history.isRead) {
      const before = history.merges.length;
      await patiently(() => history.readOn());
      const { length } = history.merges;
      if (length > before) surroundings.onProgress(`Read ${length} of up to ${count(last, "pull request")}.`);
    }
    await patiently(() => history.readAccess());
  } catch (error) {
    if (history.merges.length === 0) fail(error);
    stopped = explain(error, request, surroundings.signal);
  }
  return {
    repository: history.opening.name,
    config: { files, problems },
    wanted: last,
    stopped,
    isExact: history.isExact,
    withheld: history.withheld,
    ...reportOn(history.merges, config, history.access),
  };
}

async function waitingOutLimits<T>(
  read: () => Promise<T>,
  { now, pause, onProgress }: Surroundings,
): Promise<T> {
  for (let waits = 0; ; waits++) {
    try {
      return await read();
    } catch (error) {
      if (!isLimit(error) || error.retryAt - now() > LONGEST_WAIT || waits === MOST_WAITS) throw error;
      const seconds = Math.max(Math.ceil((error.retryAt - now()) / SECOND), 1);
      onProgress(`Waiting ${count(seconds, "second")} for GitHub's rate limit. Ctrl-C reports what is read.`);
      await pause(seconds * SECOND);
    }
  }
}

function isLimit(error: unknown): error is RateLimited | Deferred {
  return error instanceof RateLimited || error instanceof Deferred;
}

function explain(error: unknown, { credential }: Request, signal: AbortSignal): string {
  const { source, apiUrl, as } = credential;
  const isApp = "appId" in as;
  if (signal.aborted) return "The report was interrupted.";
  if (isLimit(error)) {
    const state = error instanceof Deferred ? "nearly spent" : "spent";
    return `GitHub's allowance for ${source} is ${state}. Run this again after ${timestamp(error.retryAt + MINUTE - 1)}.`;
  }
  if (error instanceof RepositoryGone) {
    const fix = isApp ? "or set GH_TOKEN to read it with a token" : `and that ${source} may read it`;
    return `${oneLine(error.message)} Check the name, ${fix}.`;
  }
  const status = statusOf(error);
  const errors = graphqlErrorsOf(error);
  const words = oneLine(errors[0]?.message ?? messageOf(error))
    .slice(0, 300)
    .replace(/\.$/, "");
  if (status === 401) {
    const fix = isApp
      ? "Check APP_ID, the private key and this machine's clock."
      : "It may have expired, or be for another GitHub than GITHUB_API_URL names.";
    return `${apiUrl} did not accept ${source}. ${fix}`;
  }
  if (status === 403 || errors.some(({ type }) => type === "FORBIDDEN" || type === "INSUFFICIENT_SCOPES"))
    return `GitHub refused ${source}: ${words}. It must be allowed to read pull requests.`;
  if (isTooHeavy(error)) return "GitHub timed out, even on the smallest query. Run this again later.";
  if (isUnanswered(error) || status !== null)
    return `${apiUrl} did not answer as expected: ${words}. Check the network, HTTPS_PROXY and GITHUB_API_URL.`;
  return messageOf(error);
}
