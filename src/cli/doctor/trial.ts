/** Runs the repository's commands on the base branch: in the `verify` job, and as a builder's job does. */

import { isRestricted } from "../../core/config/network.ts";
import { type Config, DEFAULT_CONFIG } from "../../core/config/schema.ts";
import { PROXIED } from "../../core/messages/hints.ts";
import { linesToAllow } from "../../core/messages/network.ts";
import { holdsSecrets } from "../../core/messages/runs.ts";
import type { Run } from "../../core/model/facts.ts";
import { forLearning, hostsLearnedIn, refusalsIn, unlistedIn, withNetwork } from "../../core/runs/network.ts";
import { termsForBuilding, termsForVerifying } from "../../core/runs/terms.ts";
import { baseHints } from "../../core/task/build/base-hints.ts";
import type { NetworkReport } from "../../ticket/network.ts";
import { type CommandRun, wentAsRequired } from "../../ticket/result.ts";
import type { AgentTicket, VerifyTicket } from "../../ticket/ticket.ts";
import { RUN_INIT, WORKFLOW_PATH } from "../support/installation.ts";
import { type Bench, type Ending, failIn, logOf, newTicketId, runTicket, whyNoWork } from "./trial-run.ts";
import { REMOVE_TRIAL_FILE, SHELL_BUILDER, TRIAL_FILE } from "./trial-task.ts";
import { fail, ok, skip, type Verdict, warn } from "./verdict.ts";
import { type SpecialFiles, specialFiles } from "./workspace.ts";

const OUTPUT_LINES = 15;
const SAME_STEPS = `Give the job \`agent\` in ${WORKFLOW_PATH} the toolchain steps, services and variables that \`verify\` has.`;

/** What may explain why a command fails. */
interface Setting extends SpecialFiles {
  readonly config: Config;
}

const PLAIN: Setting = { config: DEFAULT_CONFIG, submodules: [], lfsPatterns: [] };

export interface TriedCommands {
  readonly inVerifyJob: readonly Verdict[];
  readonly inAgentJob: readonly Verdict[];
  readonly endings: readonly Ending[];
}

export async function tryCommands(bench: Bench, onStep: (step: string) => void): Promise<TriedCommands> {
  const { target, config, branches, head } = bench;
  const setting = { config, ...(await specialFiles(target, head)) };
  const judge = (ending: Ending): Verdict[] =>
    ending.run ? judgeRun(ending.run, setting) : [ending.failure];

  // The server's store may be out of reach, so the hosts are learned anew, by the same kind of run.
  let learned: string[] = [];
  const lead: Verdict[] = [];
  if (isRestricted(config)) {
    const open = await runTicket(target, forLearning(verifyTicket(bench), config), onStep);
    const verdicts = judge(open);
    if (open.run?.result?.kind !== "verify" || verdicts.some(({ status }) => status === "fail")) {
      const untried = skip("Not tried, since it needs the hosts that a passing `run` learns.");
      return { inVerifyJob: verdicts, inAgentJob: [untried], endings: [open] };
    }
    learned = hostsLearnedIn(open.run.result.network);
    lead.push(ok(`An open run on ${branches.base} learned these hosts: ${learned.join(", ") || "none"}.`));
  }
  const [verified, built] = await Promise.all([
    runTicket(target, withNetwork(verifyTicket(bench), config, learned), onStep),
    runTicket(target, withNetwork(builderTicket(bench), config, learned)),
  ]);
  return {
    inVerifyJob: [...lead, ...judge(verified)],
    inAgentJob: built.run ? judgeAgentJob(built.run, verified.run, setting) : [built.failure],
    endings: [verified, built],
  };
}

function verifyTicket({ config, branches, head }: Bench): VerifyTicket {
  const terms = termsForVerifying(config, branches);
  return { ...terms, id: newTicketId(), kind: "verify", head, commands: config.verify, proof: null };
}

/** As in a task, an agent's job tries no command where verification needs Docker. */
function builderTicket({ config, branches, head }: Bench): AgentTicket {
  const trial = { commands: [REMOVE_TRIAL_FILE, ...(config.docker ? [] : config.verify)], proof: null };
  const terms = termsForBuilding(config, branches);
  return { ...terms, id: newTicketId(), kind: "agent", head, calls: [SHELL_BUILDER], trial };
}

export function judgeRun(run: Run, setting: Setting = PLAIN): Verdict[] {
  const { url, conclusion, result } = run;
  if (result?.kind !== "verify") return [whyNoWork(run)];
  const verdicts = result.commands.map((command) => judgeCommand(command, setting, url));
  // As for a task, the result counts only if GitHub agrees with it.
  if (conclusion !== "success" && verdicts.every(({ status }) => status !== "fail")) {
    verdicts.push(fail(`The commands passed, but the run ended in ${conclusion}.`, logOf(run)));
  }
  return [...verdicts, ...judgeRefusals(result.network)];
}

/** What went wrong in `verified` too is not said twice. What went wrong here alone is the job's fault. */
export function judgeAgentJob(run: Run, verified: Run | null, setting: Setting = PLAIN): Verdict[] {
  const { url, result, secrets } = run;
  if (result?.kind !== "agent") return [whyNoWork(run)];
  if (secrets.length > 0) return [failIn(holdsSecrets(secrets), logOf(run))];
  const [call] = result.calls;
  const other = verified?.result?.kind === "verify" ? verified.result : null;
  const runs = result.failedSetup ? [result.failedSetup] : (result.trial ?? []);
  const failed = runs.filter((each) => !wentAsRequired(each));
  const failedThere = (other?.commands ?? []).filter((each) => !wentAsRequired(each));

  const problems = failed
    .filter(({ stage, command }) => !failedThere.some((it) => it.stage === stage && it.command === command))
    .map((each) => {
      const { summary, fix } = judgeCommand(each, setting, url);
      return fail(summary, other && failedThere.length === 0 ? `${SAME_STEPS} ${logOf(run)}` : (fix ?? ""));
    });
  if (call?.outcome !== "reported")
    problems.push(failIn(call?.reason ?? "A builder's call could not start.", logOf(run)));
  if (!refusalsIn(other?.network)) problems.push(...judgeRefusals(result.network));
  if (problems.some(({ status }) => status === "fail")) return problems;
  if (failed.length > 0) return [skip("What fails under `run` fails in a builder's job too.")];
  if (result.trial) {
    const passed = setting.config.docker ? "`setup` passed" : "The commands passed";
    return [ok(`${passed} in a builder's job, and its edit was collected.`), ...problems];
  }
  const fix = result.changes.length > 0 ? RUN_INIT : `Have git not ignore a file named ${TRIAL_FILE}.`;
  return [warn("A builder's job started, but did not say whether the commands pass there.", fix)];
}

/** Whether the jobs that did their work were isolated. One that must be, and cannot, fails by itself. */
export function judgeIsolation(endings: readonly Ending[]): Verdict[] {
  const results = endings.flatMap(({ run }) =>
    run?.result?.kind === "verify" || run?.result?.kind === "agent" ? run.result : [],
  );
  return results.map(({ kind, isIsolated }) => {
    const job = `The job \`${kind}\``;
    if (isIsolated) return ok(`${job} ran isolated.`);
    if (isIsolated === undefined)
      return warn(`${job} has an Action too old to say if it was isolated.`, RUN_INIT);
    const risk = kind === "agent" ? "read any key that the job is given" : "forge its result";
    return warn(
      `${job} ran without isolation, so the repository's code can ${risk}.`,
      "Remove the variable SLICEWISE_ISOLATION, and use a Linux runner with bubblewrap and unprivileged user namespaces.",
    );
  });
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

function judgeCommand(run: CommandRun, setting: Setting, url: string): Verdict {
  const { stage, command, exitCode, output, flaky, timedOut } = run;
  const name = `${stage} \`${command}\``;
  if (stage === "service" && !timedOut) {
    const lines = output.split("\n");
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
  const tail = output.trimEnd().split("\n").slice(-OUTPUT_LINES);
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
  const fix = `Make it pass on ${config.base ?? "the default branch"}, or correct \`${run.stage}\` in the config.`;
  return isRestricted(config) ? `${fix} ${PROXIED}` : fix;
}
