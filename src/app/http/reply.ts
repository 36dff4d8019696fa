export type Reply = readonly [status: number, text: string, headers?: Readonly<Record<string, string>>];

export const PLAIN_TEXT = { "content-type": "text/plain; charset=utf-8" };

export function asLine(text: string): string {
  return text.endsWith("\n") ? text : `${text}\n`;
}

/** The path of a request's URL, without its query or a final slash. */
export function pathOf(url = ""): string {
  const query = url.indexOf("?");
  const path = query < 0 ? url : url.slice(0, query);
  return path.endsWith("/") ? path.slice(0, -1) : path;
}
