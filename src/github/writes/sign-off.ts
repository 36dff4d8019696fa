import { z } from "zod";
import type { CommitText } from "../../core/model/effects.ts";
import { type Context, REPO } from "../client/context.ts";

const treeSchema = z.object({ tree: z.object({ sha: z.string() }) });
const authorSchema = z.object({ author: z.object({ name: z.string(), email: z.string() }) });

/** A write's message, signed off if it asks for that. `commit` is any that the repository has. */
export async function messageOf(
  context: Context,
  { message, signOff }: CommitText,
  commit: string,
): Promise<string> {
  if (!signOff) return message;
  const author = context.caches.authors.get(context.id) ?? (await learnAuthor(context, commit));
  context.caches.authors.set(context.id, author);
  return `${message}\n\nSigned-off-by: ${author}`;
}

/**
 * A sign-off must match the commit's author. No endpoint gives the address that GitHub writes an App's commits
 * under, and it differs from host to host, so it is read from a commit that no branch will hold.
 */
async function learnAuthor({ api, at }: Context, commit: string): Promise<string> {
  const { tree } = await api.get(treeSchema, `${REPO}/git/commits/{commit}`, { ...at, commit });
  const draft = { ...at, message: "Learn the App's address", tree: tree.sha, parents: [commit] };
  const { author } = await api.write(authorSchema, `POST ${REPO}/git/commits`, draft);
  return `${author.name} <${author.email}>`;
}
