import { blocks, count, toCopy } from "./format.ts";

/** What is said about the size limit. */

/** A second build is never quite the size of the first, so a suggested limit leaves some room. */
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
    "If you would rather have it in one slice:",
    toCopy(`/sw size ${roomFor(lines)}\n/sw replan`),
  );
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
