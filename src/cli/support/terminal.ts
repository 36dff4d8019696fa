import { stripVTControlCharacters, styleText } from "node:util";

export type Tone = "plain" | "quiet" | "heading" | "good" | "bad";

const STYLES = { quiet: "dim", heading: "bold", good: "green", bad: "red" } as const;

/** Agents wrote much of what is shown, and an escape sequence could redraw the screen. */
export function printable(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]|\p{Bidi_Control}|[\u200B\u2060]/gu, "");
}

/** JSON escapes only the first 32 control characters, and a terminal obeys others too. */
export function printableJson(value: unknown): string {
  return JSON.stringify(value, null, 2).replace(
    /[\u007F-\u009F\p{Bidi_Control}]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** Makes a text fit for a title or a cell, where a line break could pass for a line of ours. */
export function oneLine(text: string): string {
  return printable(text).replace(/\s+/g, " ").trim();
}

export function paint(text: string, tone: Tone): string {
  const hasColour = process.stdout.isTTY && process.stdout.hasColors();
  return hasColour && tone !== "plain" ? styleText(STYLES[tone], text) : text;
}

/** Sets a longer text off from the timeline. */
export function panel(title: string, text: string): string {
  const lines = printable(text).split("\n");
  const body = lines.map((line) => `${paint("│", "quiet")} ${line}`.trimEnd());
  return ["", `${paint("┌", "quiet")} ${paint(title, "heading")}`, ...body, paint("└", "quiet"), ""].join(
    "\n",
  );
}
