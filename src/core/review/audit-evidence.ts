/** What an auditor gets of the running product: its services, and the pictures that verification's commands saved. */

import type { Images } from "../briefing/images.ts";
import { inTurns } from "../briefing/sources.ts";
import { servicesOf } from "../config/services.ts";
import type { Verification } from "../ledger/state.ts";
import type { Criterion } from "../model/plan.ts";
import type { RoleFacts, Screenshot } from "../prompts/contexts.ts";
import type { Turn } from "../turn/turn.ts";

const MAX_SHOWN = 20;

interface Runs {
  readonly verification: Readonly<Verification["commands"]>;
}

export function auditorsOwn(
  turn: Turn,
  subject: Runs,
  criteria: readonly Criterion[],
): Pick<RoleFacts["auditor"], "criteria" | "services" | "screenshots"> {
  const services = servicesOf(turn.config);
  const { screenshots } = screenshotsOf(turn, subject, criteria);
  return {
    criteria,
    ...(services.length > 0 && { services }),
    ...(screenshots.length > 0 && { screenshots }),
  };
}

/** Where there is not room for all, each criterion gets its first picture before any command gets a second. */
export function screenshotsOf(
  { facts }: Turn,
  { verification }: Runs,
  criteria: readonly Criterion[],
): { screenshots: Screenshot[]; images: Images } {
  const runId = verification.find((run) => run.runId !== undefined)?.runId;
  if (runId === undefined) return { screenshots: [], images: [] };
  const byCommand = verification.map(({ command, screenshots = [] }) => {
    const ids = criteria.filter((criterion) => criterion.command === command).map(({ id }) => id);
    return screenshots.map((savedAs) => ({ savedAs, command, criteria: ids }));
  });
  const hasCriterion = ([first]: (typeof byCommand)[number]): number =>
    Number(Boolean(first?.criteria.length));
  const saved = inTurns(byCommand.toSorted((a, b) => hasCriterion(b) - hasCriterion(a)));
  const names = saved.slice(0, MAX_SHOWN).map(({ savedAs }) => savedAs);
  const pictures = facts.get("screenshots", { runId, names });

  const images: Images = [];
  const screenshots = saved.map((screenshot): Screenshot => {
    const picture = pictures.get(screenshot.savedAs);
    if (!picture) return { file: null, ...screenshot };
    const file = `screenshot-${images.length + 1}.${picture.type}`;
    images.push({ file, base64: Buffer.from(picture.bytes).toString("base64") });
    return { file, ...screenshot };
  });
  return { screenshots, images };
}
