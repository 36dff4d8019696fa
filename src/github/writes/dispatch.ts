import { z } from "zod";
import type { Receipt } from "../../core/ledger/events.ts";
import { type Ticket, WORKFLOW_FILE } from "../../ticket/ticket.ts";
import { type Context, REPO } from "../client/context.ts";
import { isInvalid, secretsRefusedBy } from "../client/failures.ts";
import { redact } from "../runs/scanner.ts";
import { createBlob } from "./git.ts";

/** The reply to a dispatch, which is null where GitHub is too old to say which run it started. */
const dispatchSchema = z.object({ workflow_run_id: z.int(), html_url: z.string() }).nullable();

export async function dispatch(context: Context, ticket: Ticket, ref: string): Promise<Receipt> {
  const { blob, ...removed } = await storeTicket(context, ticket);
  const run = await startRun(context, { ref, inputs: { id: ticket.id, blob, kind: ticket.kind } });
  return { ...(run && { id: String(run.workflow_run_id), url: run.html_url }), ...removed };
}

/**
 * A ticket quotes the issue, diffs and logs, so push protection may refuse it. Only then is it redacted, since
 * the scanner also matches what agents need to see, such as a test's database URL. Commands are never changed.
 */
async function storeTicket(context: Context, ticket: Ticket): Promise<{ blob: string; secrets?: string[] }> {
  const store = (json: string): Promise<string> => createBlob(context, Buffer.from(json).toString("base64"));
  const whole = JSON.stringify(ticket);
  try {
    return { blob: await store(whole) };
  } catch (error) {
    const secrets = secretsRefusedBy(error);
    if (!secrets || ticket.kind !== "agent") throw error;
    const calls = ticket.calls.map(async (call) => ({
      ...call,
      prompt: await redact(call.prompt),
      context: await redactAll(call.context),
    }));
    // The secret may be in an earlier attempt's files, which the agent can do without.
    const redacted = JSON.stringify({ ...ticket, calls: await Promise.all(calls), edits: undefined });
    if (redacted === whole) throw error;
    return { blob: await store(redacted), secrets };
  }
}

async function redactAll(value: unknown): Promise<unknown> {
  if (typeof value === "string") return redact(value);
  if (Array.isArray(value)) return Promise.all(value.map(redactAll));
  if (typeof value !== "object" || value === null) return value;
  const entries = Object.entries(value).map(async ([key, item]) => [key, await redactAll(item)] as const);
  return Object.fromEntries(await Promise.all(entries));
}

/** Enterprise Server 3.19 refuses to be asked which run it started. The run is then found by its title. */
async function startRun(context: Context, body: object): Promise<z.infer<typeof dispatchSchema>> {
  const { api, at, caches } = context;
  const route = `POST ${REPO}/actions/workflows/{workflow}/dispatches`;
  const params = { ...at, workflow: WORKFLOW_FILE, ...body };
  if (!caches.refusedKeys.has("return_run_details")) {
    try {
      return await api.write(dispatchSchema, route, { ...params, return_run_details: true });
    } catch (error) {
      if (!isInvalid(error, /return_run_details/)) throw error;
      caches.refusedKeys.add("return_run_details");
    }
  }
  return api.write(dispatchSchema, route, params);
}
