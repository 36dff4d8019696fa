import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { runTitle, type Ticket, TICKET_VERSION, ticketSchema, WORKFLOW_FILE } from "../../ticket/ticket.ts";
import { type Job, messageOf, NeedsPerson, RunnerError } from "./job.ts";
import { send } from "./outbound.ts";
import { parseJson } from "./text.ts";

const RETRY_DELAYS_MS = [250, 1000];
const REQUEST_TIMEOUT_MS = 30_000;
const PAGE_SIZE = 100;
/** GitHub ends a filtered list of runs at 1,000. */
const MAX_PAGES = 10;
/** Looking further back would spend the repository's rate limit on every job. */
const DUPLICATE_WINDOW_MS = 7 * 24 * 60 * 60 * 1000;

const UPDATE_ACTION =
  "Run `slicewise init` in this repository, with the server's version of Slicewise, and commit the result to the default branch.";

const blobReply = z.object({ encoding: z.literal("base64"), content: z.string() });
const runsReply = z.object({
  workflow_runs: z.array(z.object({ id: z.number(), display_title: z.string(), created_at: z.string() })),
});

/** Fetches the ticket that the job's inputs name, and refuses any other. */
export async function fetchTicket(job: Job): Promise<Ticket> {
  if (!/^[0-9a-f]{40}$/.test(job.blob)) throw notOurDispatch("The input `blob` is not a git object id.");
  const reply = await get(job, `git/blobs/${job.blob}`, blobReply, "read the ticket", "contents");
  const bytes = Buffer.from(reply.content, "base64");
  const hash = createHash("sha1").update(`blob ${bytes.length}\0`).update(bytes).digest("hex");
  if (hash !== job.blob) {
    throw new RunnerError(
      `The ticket's content has the hash ${hash}, not ${job.blob}. Check for a proxy that alters GitHub's replies.`,
    );
  }

  const ticket = parseTicket(parseJson(bytes.toString("utf8")));
  if (ticket.id !== job.ticketId || ticket.kind !== job.kind) {
    throw notOurDispatch(
      `The blob holds the ${ticket.kind} ticket ${ticket.id}, but the inputs name the ${job.kind} ticket ${job.ticketId}.`,
    );
  }
  return ticket;
}

function parseTicket(json: unknown): Ticket {
  const version = z.object({ version: z.number() }).safeParse(json).data?.version;
  if (version === undefined) throw notOurDispatch("The blob is not a ticket.");
  if (version < 1 || version > TICKET_VERSION) {
    const age = version > TICKET_VERSION ? "too old for" : "newer than";
    throw new NeedsPerson(
      `The installed Action is ${age} the server: the ticket has version ${version}, and it reads up to version ${TICKET_VERSION}. ${UPDATE_ACTION}`,
    );
  }
  const parsed = ticketSchema.safeParse(json);
  if (parsed.success) return parsed.data;
  throw new NeedsPerson(`The ticket is malformed. ${UPDATE_ACTION}\n${z.prettifyError(parsed.error)}`);
}

function notOurDispatch(cause: string): RunnerError {
  return new RunnerError(`${cause} Let Slicewise start this workflow; it cannot be run by hand.`);
}

/**
 * Throws if GitHub cannot say, since a wrong "no" would pay for the ticket twice. It reads every page of the window,
 * because no clock but GitHub's can say which runs to skip.
 */
export async function hasEarlierRun(job: Job): Promise<boolean> {
  const title = runTitle(job.ticketId);
  let newest: number | undefined;
  for (let page = 1; page <= MAX_PAGES; page++) {
    const path = `actions/workflows/${WORKFLOW_FILE}/runs?event=workflow_dispatch&per_page=${PAGE_SIZE}&page=${page}`;
    const runs = (await get(job, path, runsReply, "list earlier runs", "actions")).workflow_runs;
    if (runs.some((run) => run.id < job.runId && run.display_title === title)) return true;

    const times = runs.map((run) => Date.parse(run.created_at));
    newest ??= Math.max(...times);
    if (runs.length < PAGE_SIZE || newest - Math.min(...times) > DUPLICATE_WINDOW_MS) break;
  }
  return false;
}

async function get<T>(
  job: Job,
  path: string,
  schema: z.ZodType<T>,
  purpose: string,
  permission: string,
): Promise<T> {
  let reply = await request(job, path);
  for (const delay of RETRY_DELAYS_MS) {
    if (reply.status !== null && reply.status < 500) break;
    await sleep(delay, undefined, { signal: job.signal });
    reply = await request(job, path);
  }

  const failure = (cause: string): RunnerError => new RunnerError(`Could not ${purpose}: ${cause}`);
  if (reply.status === null) throw failure(`${reply.text}. Check that the runner can reach ${job.apiUrl}.`);
  if (reply.status !== 200) {
    const advice =
      reply.status >= 500
        ? "Try again later."
        : reply.status === 429 || /rate limit/i.test(reply.text)
          ? "The jobs of this repository have used up their rate limit. Try again later."
          : `Check that the job in .github/workflows/${WORKFLOW_FILE} has the permission \`${permission}: read\`.`;
    throw failure(`GitHub answered ${reply.status}. ${advice}`);
  }
  const parsed = schema.safeParse(parseJson(reply.text));
  if (!parsed.success) throw failure("GitHub's reply had an unexpected form. Try again later.");
  return parsed.data;
}

/** If no reply comes, the status is null and the text says why. */
async function request(job: Job, path: string): Promise<{ status: number | null; text: string }> {
  const timeout = AbortSignal.timeout(REQUEST_TIMEOUT_MS);
  const outgoing = {
    method: "GET",
    headers: {
      accept: "application/vnd.github+json",
      authorization: `Bearer ${job.token}`,
      "user-agent": "slicewise-action",
      "x-github-api-version": "2022-11-28",
    },
    signal: job.signal ? AbortSignal.any([job.signal, timeout]) : timeout,
  } as const;
  try {
    const url = new URL(`${job.apiUrl}/repos/${job.repository}/${path}`);
    let response = await send(url, outgoing, job.env);
    // GitHub redirects if the repository was renamed after the run began.
    const moved = new URL(response.headers.get("location") ?? url, url);
    if (moved.href !== url.href && moved.origin === url.origin) {
      await response.text();
      response = await send(moved, outgoing, job.env);
    }
    return { status: response.status, text: await response.text() };
  } catch (error) {
    if (error instanceof NeedsPerson) throw error;
    return { status: null, text: timeout.aborted ? "GitHub did not answer in time" : messageOf(error) };
  }
}
