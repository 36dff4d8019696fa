import { FLOORS, type Size } from "../process/estimates.ts";
import { Play, type Tally } from "../process/play.ts";
import { FIX_REQUEST, sampleIssue } from "../process/sample.ts";
import type { Figure } from "../rig/figures.ts";

const SHEET = /^## Ready for acceptance/m;

export interface Counts extends Tally {
  /** These go on to the merge, so the sheet's own is among them. */
  readonly accepts: number;
  readonly timesFloor: number;
}

type Limits = Partial<Record<keyof typeof UNITS, number>>;

interface Work {
  readonly process: "auto" | "full";
  readonly size: Size;
  readonly floor: number;
  readonly limits: Limits;
  /** Gives the label or the comment, after whatever must come before it. */
  prepare(play: Play): Promise<() => Promise<unknown>>;
  /** The comment that ends the work. */
  readonly ending: RegExp;
}

const UNITS = { runsInARow: " runs in a row", calls: " calls", accepts: " accepts", timesFloor: "×" };

function labelled(name: Parameters<typeof sampleIssue>[0], label = "slicewise"): Work["prepare"] {
  return async ({ repository }) => {
    const text = await sampleIssue(name);
    return () => repository.openIssue([label], text);
  };
}

const SMALL = {
  process: "auto",
  size: "small",
  floor: FLOORS.small,
  prepare: labelled("small"),
  ending: SHEET,
} as const;

const FEATURE = { ...SMALL, size: "feature", floor: FLOORS.feature, prepare: labelled("sample") } as const;

export const WORK = {
  "A small change": { ...SMALL, limits: { runsInARow: 3, calls: 3, accepts: 1, timesFloor: 1.75 } },
  "A small change with `slicewise:light`": {
    ...SMALL,
    prepare: labelled("small", "slicewise:light"),
    limits: { runsInARow: 3, calls: 3, timesFloor: 1.75 },
  },
  "Nothing to build": {
    ...SMALL,
    floor: FLOORS.look,
    prepare: labelled("question"),
    ending: /^## Nothing to build/m,
    limits: { runsInARow: 1, calls: 1 },
  },
  "A question": {
    ...SMALL,
    floor: FLOORS.answer,
    async prepare({ repository }) {
      const issue = await repository.openIssue();
      return () => repository.comment(issue, "/sw ask Where are quantities read?");
    },
    ending: /in answer to[^]*parseQuantity/,
    limits: { runsInARow: 1, calls: 1 },
  },
  "A small `/uat fix`": {
    ...SMALL,
    async prepare(play) {
      await play.repository.openIssue(["slicewise"], await sampleIssue("small"));
      const pull = await play.agreeUntil(SHEET);
      return () => play.reply(pull, FIX_REQUEST);
    },
    limits: { runsInARow: 2, calls: 2 },
  },
  "Three slices": { ...FEATURE, limits: { runsInARow: 7, calls: 15 } },
} satisfies Record<string, Work>;

/** These have no targets, and show what `process: auto` saves. */
const UNDER_FULL: Record<string, Work> = {
  "A small change under `process: full`": { ...SMALL, process: "full", limits: {} },
  "Three slices under `process: full`": { ...FEATURE, process: "full", limits: {} },
};

export async function countWork(work: Work): Promise<Counts> {
  await using play = await Play.start(work.process, work.size);
  const begin = await work.prepare(play);
  let place = 0;
  const tally = await play.tally(async () => {
    await begin();
    place = await play.agreeUntil(work.ending);
  });
  if (work.ending === SHEET) {
    await play.accept(place);
    await play.agreeUntil(/^## Landed on/m);
  }
  return { ...tally, accepts: play.accepts, timesFloor: tally.seconds / work.floor };
}

export function targetOf(limits: Limits, counts: Counts): Figure["target"] {
  const entries = Object.entries(limits) as [keyof Limits, number][];
  if (entries.length === 0) return undefined;
  return {
    text: entries.map(([name, limit]) => `≤ ${limit}${UNITS[name]}`).join(", "),
    isMet: entries.every(([name, limit]) => counts[name] <= limit),
  };
}

export async function everydayWork(): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const [measure, work] of Object.entries<Work>({ ...WORK, ...UNDER_FULL })) {
    const counts = await countWork(work);
    const { runsInARow, runs, calls, accepts, seconds, usd } = counts;
    figures.push({
      measure,
      unit: "estimated minutes",
      value: seconds / 60,
      counts: { "runs in a row": runsInARow, runs, calls, accepts, "estimated dollars": usd },
      baseline: { value: work.floor / 60, of: "the floor" },
      target: targetOf(work.limits, counts),
    });
  }
  return figures;
}
