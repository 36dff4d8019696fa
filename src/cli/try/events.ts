import { z } from "zod";

/** The parts of GitHub's webhook payloads that `try` reads. */

const user = z.object({ login: z.string(), type: z.string() });
const topic = z.object({ number: z.number(), title: z.string() });
const ref = z.object({ ref: z.string(), sha: z.string() });

const payloadSchema = z
  .object({
    action: z.string(),
    sender: user,
    label: z.object({ name: z.string() }),
    issue: topic.extend({ labels: z.array(z.object({ name: z.string() })), state: z.string() }),
    pull_request: topic.extend({ head: ref, base: ref, merged: z.boolean().nullish() }),
    comment: z.object({
      id: z.number(),
      body: z.string(),
      html_url: z.string().optional(),
      path: z.string().optional(),
      line: z.number().nullish(),
      in_reply_to_id: z.number().nullish(),
    }),
    thread: z.object({ comments: z.array(z.object({ body: z.string() })) }),
    check_run: z.object({
      name: z.string(),
      head_sha: z.string(),
      conclusion: z.string().nullable(),
      output: z.object({ title: z.string().nullish() }),
    }),
    workflow_run: z.object({ display_title: z.string(), conclusion: z.string().nullable() }),
    blocked_issue: topic,
    blocking_issue: topic,
  })
  .partial();

export interface Activity extends z.infer<typeof payloadSchema> {
  /** The event and its action, such as `issues.labeled`. */
  readonly kind: string;
}

export function readActivity(name: string, payload: unknown): Activity {
  const read = payloadSchema.safeParse(payload).data ?? {};
  return { ...read, kind: `${name}.${read.action}` };
}
