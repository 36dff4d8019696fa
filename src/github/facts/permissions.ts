import { z } from "zod";
import { type Context, REPO } from "../client/context.ts";
import { nullOn } from "../client/failures.ts";

const RECENT_MS = 60_000;

const permissionSchema = z.object({ permission: z.string() });

export function isWriter(context: Context, login: string, fresh: boolean): Promise<boolean> {
  const { writers } = context.caches;
  const key = `${context.id} ${login.toLowerCase()}`;
  const known = writers.get(key);
  if (!fresh && known && context.now() - known.askedAt < RECENT_MS) return known.answer;

  // The promise is cached at once, so that a slow old answer cannot replace a newer one.
  const answer: Promise<boolean> = ask(context, login).catch((error: unknown) => {
    if (writers.peek(key)?.answer === answer) writers.delete(key);
    throw error;
  });
  writers.set(key, { askedAt: context.now(), answer });
  return answer;
}

async function ask({ api, at }: Context, username: string): Promise<boolean> {
  const path = `${REPO}/collaborators/{username}/permission`;
  const reply = await nullOn([404], api.get(permissionSchema, path, { ...at, username }));
  // GitHub reports maintain as write, and triage as read.
  return reply?.permission === "admin" || reply?.permission === "write";
}
