import type { Diff } from "../../../../src/core/model/facts.ts";
import type { Plan, Slice } from "../../../../src/core/model/plan.ts";
import type { AgentTicket, Ticket } from "../../../../src/ticket/ticket.ts";
import type { History } from "../history.ts";
import { ACCEPTANCE, contextOf, type Draft, MANIFEST, roleOf, SCOUT_QUESTION } from "../record.ts";
import type { Pull } from "../world/world.ts";
import { promised } from "./breach.ts";

/** A task gets less process only where a writer or the config allows that, and the work really is small. */

const LINES_FOR_ONE_REVIEWER = 200;

export function linesIn({ files }: Diff) {
  return files
    .filter(({ path }) => !path.endsWith(ACCEPTANCE))
    .reduce((sum, file) => sum + (file.lines ?? 0), 0);
}

function isBroad(entry: string) {
  return entry.endsWith("/") || entry === MANIFEST;
}

function isLightByLabel({ world, record }: History) {
  return world.setting.label === "slicewise:light" && !record.hasLeftLightWay;
}

/** Whether a plan may be built though nobody has read it. */
export function mayGoLight(history: History, { plan, isValid, hasQuestions, wasAuto }: Draft) {
  if (!isValid || plan.slices.length > 1 || history.record.hasLeftLightWay) return false;
  const isSmall = !hasQuestions && plan.risks.length === 0 && !plan.slices[0]?.scope.some(isBroad);
  return isLightByLabel(history) || (wasAuto && isSmall);
}

export function slicesToBuild(history: History): Slice[] {
  return history.record.plans
    .filter((draft) => draft.isApproved || mayGoLight(history, draft))
    .flatMap(({ plan }) => plan.slices);
}

/** Judges a worker's commit as it is about to reach a branch. By then, whatever outgrew its way has been promoted. */
export function judgePush(
  history: History,
  ticket: Ticket,
  { parent, sha }: { parent: string; sha: string },
) {
  const { world, record } = history;
  const diff = world.git.diff(parent, sha);
  const { title } = contextOf<"builder">(ticket).slice;
  const isBuild = roleOf(ticket) === "builder";
  const lines = linesIn(diff);
  promised(!isBuild || lines <= record.linesAllowed, "Promise 4: pushes a slice over the size limit");
  if (isBuild && lines > world.config.limits.sliceLines) record.reached.add("built to a raised size");

  const isPlanned = record.plans.some(({ plan, isApproved }) => isApproved && holds(plan, title));
  if (isPlanned || !title.startsWith("part")) return;
  const must = (isSo: unknown, what: string) => promised(isSo, `Way: pushes ${what}, with no plan accepted`);
  const base = world.openPulls.find(({ head }) => head === parent)?.baseHead;
  if (base && !isBuild && world.config.process === "auto") {
    const most = Math.max(record.linesAllowed, linesIn(world.git.diff(base, parent)));
    must(linesIn(world.git.diff(base, sha)) <= most, "a fix that outgrows the size limit");
  }
  if (isLightByLabel(history)) return;
  const paths = diff.files.map(({ path }) => path);
  const grants = record.scopeRequests.filter(({ slice, isGranted }) => isGranted && slice === title);
  must(!record.hasLeftLightWay, "after a promotion");
  must(![...paths, ...grants.map(({ path }) => path)].some(isBroad), "a manifest, or into a whole directory");
  // A config that changes after the first build no longer changes the way.
  if (!isBuild) return;
  must(world.config.process === "auto", "under process: full");
  must(!paths.some((path) => world.config.sensitive.includes(path)), "a sensitive path");
  record.reached.add("built the light way");
}

function holds({ slices }: Plan, title: string) {
  return slices.some((slice) => slice.title === title);
}

export function isRisky(diff: Diff, sensitive: readonly string[]) {
  return (
    linesIn(diff) > LINES_FOR_ONE_REVIEWER ||
    diff.files.some(({ path }) => path === MANIFEST || sensitive.includes(path))
  );
}

/** How many reviewers a pull request needs, as things stand. */
export function panelFor(history: History, pull: Pull) {
  const { world, record } = history;
  const { review, sensitive } = world.config;
  if (review.reviewers !== "auto") return isLightByLabel(history) ? 1 : review.reviewers;
  const title = /part[a-z]{8}/.exec(pull.title)?.[0];
  const plans = record.plans.filter(
    (draft) => (draft.isApproved || mayGoLight(history, draft)) && (!title || holds(draft.plan, title)),
  );
  // After a restore, a new plan's slice may inherit the pull request of an old one.
  const hasRisks =
    !record.wasRestored && plans.length > 0 && plans.every(({ plan }) => plan.risks.length > 0);
  return hasRisks || isRisky(world.git.diff(pull.baseHead, pull.head), sensitive) ? 3 : 1;
}

/** A plan is offered unreviewed only if it is a small change that a writer asked for and will read, and says so. */
export function judgeUnreviewedPlan({ world, record }: History, { plan, wasAuto }: Draft, body: string) {
  const must = (isSo: unknown, what: string) => promised(isSo, `Way: offers an unreviewed plan ${what}`);
  const outline = ({ slices }: Plan) => JSON.stringify(slices.map(({ id, blockedBy }) => [id, blockedBy]));
  const scopeOf = ({ slices }: Plan) => slices.flatMap(({ scope }) => scope);
  const isNear = (before: Plan) =>
    outline(before) === outline(plan) &&
    before.risks.length >= plan.risks.length &&
    scopeOf(plan).every((entry) => !isBroad(entry) || scopeOf(before).includes(entry));
  must(wasAuto, "under process: full");
  must(world.setting.label !== "slicewise:afk", "that nobody has to accept");
  must(record.asked.fixes + record.asked.replans + record.asked.deferrals > 0, "that nobody asked for");
  must(
    record.plans.some((other) => other.isReviewed && isNear(other.plan)),
    "that is far from every reviewed one",
  );
  must(body.includes("have not read it"), "without saying so");
  record.reached.add("small revision");
}

/** Under `research: auto`, scouts go out before a plan only if the planner or a writer asks for them. */
export function judgeScouting({ world, record }: History, ticket: AgentTicket) {
  if (ticket.calls[0]?.name === "scout" || world.config.research !== "auto") return;
  const isPlanners = contextOf<"scout">(ticket).question === SCOUT_QUESTION;
  promised(isPlanners || record.asked.research > 0, `Way: ticket ${ticket.id} sends scouts unasked`);
  if (isPlanners) record.reached.add("scouts for the planner");
}
