import { type CommandRun, SCREENSHOTS_ARTIFACT } from "../../ticket/result.ts";
import { addressOf, type Service } from "../../ticket/services.ts";
import { code, codeInTable } from "../markdown/write/defuse.ts";
import type { Criterion } from "../model/plan.ts";
import { blocks, bullets, inWords, link, some } from "./format.ts";

const LAST_OUTPUT_CHARACTERS = 2000;

/** The reason for an outage, as plain text. The runner's own sentence is the output's first line. */
export function serviceIsDown({ output }: CommandRun): string {
  const [sentence = "", ...lines] = output.split("\n");
  const last = lines.join("\n").slice(-LAST_OUTPUT_CHARACTERS);
  return [
    sentence.replace(/^\[|\]$/g, "").slice(0, 600),
    "Nothing shows that a change is the cause, so no fixer is sent. If a task should mend it, add advice to /sw retry, and this counts as failing code.",
    ...(last ? ["Its last output:", last] : []),
  ].join("\n");
}

export function plannedServices(services: readonly Service[]): string {
  return services.length === 0
    ? ""
    : `**Up while the criteria and proofs run:** ${inWords(services.map(named), 10)}.`;
}

export function servicesUp(services: readonly Service[], runs: readonly CommandRun[]): string {
  const absent = namesWithout(runs.filter(({ stage }) => stage !== "proof-base"));
  const up = services.filter(({ name }) => !absent.includes(name));
  return up.length === 0 ? "" : `**Up while these ran:** ${inWords(up.map(named), 10)}.`;
}

function named(service: Service): string {
  return `${code(service.name)} at ${code(addressOf(service))}${service.run === undefined ? "" : " (this code)"}`;
}

/** What a sheet must say of the services that a commit could not start. */
export function serviceGaps(runs: readonly CommandRun[]): string[] {
  const onHead = namesWithout(runs.filter(({ stage }) => stage !== "proof-base"));
  const onBaseAlone = namesWithout(runs).filter((name) => !onHead.includes(name));
  const listed = (names: readonly string[]): string => inWords(names.map(code), 10);
  return [
    onHead.length > 0 && `⚠️ Nothing was proven against ${listed(onHead)}, which this code does not have.`,
    onBaseAlone.length > 0 &&
      `The base cannot start ${listed(onBaseAlone)}, so the proof may have failed there for that alone.`,
  ].filter((line) => line !== false);
}

export function ranWithout({ without = [] }: CommandRun): string {
  return without.length === 0
    ? ""
    : `, and ran without ${inWords(without.map(code), 10)}, which did not start`;
}

function namesWithout(runs: readonly CommandRun[]): string[] {
  return [...new Set(runs.flatMap(({ without = [] }) => without))];
}

/** Each command's pictures, under the criteria that have that command if there are any. */
export function screenshotList(
  { commands, url }: { readonly commands: readonly CommandRun[]; readonly url: string },
  criteria: readonly Criterion[],
): string {
  const lines = commands.flatMap(({ command, screenshots = [] }) => {
    if (screenshots.length === 0) return [];
    const ids = criteria.filter((criterion) => criterion.command === command).map(({ id }) => id);
    const label = ids.length > 0 ? `**${inWords(ids, 10)}**` : `${code(command)}:`;
    return `${label} ${screenshots.map(codeInTable).join(", ")}`;
  });
  if (lines.length === 0) return "";
  const artifact = link(`the run's \`${SCREENSHOTS_ARTIFACT}\` artifact`, `${url}#artifacts`);
  return blocks(`These are in ${artifact}:`, bullets(some(lines, 20)));
}
