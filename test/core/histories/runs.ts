import type { Run } from "../../../src/core/model/facts.ts";
import type { NetworkReport } from "../../../src/ticket/network.ts";
import { type CallResult, type CommandRun, RESULT_VERSION } from "../../../src/ticket/result.ts";
import type { AgentTicket, VerifyTicket } from "../../../src/ticket/ticket.ts";
import type { History } from "./history.ts";
import { jobOf, LEARNED_HOST, roleOf } from "./record.ts";
import { work } from "./reports.ts";
import { noteRunsOnBase } from "./tester.ts";
import type { WorkflowRun, World } from "./world/world.ts";

interface Ending extends Pick<Run, "result"> {
  readonly what: string;
  readonly setback?: "failure" | "outage" | undefined;
  readonly hasJobFailed?: boolean;
}

export function runsThatCanEnd({ runs }: World) {
  return runs.filter(({ fate, shown }) => fate === "ends" && shown.status !== "completed");
}

/** Ends a run, well or badly. */
export function endRun(history: History, run: WorkflowRun) {
  const { world, record, odds } = history;
  const { ticket } = run;
  const cursed = odds.curse?.role === roleOf(ticket) ? odds.curse.mishap : undefined;
  const mishap = cursed ?? (world.dice.chance(odds.mishap) ? world.dice.among(MISHAPS) : undefined);
  const { what, setback, result, hasJobFailed } =
    withoutResult(run, mishap) ??
    (ticket.kind === "verify" ? verify(history, ticket, mishap) : runAgents(history, ticket, mishap));

  const network = reportOnNetwork(run);
  const conclusion = hasJobFailed ? "failure" : "success";
  run.shown = {
    ...run.shown,
    status: "completed",
    updatedAt: world.now,
    conclusion,
    minutes: 2,
    result:
      network && (result?.kind === "verify" || result?.kind === "agent") ? { ...result, network } : result,
    jobs: [{ name: ticket.kind, conclusion }],
  };
  const job = jobOf(ticket);
  record.setbacks.set(job, setback ? [...(record.setbacks.get(job) ?? []), setback] : []);
  world.tell(`run ${ticket.id} (${roleOf(ticket)}) ${what}`);
}

/** Every result claims to have reached a host, and every third restricted run that it was refused one. */
function reportOnNetwork({ ticket, shown }: WorkflowRun): NetworkReport | undefined {
  if (!ticket.network) return undefined;
  if (ticket.network.mode === "learning") return { refused: [], reached: [LEARNED_HOST] };
  const refused = shown.id % 3 === 0 ? [{ host: "chosen.test", by: "test", why: "unlisted" as const }] : [];
  return { refused, reached: ["chosen.test"] };
}

export const MISHAPS = [
  "crash",
  "malformed",
  "runner error",
  "prose",
  "silence",
  "outage",
  "wrong head",
] as const;
export type Mishap = (typeof MISHAPS)[number];

function withoutResult({ ticket }: WorkflowRun, mishap: Mishap | undefined): Ending | undefined {
  if (mishap === "crash") return { what: "crashes", setback: "outage", result: null, hasJobFailed: true };
  if (mishap === "malformed") {
    return { what: "is malformed", setback: "failure", result: { kind: "malformed", reason: "Not JSON." } };
  }
  if (mishap !== "runner error") return undefined;
  const result = { version: RESULT_VERSION, ticket: ticket.id, kind: "error", reason: "No disk." } as const;
  return { what: "cannot start", setback: "outage", result, hasJobFailed: true };
}

function envelope({ id, head }: AgentTicket | VerifyTicket, mishap: Mishap | undefined) {
  return {
    version: RESULT_VERSION,
    ticket: id,
    head: mishap === "wrong head" ? "f".repeat(40) : head,
  } as const;
}

function verify({ world, record, odds }: History, ticket: VerifyTicket, mishap: Mishap | undefined): Ending {
  const ran = (stage: CommandRun["stage"], command: string, exitCode: number) => ({
    stage,
    command,
    exitCode,
    output: "ran",
    flaky: false,
  });
  const { proof, head } = ticket;
  const commands = [
    ...ticket.commands.map((command) => ran("verify", command, 0)),
    ...(proof ? [ran("proof-base", proof.command, 1), ran("proof-head", proof.command, 0)] : []),
  ];
  const result = { ...envelope(ticket, mishap), kind: "verify", commands } as const;

  if (mishap === "outage")
    return { what: "claims a pass in a failed job", setback: "outage", result, hasJobFailed: true };
  if (mishap === "wrong head") return { what: "passes another commit", setback: "failure", result };
  if (mishap)
    return {
      what: "skips a command",
      setback: "failure",
      result: { ...result, commands: commands.slice(1) },
    };

  const isBase = world.pulls.length === 0;
  const failing = world.dice.chance(isBase ? odds.red / 8 : odds.red)
    ? world.dice.among(commands)
    : undefined;
  noteRunsOnBase(record, commands, failing?.command);
  if (!failing) {
    record.passes.push({ head, commands: ticket.commands, hasProof: proof !== null });
    return { what: "passes", result };
  }
  failing.exitCode = 1 - failing.exitCode;
  record.reached.add("failed verification");
  return { what: `fails at ${failing.stage}`, result, hasJobFailed: true };
}

function runAgents(history: History, ticket: AgentTicket, mishap: Mishap | undefined): Ending {
  const { dice } = history.world;
  const done = mishap ? undefined : work(history, ticket);
  // A review that looks clean but for one reviewer's mishap.
  const bystander = {
    vote: "ACCEPT",
    summary: "Read",
    strengths: [],
    deviations: [],
    findings: [],
    judgements: [],
  };
  if (mishap && mishap !== "wrong head") history.record.noteEarlyReports(ticket, ticket.calls.slice(1));
  const calls = ticket.calls.map(({ name, maxUsd }, index): CallResult => {
    const usage = { usd: Math.floor(maxUsd * dice.between(5, 100) * history.odds.thirst) / 100 };
    if (index > 0 || !mishap || mishap === "wrong head") {
      return { name, usage, outcome: "reported", report: done?.reports[index] ?? bystander };
    }
    if (mishap === "prose") return { name, usage, outcome: "reported", report: "Looks good to me." };
    if (mishap === "silence") return { name, usage, outcome: "failed", reason: "It said nothing." };
    const cause = dice.oneOf(undefined, undefined, undefined, "usage-limit", "sign-in");
    return { name, usage, outcome: "outage", reason: "Overloaded.", cause };
  });
  return {
    what: done?.what ?? `ends in ${mishap}`,
    setback: mishap === "outage" ? "outage" : mishap || done?.isFailure ? "failure" : undefined,
    result: {
      ...envelope(ticket, mishap),
      kind: "agent",
      calls,
      changes: [...(done?.changes ?? [])],
      ...(ticket.trial && history.odds.hasTrials && { trial: ticket.trial.commands.map(passing) }),
    },
  };
}

/** Every trial claims a pass, whatever verification goes on to find. */
function passing(command: string): CommandRun {
  return { stage: "verify", command, exitCode: 0, output: "tried", flaky: false };
}
