import type { Config } from "../config/schema.ts";
import { occasion } from "../ledger/names.ts";
import type { TicketRecord } from "../ledger/state.ts";
import type { Run } from "../model/facts.ts";
import type { Progress } from "../turn/progress.ts";
import { blocks, count, link, timestamp, toCopy, usd, verbatim } from "./format.ts";

type Settled = readonly NonNullable<TicketRecord["settled"]>[];

export const WRONG_RESULT =
  "The run's result is for another ticket or commit. Check that no step of the workflow replaces the slicewise-result artifact.";
export const RUN_NEVER_APPEARED =
  "GitHub accepted the dispatch, but no run appeared. Check that Actions is enabled for this repository.";
export const RUN_OVERDUE =
  "The run had not finished 90 minutes after its time limit. Check that a runner is free to take it.";
const RUNS_AGAIN = ", and it runs again by itself";
export const RAISE_THE_LIMIT = `If the work needs longer, raise \`limits.runMinutes\` in \`.github/slicewise.yml\` on the default branch${RUNS_AGAIN}.`;

export const FOR_A_TRANSCRIPT =
  "With `transcripts: true` in `.github/slicewise.yml`, each agent's run keeps its transcript as the artifact `slicewise-transcripts`.";

/** Advice that was written for a task's pause, as it holds for work that has ended. */
export function forEndedWork(advice: string): string {
  return advice.replace(RUNS_AGAIN, "");
}

export function jobCutOff(minutes: number): string {
  return `The job was ended after ${count(minutes, "minute")}, most likely by timeout-minutes in .github/workflows/slicewise.yml. That must leave room for the toolchain steps and limits.runMinutes together.`;
}

export function callFailed(role: string, name: string, reason: string | undefined): string {
  return `The ${agentName(role, name)} gave no report: ${reason ?? "the result has no entry for it."}`;
}

export function invalidReport(role: string, name: string, problems: string): string {
  return `The ${agentName(role, name)} gave a report that does not fit its schema. It must send these fields as the schema says:\n${problems}`;
}

function agentName(role: string, name: string): string {
  return name.startsWith(role) ? name : `${name} ${role}`;
}

export function running(activity: string, failures: Settled, url: string | undefined): Progress {
  if (failures.length === 0) return { headline: activity, url };
  const headline = `${activity} (attempt ${failures.length + 1})`;
  return { headline, url, note: last("The last attempt was refused", failures) };
}

export function waitingForSlot(activity: string): Progress {
  return { headline: `${activity} (queued behind other runs)` };
}

export function backingOff(activity: string, outages: Settled, retryAt: number): Progress {
  return {
    headline: `${activity} (trying again after an outage)`,
    note: blocks(
      last("The last run failed", outages),
      `The next starts at ${timestamp(retryAt)}. Outages cost no attempt or round.`,
    ),
  };
}

export function tooManyFailures(activity: string, failures: Settled): Progress {
  return {
    headline: `${activity} failed ${failures.length} times`,
    ask: {
      occasion: occasion.run("failures", failures.at(-1)?.id),
      advice: blocks(
        last("The last attempt was refused", failures),
        FOR_A_TRANSCRIPT,
        "Nothing from these attempts was used, and the work before them is kept. To try again, with advice for the agent if you have any:",
        toCopy("/sw retry"),
      ),
    },
  };
}

export function outOfTime(activity: string, failures: Settled): Progress {
  const { id, outOfMinutes = 0, keptFiles } = failures.at(-1) ?? {};
  const fate = keptFiles
    ? `the next attempt will start from its edits to ${count(keptFiles, "file")}`
    : "its work is unfinished";
  return {
    headline: `${activity} ran out of time`,
    ask: {
      occasion: occasion.run("time", id),
      advice: blocks(
        last(`The run was stopped after ${count(outOfMinutes, "minute")}, and ${fate}`, failures),
        FOR_A_TRANSCRIPT,
        `${RAISE_THE_LIMIT} Or try again within the same limit, with advice for the agent if you have any:`,
        toCopy("/sw retry"),
      ),
    },
  };
}

export function tooMuchWork(activity: string, failures: Settled): Progress {
  return {
    headline: `${activity} keeps reaching its cap`,
    ask: {
      occasion: occasion.run("caps", failures.at(-1)?.id),
      advice: blocks(
        last(
          "A cap or the time limit has stopped it more than once, and the last attempt showed no progress",
          failures,
        ),
        "The work may be too much for one call. On a task, `/sw replan` can cut it smaller. Or try again, on a higher tier if there is one, with advice for the agent if you have any:",
        toCopy("/sw retry"),
      ),
    },
  };
}

export function resultLost(activity: string, outages: Settled): Progress {
  return {
    headline: `${activity} could not upload its result`,
    ask: {
      occasion: occasion.run("setup", outages.at(-1)?.id),
      advice: blocks(
        last("Another run would be paid for and might be lost too, so none has started", outages),
        "No attempt was used up. Once that is put right:",
        toCopy("/sw retry"),
      ),
    },
  };
}

export function tooManyOutages(activity: string, outages: Settled): Progress {
  return {
    headline: `${activity} met ${outages.length} outages in a row`,
    ask: {
      occasion: occasion.run("outages", outages.at(-1)?.id),
      advice: blocks(
        last("The last run failed", outages),
        FOR_A_TRANSCRIPT,
        "No attempt or round was used up. Once that is put right:",
        toCopy("/sw retry"),
      ),
    },
  };
}

export function agentIsStuck(activity: string, failures: Settled): Progress {
  return {
    headline: `${activity} is stuck`,
    ask: {
      occasion: occasion.run("stuck", failures.at(-1)?.id),
      advice: blocks(
        last("The agent has twice said that it cannot go on", failures),
        FOR_A_TRANSCRIPT,
        "Tell it what it needs with `/sw retry` and your advice, or have the work planned differently with `/sw replan`.",
      ),
    },
  };
}

export function cannotRun(activity: string, outages: Settled): Progress {
  return {
    headline: `${activity} cannot start`,
    ask: {
      occasion: occasion.run("setup", outages.at(-1)?.id),
      advice: blocks(
        last("The run stopped", outages),
        "No attempt was used up. Once that is put right:",
        toCopy("/sw retry"),
      ),
    },
  };
}

export function pausedByProvider(settled: Settled[number], until: number): Progress {
  return {
    headline: "Paused by the model provider's usage limit",
    note: blocks(
      last("The provider refused a request", [settled]),
      `This costs no attempt. Work goes on at ${timestamp(until)}, or at once after \`/sw retry\`.`,
    ),
  };
}

export function holdsSecrets(secrets: Run["secrets"]): string {
  const places = secrets
    .slice(0, 10)
    .map(({ path, line, kind }) => `${kind} in ${path === null ? "the report" : `${path}, line ${line}`}`);
  return `The result holds what looks like a credential (${places.join("; ")}), so none of it was used. Read secrets from the environment, use plainly fake ones in tests, and never quote one in a report.`;
}

function last(lead: string, settled: Settled): string {
  const { reason = "", url } = settled.at(-1) ?? {};
  return blocks(`${lead}${url ? ` (${link("log", url)})` : ""}:`, verbatim(reason, 3000));
}

export function runLimitReached(limit: number): Progress {
  return {
    headline: `The limit of ${count(limit, "run")} is reached`,
    ask: {
      occasion: occasion.runLimit(limit),
      advice:
        "No more runs will start. To go on, raise `limits.taskRuns` in `.github/slicewise.yml` on the default branch.",
    },
  };
}

export function budgetReached({
  spent,
  assumed,
  needed,
  limit,
}: {
  spent: number;
  assumed: number;
  needed: number;
  limit: number;
}): Progress {
  const unknown = assumed > 0 ? `, ${usd(assumed)} is counted for runs whose cost is unknown` : "";
  return {
    headline: `The budget of ${usd(limit)} has no room for the next run`,
    ask: {
      occasion: occasion.usdLimit(limit),
      advice: blocks(
        `${usd(spent)} is spent${unknown}, and the next run may cost up to ${usd(needed)}. To go on, set a higher limit:`,
        toCopy(`/sw budget $${Math.ceil(Math.max(limit, spent + assumed + needed) * 1.5)}`),
      ),
    },
  };
}

export function dailyLimitReached(
  day: string,
  key: "dailyRuns" | "dailyUsd",
  limits: Config["limits"],
): Progress {
  const limit = key === "dailyRuns" ? count(limits.dailyRuns, "run") : usd(limits.dailyUsd);
  return {
    headline: `The repository's daily limit of ${limit} is reached`,
    ask: {
      occasion: occasion.dailyLimit(key, day),
      advice: `Runs can start again at 00:00 UTC. To go on sooner, raise \`limits.${key}\` in \`.github/slicewise.yml\` on the default branch.`,
    },
  };
}
