import { blocks, count, toCopy } from "./format.ts";

/** What is said about the size limit. */

/** A suggested limit leaves some room for fixes. */
function roomFor(lines: number): number {
  return Math.ceil((lines * 1.1) / 50) * 50;
}

export function sentBack(id: string, lines: number, limit: number): string {
  return blocks(
    `**${id} came to ${count(lines, "changed line")}, over the limit of ${limit},** so it was not committed, and is being planned again in smaller slices.`,
    toKeepWhole(lines),
  );
}

export function toKeepWhole(lines: number): string {
  return blocks(
    "To keep it as it was built, comment this before another plan is adopted:",
    toCopy(`/sw size ${roomFor(lines)}`),
  );
}

export const LIMIT_WAS_RAISED = "The size limit was raised, so the earlier plan will do.";

export function keptWhole(id: string, lines: number, { needsReading }: { needsReading: boolean }): string {
  const next = needsReading
    ? `The task has left the light way, so the plan of ${id} is reviewed and posted first. Once it is adopted, what was built is used.`
    : `The earlier plan stands, and what was built for ${id} is used.`;
  return `${sizeSet(lines, { isPlanned: false })} ${next}`;
}

export function fixAwaitsPlan(pull: number): string {
  return `The fix that made it so is not on #${pull} yet. It is pushed if the plan keeps that slice as it is.`;
}

export function slicedOff(slice: string, lines: number, limit: number): string {
  return `**This fix came to ${count(lines, "changed line")}, over the limit of ${limit},** so it gets a pull request of its own, as ${slice}, with all that the fixer wrote. Once that is reviewed and merged, a new sheet follows here. To keep later fixes of this size here, comment \`/sw size ${roomFor(lines)}\`.`;
}

export function cutToFit(limit: number): string {
  return `A slice may change ${count(limit, "line")}. For fewer, larger slices, comment \`/sw size LINES\` and then \`/sw replan\`.`;
}

export function sizeSet(lines: number, { isPlanned }: { isPlanned: boolean }): string {
  const plan = isPlanned ? " The plan keeps its slices, unless `/sw replan` has them cut again." : "";
  return `A slice of this task may now change ${count(lines, "line")}.${plan}`;
}

export function cannotLower(limit: number): string {
  return `The config allows ${count(limit, "line")}, and \`/sw size\` only raises that, so nothing was done. For smaller slices, comment \`/sw replan\` and say how to cut them.`;
}
