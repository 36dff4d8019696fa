/** actionlint has no comment that silences it, so its config must name what it may pass over. */

import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { readYaml } from "../../doctor/workflow.ts";
import { WORKFLOW_PATH } from "../../support/installation.ts";
import { type HouseRules, indentOf } from "./detect.ts";

export const ACTIONLINT_CONFIGS = [".github/actionlint.yaml", ".github/actionlint.yml"] as const;

/** actionlint 1.7.12 does not know `cache-mode`, and refuses any variable that a config's own list lacks. */
export const ACTIONLINT_IGNORES = ['unexpected key "cache-mode"', "undefined configuration variable"];

const configSchema = z.looseObject({ paths: z.record(z.string(), z.unknown()).nullish() }).nullish();

/** Adds an entry for the workflow to the config, and changes no other byte. Returns null if that cannot be done. */
export function withWorkflowIgnored(text: string, { linters, indent }: HouseRules): string | null {
  const { value, problem } = readYaml(text);
  const before = configSchema.safeParse(value);
  if (problem || !before.success) return null;
  if (before.data?.paths?.[WORKFLOW_PATH] !== undefined) return text.includes("cache-mode") ? text : null;

  const step = indentOf(text) ?? indent;
  const end = text.includes("\r\n") ? "\r\n" : "\n";
  const entry = [
    ...(linters.has("cspell") ? [`${step}# cspell:ignore slicewise`] : []),
    `${step}${WORKFLOW_PATH}:`,
    `${step.repeat(2)}ignore:`,
    ...ACTIONLINT_IGNORES.map((message) => `${step.repeat(3)}- ${message}`),
  ].join(end);
  const heading = /^paths:[^\r\n]*/m;
  const edited = heading.test(text)
    ? text.replace(heading, (line) => line + end + entry)
    : `${text}${/(^|\n)$/.test(text) ? "" : end}paths:${end}${entry}${end}`;

  const paths = { ...before.data?.paths, [WORKFLOW_PATH]: { ignore: ACTIONLINT_IGNORES } };
  return isDeepStrictEqual(readYaml(edited).value, { ...before.data, paths }) ? edited : null;
}
