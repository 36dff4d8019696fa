import { z } from "zod";
import type { Api } from "./api.ts";
import type { Caches } from "./caches.ts";

export interface Identity {
  readonly appId: number;
  /** The App's login as REST spells it: `slug[bot]`. */
  readonly login: string;
}

/** What every read and write of one repository needs. */
export interface Context {
  readonly api: Api;
  readonly id: number;
  /** The values for the placeholders in `REPO`. */
  readonly at: { readonly owner: string; readonly repo: string };
  readonly caches: Caches;
  readonly identity: () => Promise<Identity>;
  readonly now: () => number;
}

export const REPO = "/repos/{owner}/{repo}";

export const timestamp = z.iso.datetime({ offset: true }).transform((text) => Date.parse(text));

/** Formats a time as GitHub's filters document it: whole seconds, rounded down. */
export function formatTime(time: number): string {
  return new Date(Math.max(time, 0)).toISOString().replace(/\.\d+Z$/, "Z");
}

export const restUser = z.object({ login: z.string(), type: z.string() }).nullish();

export const restLabel = z.union([z.string(), z.object({ name: z.string() }).transform(({ name }) => name)]);

export function isApp(user: z.infer<typeof restUser>, identity: Identity): boolean {
  return user?.type === "Bot" && user.login === identity.login;
}

export function nameOf({ at }: Context): string {
  return `${at.owner}/${at.repo}`;
}
