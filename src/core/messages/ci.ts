import { occasion } from "../ledger/names.ts";
import { inline, plain } from "../markdown/write/defuse.ts";
import type { Check, CutShort, Pull } from "../model/snapshot.ts";
import type { Asking, Progress } from "../turn/progress.ts";
import { blocks, bullets, bulletsOf, count, folded, inWords, link, verbatim } from "./format.ts";

const LOG_CHARACTERS = 12_000;
const MAX_CHECKS_QUOTED = 10;

interface Failure {
  readonly title: string;
  readonly detail: string;
  readonly url: string | null;
}

export function failingCi({ name, url }: Check, log: string): Failure {
  const tail = log.length > LOG_CHARACTERS ? `… (the start is cut)\n${log.slice(-LOG_CHARACTERS)}` : log;
  const detail = blocks(
    "The fixer tries to mend it. You can also push a fix, or waive this.",
    folded("The end of its log", verbatim(tail, LOG_CHARACTERS + 1000)),
  );
  return { title: `The check "${name}" fails`, detail, url };
}

export function failingOnBase({ name, url }: Check): Failure {
  const detail =
    "No agent is sent after a failure that was there before. Mend it on the base and re-run it, or waive this.";
  return { title: `The check "${name}" fails, and on the base too`, detail, url };
}

export function failingElsewhere({ name, url }: Check): Failure {
  return { title: `The check "${name}" fails`, detail: "Re-run it, push a fix, or waive this.", url };
}

const WHY_UNMENDABLE = {
  paperwork: "It seems to want a label or a signed agreement, which no commit can give. Do what it asks",
  "no-log":
    "It left no log, so it may never have started, as when the Actions budget is spent or a deployment is rejected. Its page says why. Mend that and re-run it",
} as const;

export type WhyUnmendable = keyof typeof WHY_UNMENDABLE;

export function unmendable({ name, url }: Check, why: WhyUnmendable): Failure {
  return { title: `The check "${name}" fails`, detail: `${WHY_UNMENDABLE[why]}, or waive this.`, url };
}

const CUT_SHORT: Readonly<Record<Exclude<CutShort, "withheld">, readonly [what: string, advice: string]>> = {
  cancelled: ["was cancelled", "A job that exceeds its `timeout-minutes` is cancelled too. Re-run it"],
  "timed-out": ["timed out", "Re-run it"],
  stale: ["went stale", "GitHub gave up waiting for it. Re-run it"],
  unstarted: [
    "could not start",
    "Its page says why it could not start. Mend the workflow or the repository's Actions settings",
  ],
  errored: ["met an error", "Re-run it"],
  "no-failed-job": ["failed with no failed job", "Its workflow file may be invalid. Mend that or re-run it"],
  unknown: ["ended in a way that Slicewise does not know", "Re-run it"],
};

export function cutShort(check: Check): Failure {
  if (check.cutShort === "withheld") {
    const detail =
      "A failure may be among them. Comment here to have Slicewise look again. Or read them yourself, and waive this.";
    return { title: `GitHub does not show Slicewise ${check.name} on this commit`, detail, url: null };
  }
  const [what, advice] = CUT_SHORT[check.cutShort ?? "unknown"];
  const detail = blocks(
    `It gave no verdict on the code, so no agent is sent after it. ${advice}, or waive this.`,
    ownWords(check),
  );
  return { title: `${subject(check)} ${what}`, detail, url: check.url };
}

const IF_ONLY_SLOW =
  "If your CI needs longer, raise `limits.checkMinutes` in `.github/slicewise.yml` on the default branch.";

export function unfinished(check: Check, minutes: number): Failure {
  const time = minutes % 60 === 0 ? count(minutes / 60, "hour") : count(minutes, "minute");
  const detail = `This clears by itself when it ends. If it is stuck, start it again, or waive this. ${IF_ONLY_SLOW}`;
  return { title: `${subject(check)} has not finished in ${time}`, detail, url: check.url };
}

export function wantsAction(check: Check): Failure {
  const detail = blocks(
    `${actionFor(check)}, or waive this. The task carries on when it passes.`,
    ownWords(check),
  );
  return { title: `${subject(check)} is waiting for a person`, detail, url: check.url };
}

export function checksWantAction({ number, head }: Pull, checks: readonly Check[]): Progress {
  const shown = checks.slice(0, MAX_CHECKS_QUOTED);
  const advice = blocks(
    ...shown.flatMap((check) => [
      `${link(inline(check.name, 100), check.url)} is required, and no commit can make it pass. ${actionFor(check)}.`,
      ownWords(check),
    ]),
    "The task carries on when it passes.",
  );
  const names = shown.map(({ name }) => name).sort();
  return {
    headline: `A required check on #${number} is waiting for a person`,
    ask: { occasion: occasion.checksWantAction(number, head, names), advice },
  };
}

export function runNumbered(id: number): string {
  return `run ${id}`;
}

function subject({ id, run, name }: Check): string {
  return `The ${run && id === null ? "workflow" : "check"} "${name}"`;
}

function actionFor({ run }: Check): string {
  return run ? "Approve its run" : "Do what it asks";
}

function ownWords({ title, summary }: Check): string {
  const words = blocks(title.trim(), summary.trim());
  return words && verbatim(words, 2000);
}

const WHY_TITLE_STAYS = {
  theirs: "A person chose the title, so Slicewise leaves it alone.",
  unclear: "Slicewise cannot tell from its output what title would pass.",
  spent: "Slicewise has tried other titles, and tries no more.",
  notRerun:
    "It has not run again since the title changed. Re-run it, and add `edited` to its workflow's `types`.",
} as const;

export type WhyTitleStays = keyof typeof WHY_TITLE_STAYS;

export function failingTitle({ name, url }: Check, why: WhyTitleStays, output: string): Failure {
  const detail = blocks(
    `${WHY_TITLE_STAYS[why]} No change to the code can mend this: edit the pull request's title, or waive this.`,
    folded("What it says", verbatim(output.slice(-2000), 2500)),
  );
  return { title: `The check "${name}" refuses the title`, detail, url };
}

export function failingCommits({ name, url }: Check): Failure {
  const detail =
    "No change to the code can mend this. Reword the commits and force-push, or waive this. For later commits, set `commits.style` or `commits.signOff` in the config.";
  return { title: `The check "${name}" refuses a commit's message`, detail, url };
}

export function flaky({ name, url }: Check): string {
  return `${link(inline(name, 100), url)} failed, and then passed when it was rerun on the same commit, so it is flaky. That cost no attempt.`;
}

export function waitingForChecks(names: readonly string[]): Progress {
  const quoted = names.map((name) => `"${plain(name, 50)}"`);
  return { headline: `Waiting for ${inWords(quoted, 3)}` };
}

export function checksOverdue({ number, head }: Pull, checks: readonly Check[]): Progress {
  const advice = blocks(
    "These are required, and are taking too long:",
    bullets(checks.map(({ name, url }) => link(inline(name, 100), url))),
    `The task carries on when they pass. If they are stuck, start them again. ${IF_ONLY_SLOW}`,
  );
  return {
    headline: `A required check on #${number} has not finished`,
    ask: { occasion: occasion.atHead("checks", number, head), advice },
  };
}

export function checksAbsent({ number, head }: Pull, names: readonly string[]): Asking {
  const advice = blocks(
    "A branch rule requires these, and they have not reported in ten minutes:",
    bulletsOf(names),
    "Check that their workflows run for pull requests from `slicewise/**` branches, and that no path filter skips them. The task carries on when they pass.",
  );
  return {
    headline: `A required check on #${number} never started`,
    ask: { occasion: occasion.atHead("absent", number, head), advice },
  };
}
