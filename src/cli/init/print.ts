import { paint, printable } from "../terminal.ts";
import type { Report } from "./set-up.ts";

export function describe({ root, projects, files, replaced, setup, verify, notes, steps }: Report): string {
  const isFirst = files.every(({ outcome }) => outcome === "created");
  const found =
    projects.length > 0 ? `Found ${projects.join("; ")}.` : "Found no Node.js, Python, Go or Rust project.";
  const commands = [...setup.map((text) => row("setup", text)), ...verify.map((text) => row("verify", text))];
  const blocks = [
    [heading(`Slicewise, in ${root}`), ...files.map(({ outcome, path }) => row(outcome, path))],
    replaced ? [`${replaced} It has been replaced.`] : [],
    [commands.length > 0 ? `${found} The config has these commands:` : found, ...commands],
    notes.length > 0 ? [heading("Look at"), ...notes.map((note) => `  - ${hanging(note, 4)}`)] : [],
    [heading(isFirst ? "What is left" : "What is left, unless you have done it")],
    ...steps.map(({ title, commands: lines, remark }, index) => [
      `${index + 1}. ${hanging(title, 3)}`,
      "",
      ...lines.map((line) => `     ${hanging(line, 5)}`),
      ...(remark ? ["", `   ${remark}`] : []),
    ]),
  ];
  return `${blocks
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n")}\n`;
}

function heading(text: string): string {
  return paint(printable(text), "heading");
}

function row(label: string, text: string): string {
  return `  ${label.padEnd(11)}${hanging(text, 13)}`;
}

function hanging(text: string, indent: number): string {
  return printable(text)
    .trimEnd()
    .replaceAll("\n", `\n${" ".repeat(indent)}`);
}
