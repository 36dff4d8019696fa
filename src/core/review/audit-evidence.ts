/** What an auditor gets of the running product: its services, and the pictures that verification's commands saved. */

import { createHash } from "node:crypto";
import type { Images } from "../briefing/images.ts";
import { inTurns } from "../briefing/sources.ts";
import { standingTests } from "../change/acceptance-tests.ts";
import { servicesOf } from "../config/services.ts";
import type { Verification } from "../ledger/state.ts";
import { groupBy } from "../model/group-by.ts";
import type { Criterion, Plan } from "../model/plan.ts";
import type { RoleFacts, Screenshot } from "../prompts/contexts.ts";
import type { Turn } from "../turn/turn.ts";

const MAX_SHOWN = 20;
/** Several commands often save the same picture, so more are read than can be shown. */
const MAX_READ = 100;

type Saved = Pick<Screenshot, "savedAs" | "command" | "criteria">;

interface Runs {
  readonly verification: Readonly<Verification["commands"]>;
  readonly plan: Plan | null;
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

/** Each picture is given once, for every criterion that it or a copy was saved for. */
export function screenshotsOf(
  turn: Turn,
  subject: Runs,
  criteria: readonly Criterion[],
): { screenshots: Screenshot[]; images: Images } {
  const runId = subject.verification.find((run) => run.runId !== undefined)?.runId;
  if (runId === undefined) return { screenshots: [], images: [] };
  const saved = savedInOrder(turn, subject, criteria);
  const names = saved.slice(0, MAX_READ).map(({ savedAs }) => savedAs);
  const pictures = turn.facts.get("screenshots", { runId, names });
  const contentOf = ({ savedAs }: Saved): string => {
    const picture = pictures.get(savedAs);
    return picture ? createHash("sha256").update(picture.bytes).digest("hex") : savedAs;
  };

  const images: Images = [];
  const screenshots: Screenshot[] = [];
  for (const [first, ...copies] of groupBy(saved, (each) => [contentOf(each)]).values()) {
    if (!first) continue;
    const picture = images.length < MAX_SHOWN ? pictures.get(first.savedAs) : undefined;
    const file = picture ? `screenshot-${images.length + 1}.${picture.type}` : null;
    if (picture && file) images.push({ file, base64: Buffer.from(picture.bytes).toString("base64") });
    screenshots.push({
      file,
      ...first,
      criteria: [...new Set([first, ...copies].flatMap((each) => each.criteria))],
      ...(copies.length > 0 && { copies: copies.map(({ savedAs }) => savedAs) }),
    });
  }
  return { screenshots, images };
}

/** There may not be room for all, so each criterion gets a picture before any gets a second, and the rest come last. */
function savedInOrder(
  { state }: Turn,
  { verification, plan }: Runs,
  criteria: readonly Criterion[],
): Saved[] {
  const checks = [
    ...criteria.map(({ id, command }) => ({ criterion: id, command })),
    ...(plan?.cases ?? []),
    ...standingTests(state),
  ];
  const saved = verification.flatMap(({ command, screenshots = [] }) => {
    const ids = criteria
      .map(({ id }) => id)
      .filter((id) => checks.some((check) => check.criterion === id && check.command === command));
    return screenshots.map((savedAs) => ({ savedAs, command, criteria: ids }));
  });
  const byCriterion = groupBy(saved, (each) => each.criteria.slice(0, 1));
  const byCommand = groupBy(saved, (each) => (each.criteria.length > 0 ? [] : [each.command]));
  return [...inTurns([...byCriterion.values()]), ...inTurns([...byCommand.values()])];
}
