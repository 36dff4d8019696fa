/** `doctor --run`: verifies the base branch, with tickets that are sent and read back by the server's own code. */

import { randomBytes } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import { isRestricted } from "../../core/config/network.ts";
import { type Config, DEFAULT_CONFIG } from "../../core/config/schema.ts";
import { linesToAllow } from "../../core/messages/network.ts";
import type { Run } from "../../core/model/facts.ts";
import { MINUTE, SECOND } from "../../core/model/time.ts";
import { forLearning, hostsLearnedIn, refusalsIn, unlistedIn, withNetwork } from "../../core/runs/network.ts";
import { termsForVerifying } from "../../core/runs/terms.ts";
import { baseHints } from "../../core/task/build/base-hints.ts";
import { Refusal } from "../../github/errors.ts";
import type { RepositoryClient } from "../../github/github.ts";
import type { NetworkReport } from "../../ticket/network.ts";
import type { CommandRun } from "../../ticket/result.ts";
import type { Ticket, VerifyTicket } from "../../ticket/ticket.ts";
import { printable } from "../support/terminal.ts";
import { readBranch } from "./protection.ts";
import { baseOf, type Target } from "./target.ts";
import { fail, ok, type Verdict, warn } from "./verdict.ts";
import { type SpecialFiles, specialFiles } from "./workspace.ts";

/** The run is awaited for this long beyond the ticket's own time limit. */
const EXTRA_MINUTES = 15;
const LONGEST_PAUSE = 10 * SECOND;
/** GitHub's lists lag, so a finished run's result may take a few looks to show. */
const LOOKS_FOR_RESULT = 3;
const FAILED_READS_IN_A_ROW = 5;
const OUTPUT_LINES = 15;
const WITHHELD = "Its output is not shown, since it seems to hold a secret.";
const STEPS: Record<Run["status"], string> = {
  queued: "Waiting for a runner",
  running: "The commands are running",
  completed: "Waiting for the run's result",
};

/** What may explain why a command fails. */
interface Setting extends SpecialFiles {
  readonly config: Config;
}

const PLAIN: Setting = { config: DEFAULT_CONFIG, submodules: [], lfsPatterns: [] };

export async function tryCommands(
  target: Target,
  config: Config,
  onStep: (step: string) => void,
): Promise<Verdict[]> {
  const branches = { default: target.repository.default_branch, base: baseOf(target, config) };
  const branch = await readBranch(target, branches.base);
  if (!branch) return [fail(`The branch ${branches.base} has no commit.`, "Push one.")];
  const newTicket = (): VerifyTicket => ({
    ...termsForVerifying(config, branches),
    // The id names no issue, unlike that of a task's ticket, so a running server ignores the run.
    id: `doctor-${randomBytes(6).toString("hex")}`,
    kind: "verify",
    head: branch.commit.sha,
    commands: config.verify,
    proof: null,
  });
  const judge = async (run: Run): Promise<Verdict[]> =>
    judgeRun(run, { config, ...(await specialFiles(target, branch.commit.sha)) });

  // The server's store may be out of reach, so the hosts are learned anew, by the same kind of run.
  let learned: string[] = [];
  const lead: Verdict[] = [];
  if (isRestricted(config)) {
    const open = await runTicket(target, forLearning(newTicket()), onStep);
    if (Array.isArray(open)) return open;
    const verdicts = await judge(open);
    if (open.result?.kind !== "verify" || verdicts.some(({ status }) => status === "fail")) return verdicts;
    learned = hostsLearnedIn(open.result.network);
    lead.push(ok(`An open run on ${branches.base} learned these hosts: ${learned.join(", ") || "none"}.`));
  }
  const run = await runTicket(target, withNetwork(newTicket(), config, learned), onStep);
  return [...lead, ...(Array.isArray(run) ? run : await judge(run))];
}

/** Gives the finished run, or else why there is none. */
async function runTicket(
  { client, repository }: Target,
  ticket: Ticket,
  onStep: (step: string) => void,
): Promise<Run | Verdict[]> {
  const minutes = ticket.timeoutMinutes + EXTRA_MINUTES;
  const runs = `${repository.html_url}/actions`;

  const receipt = await client
    .send({ kind: "dispatch", ticket, ref: repository.default_branch }, ticket.id)
    .catch((error: unknown) => {
      if (error instanceof Refusal) return error;
      throw error;
    });
  if (receipt instanceof Refusal) {
    const fix = receipt.secrets
      ? "Take it out of the config's commands, and revoke it if it is real."
      : `Check that ${repository.html_url}/settings/actions lets this App run workflows.`;
    return [fail(`GitHub refused to start the workflow: ${receipt.message}`, fix)];
  }
  console.error(printable(`Waiting for ${receipt.url ?? `the run at ${runs}`}`));
  const run = await follow(client, ticket.id, receipt.id ? Number(receipt.id) : null, { minutes, onStep });
  if (run) return run;
  return [
    fail(
      `The run did not end in ${minutes} minutes.`,
      `See ${runs}. If it is still queued, no runner fits the job's \`runs-on\`.`,
    ),
  ];
}

async function follow(
  client: RepositoryClient,
  ticket: string,
  runId: number | null,
  { minutes, onStep }: { minutes: number; onStep: (step: string) => void },
): Promise<Run | null> {
  const startedAt = Date.now();
  let [looksLeft, failures] = [LOOKS_FOR_RESULT, 0];
  let status: Run["status"] = "queued";
  onStep(STEPS[status]);
  while (Date.now() - startedAt < minutes * MINUTE) {
    await setTimeout(Math.min(SECOND + (Date.now() - startedAt) / 10, LONGEST_PAUSE));
    try {
      const run = await client.run(ticket, runId);
      if (run?.status === "completed" && ((run.result && run.jobs.length > 0) || --looksLeft === 0))
        return run;
      if (run && run.status !== status) onStep(STEPS[run.status]);
      status = run?.status ?? status;
      failures = 0;
    } catch (error) {
      if (++failures === FAILED_READS_IN_A_ROW) throw error;
    }
  }
  return null;
}

export function judgeRun({ url, conclusion, result, secrets }: Run, setting: Setting = PLAIN): Verdict[] {
  const readLog = `Read its log at ${url}.`;
  if (result?.kind === "error" || result?.kind === "malformed") {
    return [
      fail(secrets.length === 0 ? result.reason : `The run could not start its work. ${WITHHELD}`, readLog),
    ];
  }
  if (result?.kind !== "verify") {
    const causes = "A toolchain step may have failed, or the account may be out of Actions minutes.";
    return [fail(`The run ended in ${conclusion ?? "a rerun"}, with no result.`, `${readLog} ${causes}`)];
  }
  const verdicts = result.commands.map((command) =>
    judgeCommand(command, setting, url, secrets.length === 0),
  );
  // As for a task, the result counts only if GitHub agrees with it.
  if (conclusion !== "success" && verdicts.every(({ status }) => status !== "fail")) {
    verdicts.push(fail(`The commands passed, but the run ended in ${conclusion}.`, readLog));
  }
  return [...verdicts, ...(secrets.length === 0 ? judgeRefusals(result.network) : [])];
}

function judgeRefusals(report: NetworkReport | undefined): Verdict[] {
  const refusals = refusalsIn(report);
  const allowable = unlistedIn(refusals);
  const refused = (refusals?.hosts ?? []).map(({ host }) => host);
  const toAllow =
    allowable.length > 0
      ? `If the commands need a host, and you trust it, add it to the config:\n${linesToAllow(allowable)}`
      : "A name that leads to the runner itself, or to a cloud's metadata, cannot be allowed.";
  return [
    ...(refused.length > 0 ? [warn(`The restricted network refused ${refused.join(", ")}.`, toAllow)] : []),
    ...(refusals?.unproxied ?? []).map((asker) =>
      warn(
        `In \`${asker}\`, a program ignored HTTPS_PROXY, and so reached no host.`,
        "If it needs one, have it use that proxy, or set `network.mode` to `open`.",
      ),
    ),
  ];
}

function judgeCommand(run: CommandRun, setting: Setting, url: string, mayQuote: boolean): Verdict {
  const { stage, command, exitCode, output, flaky, timedOut } = run;
  const name = `${stage} \`${command}\``;
  if (stage === "service" && !timedOut) {
    const lines = mayQuote ? output.split("\n") : [WITHHELD];
    const shown = [...lines.slice(0, 1), ...lines.slice(1).slice(-OUTPUT_LINES)].map((line) => `| ${line}`);
    const fix = `Mend it, or correct \`services\` in the config. The log is at ${url}.`;
    return fail([`The service ${run.service ?? command} is down.`, ...shown].join("\n"), fix);
  }
  if (exitCode === 0 && run.without) {
    const lacking = `${name} passed, but without ${run.without.join(", ")}, which this commit does not have.`;
    return warn(
      lacking,
      `Unless a task is to add that, correct \`services\` in the config. The log is at ${url}.`,
    );
  }
  if (exitCode === 0) {
    return flaky
      ? warn(`${name} failed, then passed when run again.`, `Find what is flaky in ${url}.`)
      : ok(`${name} passed.`);
  }
  const stopped = timedOut
    ? `was stopped at the limit of ${setting.config.limits.runMinutes} minutes`
    : "was stopped before it ended";
  const ending = exitCode === null ? stopped : `exited with ${exitCode}`;
  const tail = mayQuote ? output.trimEnd().split("\n").slice(-OUTPUT_LINES) : [WITHHELD];
  return fail(
    [`${name} ${ending}.`, ...tail.map((line) => `| ${line}`)].join("\n"),
    `${fixFor(run, setting)} The log is at ${url}.`,
  );
}

function fixFor(run: CommandRun, { config, ...files }: Setting): string {
  const hints = baseHints([run], { checkout: config.checkout, verifiesWithDocker: config.docker, ...files });
  if (hints.length > 0) return hints.join("\n");
  // An Action of version 1 does not say why it stopped a command.
  if (run.exitCode === null) return "If it only needs more time, raise `limits.runMinutes` in the config.";
  return `Make it pass on ${config.base ?? "the default branch"}, or correct \`${run.stage}\` in the config.`;
}
