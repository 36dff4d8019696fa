/** Makes a query smaller when GitHub gives up on it, and remembers for a while the size that worked. */

import { HOUR } from "../../core/model/time.ts";
import type { Context } from "./context.ts";
import { graphqlErrorsOf, isTooHeavy } from "./failures.ts";

/** The sizes that one kind of query can have, largest first. */
export interface Sizes {
  readonly name: string;
  readonly steps: readonly [number, ...number[]];
}

/** An outage looks like a heavy query, and small queries cost more points, so the full size is tried again. */
const REMEMBERED_FOR = HOUR;

/** Runs `query` at the largest size that GitHub answers, up to `wanted`. If none works, it throws the last error. */
export async function atSizeThatFits<T>(
  { caches, id, now }: Context,
  { name, steps }: Sizes,
  query: (size: number) => Promise<T>,
  wanted = steps[0],
): Promise<T> {
  const key = `${id} ${name}`;
  const kept = caches.querySizes.get(key);
  const known = kept && kept.until > now() ? kept : undefined;
  const usual = Math.min(wanted, known?.size ?? steps[0]);
  let hasFailed = false;
  for (let size = usual; ; ) {
    try {
      const reply = await query(size);
      if (size < usual) caches.querySizes.set(key, { size, until: known?.until ?? now() + REMEMBERED_FOR });
      return reply;
    } catch (error) {
      const failed = size;
      const smaller = steps.find((step) => step < failed);
      if (smaller === undefined || !isTooHeavy(error)) throw error;
      // Only a GraphQL error blames the query. One 502 or lost reply is usually noise, so it must happen twice.
      if (hasFailed || graphqlErrorsOf(error).length > 0) size = smaller;
      hasFailed = true;
    }
  }
}

/** Asks about every item, in order, in batches that GitHub answers. With no items, it still asks once. */
export async function inBatches<Item, Reply>(
  context: Context,
  sizes: Sizes,
  items: readonly Item[],
  query: (batch: readonly Item[], isFirst: boolean) => Promise<Reply>,
): Promise<[Reply, ...Reply[]]> {
  let done = 0;
  async function queryNext(size: number): Promise<Reply> {
    const reply = await query(items.slice(done, done + size), done === 0);
    done += size;
    return reply;
  }
  const next = (): Promise<Reply> => atSizeThatFits(context, sizes, queryNext, items.length - done);
  const replies: [Reply, ...Reply[]] = [await next()];
  while (done < items.length) replies.push(await next());
  return replies;
}
