import { configSchema, type Config, type Settings } from "./schema.ts";

/**
 * Lays each file's settings over its base's, nearest file first. As in Probot, sections merge key by key
 * and lists join. Only `review.bots` is replaced, along with the base's `review.moreBots`, so that a
 * repository can trust fewer bots than its base.
 */
export function mergeSettings(chain: readonly Settings[]): Settings {
  return chain.reduceRight((base, own) => merge(base, own) as Settings, {});
}

/**
 * The defaults under `process: auto`. Six runs let three slices go side by side, each reviewed while it is
 * verified.
 */
const FITTED: Settings = { research: "auto", review: { reviewers: "auto" }, limits: { parallel: 6 } };

/** Whoever asks for three reviewers gets them for every change, unless they also say otherwise. */
const ALWAYS_THREE: Settings = { review: { quickFixes: false } };

export function withDefaults(settings: Settings): Config {
  const implied = [
    settings.process === "auto" ? FITTED : {},
    settings.review?.reviewers === 3 ? ALWAYS_THREE : {},
  ];
  return configSchema.parse(mergeSettings([settings, ...implied]));
}

function merge(base: unknown, own: unknown, key?: string): unknown {
  if (isList(base) && isList(own) && key !== "bots") {
    return [...base, ...own.filter((entry) => !base.includes(entry))];
  }
  if (!isSection(base) || !isSection(own)) return own;
  const merged = Object.entries(own).map(([name, value]) => [name, merge(base[name], value, name)] as const);
  const isReplacingBots = key === "review" && "bots" in own && "moreBots" in base;
  return { ...base, ...Object.fromEntries(merged), ...(isReplacingBots && { moreBots: own.moreBots ?? [] }) };
}

function isList(value: unknown): value is readonly unknown[] {
  return Array.isArray(value);
}

function isSection(value: unknown): value is Readonly<Record<string, unknown>> {
  return typeof value === "object" && value !== null && !isList(value);
}
