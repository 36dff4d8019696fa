/**
 * Checking a commit out takes a dozen processes, and was half the time of a story. These spare that where it
 * cannot change the result. Every other ticket goes to the real runner.
 */

import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { type CallResult, type CommandRun, RESULT_VERSION, type Result } from "../../../src/ticket/result.ts";
import type { AgentCall, AgentTicket, VerifyTicket } from "../../../src/ticket/ticket.ts";

export interface Finished {
  readonly result: Result;
  readonly passed: boolean;
}

/** For agents that never look at the code. What they write in the empty folder is their change. */
export async function runWithoutCheckout(
  ticket: AgentTicket,
  workspace: string,
  runAgent: (call: AgentCall, place: { workspace: string }) => Promise<CallResult>,
): Promise<Finished> {
  mkdirSync(workspace, { recursive: true });
  const calls = await Promise.all(
    ticket.calls.map((call) =>
      runAgent(call, { workspace }).catch(
        (error): CallResult => ({
          name: call.name,
          outcome: "failed",
          reason: `The agent crashed: ${error.message}`,
          usage: {},
        }),
      ),
    ),
  );
  const changes = readdirSync(workspace, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .map((file) => ({
      action: "write" as const,
      path: relative(workspace, file),
      mode: "100644",
      base64: readFileSync(file, "base64"),
    }));
  return {
    result: { version: RESULT_VERSION, ticket: ticket.id, head: ticket.head, kind: "agent", calls, changes },
    passed: calls.every(({ outcome }) => outcome === "reported"),
  };
}

const cleanPasses = new Map<string, CommandRun[]>();

/** The same commands on the same files pass as they did before, in this story or another. */
export async function verifyOnce(
  ticket: VerifyTicket,
  treeOf: (commit: string) => Promise<string>,
  verify: () => Promise<Finished>,
): Promise<Finished> {
  const { id, head, proof, ...terms } = ticket;
  const key = JSON.stringify([
    terms,
    await treeOf(head),
    proof && { ...proof, base: await treeOf(proof.base) },
  ]);
  const commands = structuredClone(cleanPasses.get(key));
  if (commands)
    return { result: { version: RESULT_VERSION, ticket: id, head, kind: "verify", commands }, passed: true };

  const { result, passed } = await verify();
  if (passed && result.kind === "verify" && !result.commands.some((run) => run.flaky || run.screenshots))
    cleanPasses.set(key, structuredClone(result.commands));
  return { result, passed };
}
