import { type CommandRun, SCREENSHOTS_ARTIFACT } from "../../ticket/result.ts";
import { addressOf, type Service } from "../../ticket/services.ts";
import { code, codeInTable } from "../markdown/write/defuse.ts";
import { groupBy } from "../model/group-by.ts";
import type { Criterion } from "../model/plan.ts";
import { bullets, count, folded, inWords, link, some } from "./format.ts";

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

/** Which criteria's commands connected to each service that was up, as far as the job could tell. */
export function servicesReached(
  services: readonly Service[],
  runs: readonly CommandRun[],
  criteria: readonly Criterion[],
): string {
  const own = runs.filter(({ stage }) => stage === "verify");
  const absent = namesWithout(own);
  const up = services.map(({ name }) => name).filter((name) => !absent.includes(name));
  if (up.length === 0) return "";
  if (!own.some(({ reached }) => reached))
    return `${inWords(up.map(code), 10)} ${up.length === 1 ? "was" : "were"} up, but under an open network it is not known which commands connected.`;
  const users = (name: string): string => {
    const ids = criteria
      .filter(({ command }) => own.some((run) => run.command === command && run.reached?.includes(name)))
      .map(({ id }) => id);
    return inWords(ids, 10) || "No criterion's command";
  };
  return some(
    [...groupBy(up, (name) => [users(name)])].map(
      ([ids, names]) => `${ids} connected to the running ${inWords(names.map(code), 10)}.`,
    ),
    5,
  ).join(" ");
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
    onHead.length > 0 &&
      `⚠️ The commands ran without ${listed(onHead)}, whose server or health path this code lacks.`,
    onBaseAlone.length > 0 &&
      `⚠️ The code before the change cannot start ${listed(onBaseAlone)}, so the new tests may have failed there for that alone.`,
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
export function screenshotList(commands: readonly CommandRun[], criteria: readonly Criterion[]): string {
  const lines = commands.flatMap(({ command, screenshots = [] }) => {
    if (screenshots.length === 0) return [];
    const ids = criteria.filter((criterion) => criterion.command === command).map(({ id }) => id);
    const label = ids.length > 0 ? `**${inWords(ids, 10)}**` : `${code(command)}:`;
    return `${label} ${screenshots.map(codeInTable).join(", ")}`;
  });
  return folded("Screenshots", bullets(some(lines, 20)));
}

export function screenshotLink(commands: readonly CommandRun[], url: string): string {
  const saved = commands.flatMap(({ screenshots = [] }) => screenshots).length;
  const artifact = link(`\`${SCREENSHOTS_ARTIFACT}\``, `${url}#artifacts`);
  return saved === 0 ? "" : `The run saved ${count(saved, "screenshot")} in ${artifact}.`;
}
