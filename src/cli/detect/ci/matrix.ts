/** Which legs of a matrix stand for the whole. */

import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { fillValue, type Scope } from "./expressions.ts";
import { Unreadable } from "./workflow.ts";

type Leg = Readonly<Record<string, unknown>>;

/** GitHub allows 256 legs after `exclude`. Past this many, an axis gives only its first value. */
const MAX_LEGS = 1024;
const MAX_ENTRIES = 256;
const MAX_KEYS = 50;
const MAX_CHOSEN = 12;

const UNUSUAL =
  /(disable|skip|without)[\w.-]{0,20}(analy|lint|check|test)|nightly|beta|alpha|canary|experimental|preview|snapshot|pypy|jruby|truffle|graal|lowest|minim|msrv|oldest|musl|wasm|i686|aarch|mongoid|[at]san\b|\d(t|rc\d*)$|(^|[^a-z])(head|dev|tip|rc|ea|next|edge|min|main|master|arm\w*)($|[^a-z])/i;
const USUAL = /^(stable|lts\/\*|highest|locked)$/;
const VERSION = /^\D{0,8}(\d+(?:\.\d+)*)(\.[x*])?$/;

/** Legs that differ in one of these words do different work, not the same work on another platform. */
const TASK = /lint|typ(e|ing)|mypy|format|fmt|style|clippy|check|^tests?$|unit/i;
const PART = /^(.*dir(ectory)?|folder|package|module|service|app|crate)$/i;

const legs = z.array(z.record(z.string(), z.unknown())).max(MAX_ENTRIES).catch([]);

/** The legs, with the most ordinary first. A matrix that another job computes has one leg, which is null. */
export function legsOf(written: unknown, scope: Scope): (Leg | null)[] {
  const matrix = z.record(z.string(), z.unknown()).safeParse(fillValue(written ?? {}, scope)).data;
  const filled = Object.entries(matrix ?? {}).map(([key, value]) => [key, fillValue(value, scope)] as const);
  if (!matrix || filled.some(([, value]) => value === undefined)) return [null];

  const { include, exclude, ...rest } = Object.fromEntries(filled);
  const axes = Object.entries(rest).map(
    ([key, values]): Axis => [key, [values].flat().slice(0, MAX_ENTRIES)],
  );
  const all = expand(axes, legs.parse(include), legs.parse(exclude));
  const ranks = new Map(
    Object.keys(Object.assign({}, ...all) as Leg).map((key) => [key, ranksOf(key, all, rest[key])]),
  );
  const oddity = (leg: Leg): number =>
    Object.entries(leg).reduce(
      (sum, [key, value]) => sum + (ranks.get(key)?.get(JSON.stringify(value)) ?? 0),
      0,
    ) +
    axes.filter(([key, values]) => !values.includes(leg[key])).length * 5;

  return all
    .map((leg) => ({ leg, odd: oddity(leg) }))
    .sort((a, b) => a.odd - b.odd)
    .map(({ leg }) => leg);
}

/** The first leg, and after it one for each other task, part of the repository or choice of `steps`. */
export function distinctWork(
  all: readonly (Leg | null)[],
  steps: (leg: Leg | null) => string,
): (Leg | null)[] {
  const chosen = new Map<string, Leg | null>();
  for (const leg of all) {
    const work = workOf(leg ?? {}) + steps(leg);
    if (chosen.size < MAX_CHOSEN && !chosen.has(work)) chosen.set(work, leg);
  }
  return [...chosen.values()];
}

type Axis = readonly [key: string, values: readonly unknown[]];

/**
 * Expands as GitHub does: an entry of `include` extends each leg whose own values it keeps, or else is a new
 * leg.
 */
function expand(axes: readonly Axis[], include: readonly Leg[], exclude: readonly Leg[]): Leg[] {
  const agrees = (leg: Leg, entry: Leg, keys: readonly string[]): boolean =>
    keys.every((key) => !(key in entry) || isDeepStrictEqual(leg[key], entry[key]));
  const keys = axes.map(([key]) => key);
  if (new Set([...keys, ...[...include, ...exclude].flatMap((entry) => Object.keys(entry))]).size > MAX_KEYS)
    throw new Unreadable(`a matrix has more than ${MAX_KEYS} keys`);
  let product: Leg[] = axes.length > 0 || include.length === 0 ? [{}] : [];
  for (const [key, values] of axes.slice(0, MAX_CHOSEN)) {
    const taken = product.length * values.length > MAX_LEGS ? values.slice(0, 1) : values;
    product = product.flatMap((leg) => taken.map((value) => ({ ...leg, [key]: value })));
  }
  const kept = product
    .filter((leg) => !exclude.some((entry) => agrees(leg, entry, Object.keys(entry))))
    .slice(0, MAX_ENTRIES);
  return [
    ...kept.map(
      (leg) => Object.assign({}, leg, ...include.filter((entry) => agrees(leg, entry, keys))) as Leg,
    ),
    ...include.filter((entry) => !kept.some((leg) => agrees(leg, entry, keys))),
  ];
}

/** Ranks a key's values from the most ordinary, which is the newest settled version or else the first value. */
function ranksOf(key: string, all: readonly Leg[], axis: unknown): Map<string, number> {
  const values = [...new Set(all.filter((leg) => key in leg).map((leg) => JSON.stringify(leg[key])))];
  const plain = (value: string): string => value.replaceAll('"', "");
  const numberOf = (value: string): string => VERSION.exec(plain(value))?.[1] ?? "";
  // Node.js supports only its even releases for long.
  const isShortLived = (value: string): boolean =>
    /node/i.test(key) && Number.parseInt(numberOf(value), 10) % 2 === 1;
  const isOnAxis = (value: string): boolean => axis === undefined || JSON.stringify(axis).includes(value);
  const versions = values
    .filter(
      (value) => isOnAxis(value) && numberOf(value) && !UNUSUAL.test(plain(value)) && !isShortLived(value),
    )
    .sort((a, b) => numberOf(b).localeCompare(numberOf(a), "en", { numeric: true }));
  // The last of a long list is often a preview.
  if (versions.length > 3) versions.splice(1, 0, ...versions.splice(0, 1));
  const isExtra = all.some((leg) => !(key in leg));

  return new Map(
    values.map((value, index): [string, number] => {
      if (/^(""|false|null)$/.test(value) || USUAL.test(plain(value))) return [value, 0];
      if (UNUSUAL.test(plain(value)) || UNUSUAL.test(key)) return [value, 100];
      const place = versions.length > 0 ? (versions.indexOf(value) + 1 || 20) / 2 : Math.min(index, 10) / 4;
      return [value, place + (isExtra ? 3 : 0)];
    }),
  );
}

function workOf(leg: Leg): string {
  const telling = Object.entries(leg).filter(([key, value]) =>
    value === true ? TASK.test(key) : PART.test(key) || TASK.test(JSON.stringify(value).replaceAll('"', "")),
  );
  return JSON.stringify(telling);
}
