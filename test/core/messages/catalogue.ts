/** Turns a module of messages, and arguments for each of its functions, into a page to read. */

import { askComment } from "../../../src/core/messages/status.ts";

type Arguments<Module> = {
  [Name in keyof Module as Module[Name] extends (...args: any) => unknown
    ? Name
    : never]: Module[Name] extends (...args: infer Args) => unknown ? Args[] : never;
};

export interface Chapter {
  readonly module: object;
  /** By export. A constant is its own sample. */
  readonly samples: ReadonlyMap<string, readonly unknown[]>;
}

export function chapter<Module extends object>(module: Module, calls: Arguments<Module>): Chapter {
  const samples = Object.entries(module).map(([name, value]): [string, unknown[]] => [
    name,
    typeof value === "function"
      ? ((calls as Record<string, unknown[][]>)[name] ?? []).map((args) => value(...args))
      : [value],
  ]);
  return { module, samples: new Map(samples) };
}

export function page(chapters: readonly Chapter[]): string {
  const entries = chapters.flatMap(({ samples }) =>
    [...samples].flatMap(([name, values]) => values.map((value) => `<kbd>${name}</kbd>\n\n${shown(value)}`)),
  );
  return `${entries.join("\n\n---\n\n")}\n`;
}

export function shown(value: any): string {
  if (typeof value !== "object") return String(value);
  if (Array.isArray(value)) return value.map((line) => `- ${line}`).join("\n");
  if (value.ask) return askComment("maintainer", value);
  const { title, headline, ...rest } = value;
  const texts = Object.entries(rest).flatMap(([key, text]) =>
    ["url", "key", "name", "state"].includes(key) || !text ? [] : shown(text),
  );
  const heading = title ?? headline;
  return [heading && `**${heading}**`, ...texts].filter(Boolean).join("\n\n");
}
