/**
 * The runner checks a commit out with a dozen processes, which would double the time of a story. A
 * shortcut does a ticket's work on a plain copy of the files. It keeps nothing from one ticket to the next.
 */

import { execFile } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { promisify } from "node:util";
import type { RunRequest } from "../../../src/sandbox/executor.ts";
import {
  type CallResult,
  type CommandRun,
  type FileChange,
  RESULT_VERSION,
  type Result,
  wentAsRequired,
} from "../../../src/ticket/result.ts";
import type { AgentCall, AgentTicket, Ticket, VerifyTicket } from "../../../src/ticket/ticket.ts";
import { TOY_VERIFY } from "./toy-agent.ts";

export interface Finished {
  readonly result: Result;
  readonly passed: boolean;
}

type Files = ReturnType<RunRequest["filesAt"]>;

interface Means {
  readonly folder: string;
  readonly filesOf: (sha: string) => Files;
  readonly runAgent: (call: AgentCall, place: { workspace: string }) => Promise<CallResult>;
}

const PLAIN_FILE = "100644";

/** Gives undefined where the ticket needs the real runner. */
export async function takeShortcut(ticket: Ticket, means: Means): Promise<Finished | undefined> {
  if (ticket.setup.length > 0) return undefined;
  if (ticket.kind === "verify") return verifyToy(ticket, means);
  return ticket.merge || ticket.images || ticket.edits ? undefined : runAgents(ticket, means);
}

/** Readers get an empty folder. A writer gets the files, and what then differs is its change. */
async function runAgents(ticket: AgentTicket, { folder, filesOf, runAgent }: Means) {
  const writes = ticket.calls.some(({ access }) => access === "write");
  const files: Files = writes ? filesOf(ticket.head) : new Map();
  if (!arePlain(files)) return undefined;
  copy(files, folder);

  const calls = await Promise.all(
    ticket.calls.map((call) =>
      runAgent(call, { workspace: folder }).catch(
        (error): CallResult => ({
          name: call.name,
          outcome: "failed",
          reason: `The agent crashed: ${error.message}`,
          usage: {},
        }),
      ),
    ),
  );
  const passed = calls.every(({ outcome }) => outcome === "reported");
  const changes = writes && passed ? changesIn(folder, files) : [];
  return { result: { ...envelope(ticket), kind: "agent", calls, changes }, passed } satisfies Finished;
}

function changesIn(folder: string, before: Files): FileChange[] {
  const changes: FileChange[] = [];
  const gone = new Set(before.keys());
  for (const entry of readdirSync(folder, { recursive: true, withFileTypes: true })) {
    if (entry.isDirectory()) continue;
    const file = join(entry.parentPath, entry.name);
    const path = relative(folder, file);
    if (!entry.isFile() || statSync(file).mode & 0o100)
      throw new Error(`Only the real runner can collect ${path}. Set \`jobs.takesShortcuts = false\`.`);
    const content = readFileSync(file);
    gone.delete(path);
    if (!before.get(path)?.content?.equals(content))
      changes.push({ action: "write", path, mode: PLAIN_FILE, base64: content.toString("base64") });
  }
  return [...changes, ...[...gone].map((path) => ({ action: "delete" as const, path }))];
}

/** Really runs the toy project's commands, in one shell. If any goes wrong, the real runner starts afresh. */
async function verifyToy(ticket: VerifyTicket, { folder, filesOf }: Means) {
  const { commands, proof } = ticket;
  const isToy = (command: string) =>
    command === TOY_VERIFY || /^(?:sh test\/\w+\.sh$|bash -n -c -- 'sh test\/\w+\.sh'\n)/.test(command);
  if (![...commands, ...(proof ? [proof.command] : [])].every(isToy)) return undefined;

  const head = filesOf(ticket.head);
  const base: Files = proof ? filesOf(proof.base) : new Map();
  if (!arePlain(head) || !arePlain(base)) return undefined;
  for (const path of proof?.testFiles ?? []) {
    const file = head.get(path);
    if (!file) return undefined;
    base.set(path, file);
  }
  copy(head, join(folder, "head"));
  copy(base, join(folder, "base"));

  const steps: Pick<CommandRun, "stage" | "command">[] = commands.map((command) => ({
    stage: "verify",
    command,
  }));
  if (proof)
    steps.push(
      { stage: "proof-base", command: proof.command },
      { stage: "proof-head", command: proof.command },
    );
  const script = steps.map(
    ({ stage, command }, index) =>
      `(cd ${stage === "proof-base" ? "base" : "head"} && ${command}) >${index}.log 2>&1; echo $?`,
  );
  const place = { cwd: folder, env: { PATH: process.env.PATH } };
  const exitCodes = (await promisify(execFile)("sh", ["-c", script.join("\n")], place)).stdout.split("\n");
  const runs = steps.map((step, index) => ({
    ...step,
    exitCode: Number(exitCodes[index]),
    output: readFileSync(join(folder, `${index}.log`), "utf8"),
    flaky: false,
  }));
  if (!runs.every(wentAsRequired)) return undefined;
  return { result: { ...envelope(ticket), kind: "verify", commands: runs }, passed: true } satisfies Finished;
}

/** Links, programs, submodules and the files that tell git how to treat others are left to git. */
function arePlain(files: Files): boolean {
  return [...files].every(
    ([path, { mode }]) => mode === PLAIN_FILE && !/(^|\/)\.git(ignore|attributes)$/.test(path),
  );
}

function copy(files: Files, folder: string): void {
  mkdirSync(folder, { recursive: true });
  for (const [path, { content = "" }] of files) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
}

function envelope({ id, head }: Ticket) {
  return { version: RESULT_VERSION, ticket: id, head } as const;
}
