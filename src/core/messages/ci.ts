import { occasion } from "../ledger/names.ts";
import { inline, plain } from "../markdown/write/defuse.ts";
import type { Check, Pull } from "../model/snapshot.ts";
import type { Progress } from "../turn/progress.ts";
import { blocks, bullets, bulletsOf, folded, inWords, link, verbatim } from "./format.ts";

const LOG_CHARACTERS = 12_000;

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
    "These are required, and have not finished in an hour:",
    bullets(checks.map(({ name, url }) => link(inline(name, 100), url))),
    "Start them again, and the task carries on when they pass.",
  );
  return {
    headline: `A required check on #${number} has not finished`,
    ask: { occasion: occasion.atHead("checks", number, head), advice },
  };
}

export function checksAbsent({ number, head }: Pull, names: readonly string[]): Progress {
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
