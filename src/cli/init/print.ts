import { posix } from "node:path";
import type { Source } from "../detect/ci/jobs.ts";
import { oneLine, paint, printable } from "../support/terminal.ts";
import type { Report } from "./set-up.ts";

/** The text lists at most this many omissions, while `--json` has them all. */
const MAX_LEFT_OUT = 15;

const RESTRICTED = "restricted to the hosts that these commands use, which the first task learns";

export function describe(report: Report): string {
  const { root, projects, files, replaced, leftOut, notes, steps } = report;
  const isFirst = files.every(({ outcome }) => outcome === "created");
  const found =
    projects.length > 0 ? `Found ${projects.join("; ")}.` : "Found no project of a kind that it knows.";
  const commands = commandRows(report);
  const blocks = [
    [heading(`Slicewise, in ${root}`), ...files.map(({ outcome, path }) => row(outcome, path))],
    replaced ? [`${replaced} It has been replaced.`] : [],
    [
      commands.length > 0 ? `${found} The config has these commands:` : found,
      ...commands,
      ...settingRows(report),
      ...(report.network === "restricted" ? [row("network", RESTRICTED)] : []),
    ],
    leftOut.length > 0 ? [heading("Left out of what CI does"), ...leftOutRows(report)] : [],
    notes.length > 0 ? [heading("Look at"), ...notes.map((note) => `  - ${hanging(note, 4)}`)] : [],
    [heading(isFirst ? "What is left" : "What is left, unless you have done it")],
    ...steps.map(({ title, commands: lines, remark }, index) => [
      `${index + 1}. ${hanging(title, 3)}`,
      "",
      ...lines.map((line) => `     ${hanging(line, 5)}`),
      ...(remark ? ["", `   ${hanging(remark, 3)}`] : []),
    ]),
  ];
  return `${blocks
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n")}\n`;
}

function commandRows({ files: [config], setup, verify, sources }: Report): string[] {
  const otherwise = config?.outcome === "kept" ? "yours" : "a guess";
  const rowOf = (label: string, text: string): string => {
    const source = sources.find(({ command }) => command === text);
    const origin = sources.length > 0 ? `  # ${source ? placeOf(source) : otherwise}` : "";
    return row(label, text) + paint(origin, "quiet");
  };
  return [...setup.map((text) => rowOf("setup", text)), ...verify.map((text) => rowOf("verify", text))];
}

function settingRows({ checkout: { history, submodules, lfs }, services, env, caches }: Report): string[] {
  const checkout = [
    history === "full" ? "full history" : [],
    submodules ? "submodules" : [],
    lfs ? "LFS" : [],
  ].flat();
  return Object.entries({ checkout, services: Object.values(services), env, caches })
    .filter(([, values]) => values.length > 0)
    .map(([label, values]) => row(label, values.join(", ")));
}

function leftOutRows({ leftOut }: Report): string[] {
  const rows = leftOut.map(
    ({ what, reason, ...source }) => `  - ${placeOf(source)}: ${what ? `\`${what}\`` : "the job"} ${reason}.`,
  );
  const more = rows.length - MAX_LEFT_OUT;
  return more > 1 ? [...rows.slice(0, MAX_LEFT_OUT), `  - and ${more} more, which --json lists.`] : rows;
}

function placeOf({ workflow, job }: Source): string {
  return oneLine(`${posix.basename(workflow)}, job ${job}`);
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
