export type Reply = readonly [status: number, text: string, headers?: Readonly<Record<string, string>>];

export const PLAIN_TEXT = { "content-type": "text/plain; charset=utf-8" };

export function asLine(text: string): string {
  return text.endsWith("\n") ? text : `${text}\n`;
}
