/** What the repository's GitHub Actions CI checks, as Slicewise would repeat it. */

import type { Checkout } from "../../../ticket/ticket.ts";
import { WORKFLOW_PATH } from "../../support/installation.ts";
import { oneLine } from "../../support/terminal.ts";
import type { Folder } from "../guess/guess.ts";
import { chooseJobs, has, isTesting } from "./choose.ts";
import { combine, type Combined } from "./combine.ts";
import { HASHED_FILES, SECRET, UNKNOWN } from "./expressions.ts";
import { jobsOf, type Source } from "./jobs.ts";
import { secretsOf } from "./judge.ts";
import { CHECKS, OBSTACLES, type Role } from "./programs.ts";
import { type JobPlan, readJob } from "./read-job.ts";
import { guardingEvents } from "./triggers.ts";
import { readWorkflow, Unreadable } from "./workflow.ts";

const MAX_WORKFLOWS = 100;
/** Scripts are read again for each command that calls them, and this bounds the whole work. */
const MAX_CHARACTERS_READ = 40_000_000;

/** CI's time limit is taken over only from this length on, since many limits are just a generous guess. */
const LONG_MINUTES = 60;
const MAX_MINUTES = 180;

const PREPARES_MACHINE =
  /^sudo (locale-gen|systemctl start|service|sysctl|\/etc\/init\.d\/\w+) [\w .=-]{1,80}$/;

export interface LeftOut extends Source {
  /** The start of a command, or an action's name. It is null if the whole job is left out. */
  readonly what: string | null;
  readonly reason: string;
}

export interface Ci extends Combined {
  readonly checkout: Partial<Checkout>;
  /** These kinds of check could not be taken from CI, and are left to the guess. */
  readonly lacks: readonly Role[];
  readonly runMinutes: number | null;
  /** A clause that says why the tests seem to need Docker. */
  readonly docker: string | null;
  /** The workflows that check the code, whether or not their commands could be taken. */
  readonly workflows: readonly string[];
  readonly leftOut: readonly LeftOut[];
  readonly notes: readonly string[];
}

export function readCi(folder: Folder, branch: string): Ci {
  const root = metered(folder);
  const paths = root.files
    .filter(
      (path) =>
        /^\.github\/workflows\/[^/]+\.ya?ml$/.test(path) &&
        !path.startsWith(WORKFLOW_PATH.replace(/yml$/, "")),
    )
    .sort();
  const notes = paths.length > MAX_WORKFLOWS ? [`Only the first ${MAX_WORKFLOWS} workflows were read.`] : [];
  const plans = paths.slice(0, MAX_WORKFLOWS).flatMap((path) => {
    try {
      const workflow = readWorkflow(root, path);
      const events = guardingEvents(workflow.on, [branch, "main", "master"]);
      return jobsOf(root, path, workflow, events, branch).map((job) => readJob(job, root, branch));
    } catch (error) {
      // A text that is nested too deeply overflows a parser's stack.
      if (!(error instanceof Unreadable || error instanceof RangeError)) throw error;
      notes.push(
        oneLine(
          `Nothing was taken from ${path}, since ${error instanceof Unreadable ? error.message.replace(path, "it") : "it is nested too deeply"}.`,
        ),
      );
      return [];
    }
  });

  const { chosen, passedOver } = chooseJobs(plans);
  // The best job with tests shows what they need, even where it cannot be repeated.
  const telling = chosen.some(isTesting) ? chosen : [...chosen, ...plans.filter(isTesting).slice(0, 1)];
  const minutes = Math.max(0, ...chosen.map(({ job }) => job.minutes));
  const leftOut = [
    ...chosen.flatMap(({ job, leftOut: parts }) =>
      parts
        .filter(({ what }) => !/GITHUB_(ENV|OUTPUT)/.test(what))
        .map(({ what, reason }) => ({ ...job.source, what: brief(what), reason: brief(reason, 140) })),
    ),
    ...chosen.flatMap(({ job }) =>
      job.serviceGaps.map(([name, gap]) => ({
        ...job.source,
        what: brief(`services.${name}`),
        reason: brief(gap, 140),
      })),
    ),
    ...passedOver.map(({ plan, what, reason }) => ({
      ...plan.job.source,
      what: what ? brief(what) : null,
      reason: brief(reason, 140),
    })),
  ];
  return {
    ...combine(
      chosen,
      plans.map(({ job }) => job.source),
    ),
    checkout: Object.assign({}, ...telling.map(({ checkout }) => checkout)) as Partial<Checkout>,
    lacks: lacking(chosen, plans),
    runMinutes: minutes >= LONG_MINUTES ? Math.min(Math.ceil(minutes), MAX_MINUTES) : null,
    docker: dockerReason(telling),
    workflows: [...new Set(telling.map(({ job }) => job.source.workflow))],
    leftOut: [...new Map(leftOut.map((entry) => [JSON.stringify(entry), entry])).values()],
    notes: [...notes, ...jobNotes(chosen)],
  };
}

function lacking(chosen: readonly JobPlan[], plans: readonly JobPlan[]): readonly Role[] {
  if (!chosen[0] || !has(chosen[0], "test")) return CHECKS;
  // A job with no steps runs in another repository's workflow, which may well lint.
  const isPartlyRemote = plans.some(
    ({ job }) =>
      job.steps.length === 0 &&
      !/docs?|release|publish|deploy|label|pages/i.test(job.source.job + job.source.workflow),
  );
  return isPartlyRemote
    ? (["lint", "types"] as const).filter((role) => !chosen.some((plan) => has(plan, role)))
    : [];
}

function dockerReason(plans: readonly JobPlan[]): string | null {
  const testing = plans.filter((plan) => isTesting(plan) || /test/i.test(plan.job.source.job));
  // A Docker command after the kept tests builds or ships an image, so the tests do not need it.
  const found = testing
    .flatMap((plan) => plan.leftOut.filter(({ isLate, check }) => !isLate || check || !has(plan, "test")))
    .find(({ reason }) => reason === OBSTACLES.docker);
  return found ? `CI runs \`${brief(found.what)}\`` : null;
}

function jobNotes(chosen: readonly JobPlan[]): string[] {
  const packages = [...new Set(chosen.flatMap((plan) => plan.packages))].join(" ");
  const contained = chosen.find(({ job }) => job.inContainer)?.job.source;
  const listed = (texts: readonly string[]): string =>
    [...new Set(texts)]
      .slice(0, 10)
      .map((text) => `\`${brief(text)}\``)
      .join(", ");
  const strangers = listed(
    chosen.flatMap(({ commands }) => commands.filter(({ mayCheck }) => mayCheck).map(({ text }) => text)),
  );
  const secrets = listed(
    chosen.flatMap(({ job }) =>
      job.steps
        .filter(({ run }) => run)
        .flatMap(secretsOf)
        .map(([name]) => name),
    ),
  );
  const asRoot = chosen
    .flatMap(({ leftOut }) => leftOut.map(({ what }) => what))
    .filter((what) => PREPARES_MACHINE.test(what));
  return [
    ...(strangers
      ? [
          `Slicewise does not know these commands, and took them because CI runs them: ${strangers}. Remove any that does more than check.`,
        ]
      : []),
    ...(secrets ? [`CI sets ${secrets} from secrets, which commands do not get.`] : []),
    ...(asRoot.length > 0
      ? [
          `CI prepares its machine as root. If the checks need that, add this toolchain step to both jobs of ${WORKFLOW_PATH}:\n- run: ${[...new Set(asRoot)].join(" && ")}`,
        ]
      : []),
    ...(packages
      ? [
          `CI installs system packages, which commands cannot. If GitHub's runners lack them, add this toolchain step to both jobs of ${WORKFLOW_PATH}:\n- run: sudo apt-get update && sudo apt-get install -y ${packages}`,
        ]
      : []),
    ...(contained
      ? [
          oneLine(
            `The job ${contained.job} of ${contained.workflow} runs in a container, and Slicewise's commands do not. Add toolchain steps for what its image provides.`,
          ),
        ]
      : []),
  ];
}

function brief(text: string, length = 70): string {
  const line = oneLine(text.replace(HASHED_FILES, "…").replaceAll(SECRET, "…").replaceAll(UNKNOWN, "…"));
  return line.length > length ? `${line.slice(0, length - 1)}…` : line;
}

function metered(root: Folder): Folder {
  const texts = new Map<string, string>();
  let spent = 0;
  const read = (path: string): string => {
    const text = texts.get(path) ?? root.read(path);
    texts.set(path, text);
    spent += text.length + 100;
    if (spent > MAX_CHARACTERS_READ) throw new Unreadable("CI and its scripts are too much to read");
    return text;
  };
  return { ...root, read };
}
