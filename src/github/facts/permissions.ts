import { z } from "zod";
import { type Context, REPO } from "../client/context.ts";
import { statusOf } from "../client/failures.ts";

const RECENT_MS = 60_000;

const permissions = z.object({ push: z.boolean() }).optional();

const permissionSchema = z.object({
  permission: z.string(),
  user: z.object({ permissions }).nullish(),
});

const collaboratorsSchema = z.array(z.object({ login: z.string(), permissions }));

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
  try {
    const { permission, user } = await api.get(permissionSchema, path, { ...at, username });
    // GitHub reports maintain as write, and triage as read.
    return permission === "admin" || permission === "write" || user?.permissions?.push === true;
  } catch (error) {
    if (statusOf(error) === 404) return false;
    if (![400, 403, 422].includes(statusOf(error) ?? 0)) throw error;
  }
  // A refusal to speak of one account is not a "no", which would drop a writer's findings.
  const listed = await api.list(collaboratorsSchema, `${REPO}/collaborators`, { ...at, permission: "push" });
  const entry = listed.find(({ login }) => login.toLowerCase() === username.toLowerCase());
  if (!entry) return false;
  // The filter only shortens the list: a GitHub that ignored it would make every reader a writer.
  if (!entry.permissions) throw new Error(`GitHub does not say whether ${username} has write access.`);
  return entry.permissions.push;
}
