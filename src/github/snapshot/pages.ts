import { z } from "zod";
import type { Withheld } from "../../core/model/snapshot.ts";
import { type Params, parseReply } from "../client/api.ts";
import type { Context } from "../client/context.ts";
import { atSizeThatFits, type Sizes } from "../client/query-sizes.ts";
import { type PageQuery, withPageSize } from "./documents.ts";

const MAX_NODES = 5_000;
const PAGE_SIZES: Sizes = { name: "page", steps: [100, 25, 5] };

export interface Connection<T> {
  readonly pageInfo: { readonly hasMore: boolean; readonly cursor: string | null };
  /** GitHub gives null for an item that it cannot show. */
  readonly nodes: readonly (T | null)[];
}

export function connection<T>(node: z.ZodType<T | null>): z.ZodType<Connection<T>> {
  return z.object({
    pageInfo: z.object({ hasMore: z.boolean(), cursor: z.string().nullable() }),
    nodes: z.array(node.nullable()),
  });
}

export interface List<T> {
  /** What the list holds, as a plural noun for messages. */
  readonly noun: string;
  readonly query: PageQuery;
  readonly node: z.ZodType<T | null>;
  /** Whether a null item may be skipped without a word, because no gate could depend on it. */
  readonly isLossHarmless?: boolean;
}

/** Sends a query with pages that are small enough for GitHub. The caller must follow every list's cursor. */
export function queryPages(context: Context, document: string, variables: Params): Promise<unknown> {
  return atSizeThatFits(context, PAGE_SIZES, (size) =>
    context.api.query(withPageSize(document, size), variables),
  );
}

/** Reads connections to their end, and remembers the first that was too long, and what GitHub withheld. */
export class Pager {
  overflow: string | null = null;
  readonly #withheld = new Map<string, number>();
  readonly #context: Context;

  constructor(context: Context) {
    this.#context = context;
  }

  get withheld(): Withheld[] {
    return [...this.#withheld].map(([noun, count]) => ({ noun, count }));
  }

  /** Reads a whole list, oldest first. `first` is the page that came with the parent's query, if any. */
  async all<T>(list: List<T>, variables: Params, first?: Connection<T>): Promise<T[]> {
    const { shown, nulls } = await this.read(list, variables, first);
    if (nulls > 0 && !list.isLossHarmless)
      this.#withheld.set(list.noun, (this.#withheld.get(list.noun) ?? 0) + nulls);
    return shown;
  }

  /** Reads a list as `all` does, and leaves it to the caller what its null items mean. */
  async read<T>(
    list: List<T>,
    variables: Params,
    first?: Connection<T>,
  ): Promise<{ shown: T[]; nulls: number }> {
    const { isBackward } = list.query;
    let page = first ?? (await this.#page(list, { ...variables, cursor: null }));
    let nodes = [...page.nodes];
    const cursors = new Set<string>();
    while (page.pageInfo.hasMore && nodes.length < MAX_NODES) {
      const { cursor } = page.pageInfo;
      if (cursor === null || cursors.has(cursor)) {
        throw new Error(`GitHub says that there are more ${list.noun}, but not where they go on.`);
      }
      cursors.add(cursor);
      page = await this.#page(list, { ...variables, cursor });
      nodes = isBackward ? [...page.nodes, ...nodes] : [...nodes, ...page.nodes];
    }
    if (page.pageInfo.hasMore || nodes.length > MAX_NODES) {
      this.overflow ??= `more than ${MAX_NODES.toLocaleString("en-US")} ${list.noun}`;
    }
    const shown = nodes.filter((node) => node !== null);
    return {
      shown: isBackward ? shown.slice(-MAX_NODES) : shown.slice(0, MAX_NODES),
      nulls: nodes.length - shown.length,
    };
  }

  async #page<T>({ noun, query, node }: List<T>, variables: Params): Promise<Connection<T>> {
    const data = await queryPages(this.#context, query.document, { ...this.#context.at, ...variables });
    const request = `the query for ${noun}`;
    const page = query.path.reduce(
      (parent, field) => parseReply(z.looseObject({}), parent, request)[field],
      data,
    );
    return parseReply(connection(node), page, request);
  }
}
