import { z } from "zod";
import type { CommitText } from "../../core/model/effects.ts";
import { type Context, REPO } from "../client/context.ts";

const treeSchema = z.object({ tree: z.object({ sha: z.string() }) });
const authorSchema = z.object({ author: z.object({ name: z.string(), email: z.string() }) });

/** A commit's message, signed off if the write asks for that. `commit` may be any commit of the repository. */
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
 * Finds the author that a sign-off must match. No endpoint gives the address of an App's commits, and it
 * differs from host to host, so it is read from a throwaway commit that no branch holds.
 */
async function learnAuthor({ api, at }: Context, commit: string): Promise<string> {
  const { tree } = await api.get(treeSchema, `${REPO}/git/commits/{commit}`, { ...at, commit });
  const draft = { ...at, message: "Learn the App's address", tree: tree.sha, parents: [commit] };
  const { author } = await api.write(authorSchema, `POST ${REPO}/git/commits`, draft);
  return `${author.name} <${author.email}>`;
}
