/** What agents may read of an issue, a pull request or a comment. */
import { type Visible, visibleMarkdown, visiblePlainText } from "../markdown/visible/visible.ts";
import type { Comment } from "../model/snapshot.ts";

export interface Description {
  readonly title: string;
  readonly body: string;
}

/** These are cached, because the rules run many times over one snapshot. */
const bodies = new WeakMap<object, Visible>();

export function visibleBody(source: Pick<Comment, "body"> & { readonly isByEmail?: boolean }): Visible {
  const visible = bodies.get(source) ?? (source.isByEmail ? visiblePlainText : visibleMarkdown)(source.body);
  bodies.set(source, visible);
  return visible;
}

export function visibleDescription(source: Description): Description & Pick<Visible, "hidden"> {
  const [title, body] = [visiblePlainText(source.title), visibleBody(source)];
  return { title: title.text, body: body.text, hidden: [...new Set([...title.hidden, ...body.hidden])] };
}

/** A title is read from its comment as that was typed, so it loses the words that are only in hidden parts. */
export function titleAsDrawn(title: string, source: Pick<Comment, "body">): string {
  const isHidden = (word: string): boolean =>
    source.body.includes(word) && !visibleBody(source).text.includes(word);
  return visiblePlainText(title).text.replace(/ ?([\p{L}\p{N}]+)/gu, (all, word: string) =>
    isHidden(word) ? "" : all,
  );
}
