/** Each reviewer's and each bot's record over many pull requests. */
import type { Config } from "../config/schema.ts";
import { isListed } from "../dialects/listed.ts";
import { isSameAuthor } from "../findings/authors.ts";
import { type Ending, isActedOn } from "../findings/endings.ts";
import type { Severity } from "../model/severity.ts";
import type { Replay } from "./replay.ts";

export interface Reviewer {
  readonly login: string;
  readonly isBot: boolean;
  /** False for a bot that the config does not list, whose findings hold nothing. */
  readonly isCounted: boolean;
  /** The pull requests that it reviewed, or left a finding or a thread on. */
  readonly reviewed: number;
  /** The pull requests whose last commit got a notice from it, and no review: of a skip, a quota or work under way. */
  readonly skipped: number;
  readonly findings: number;
  readonly severities: Readonly<Record<Severity, number>>;
  readonly endings: Readonly<Record<Ending, number>>;
  readonly actedOn: number;
  /** Its findings that have a thread on lines, and how many of those lines a later commit changed. */
  readonly onLines: number;
  readonly linesChanged: number;
  readonly unlabelledThreads: number;
  readonly lateFindings: number;
}

/** Those with the most findings come first. */
export function reviewersIn(replays: readonly Replay[], config: Config): Reviewer[] {
  const logins = new Set(
    replays.flatMap((each) => [
      ...whoReviewed(each),
      ...each.coverage.declined.map(({ bot }) => bot),
      ...each.lateFindings,
    ]),
  );
  return [...logins]
    .filter((login, _, all) => all.find((other) => isSameAuthor(login, other)) === login)
    .map((login) => recordOf(login, replays, config))
    .filter((each) => each.isCounted || each.findings + each.unlabelledThreads + each.lateFindings > 0)
    .sort((a, b) => b.findings - a.findings || b.reviewed - a.reviewed || (a.login < b.login ? -1 : 1));
}

function whoReviewed({ coverage, findings, unlabelledThreads }: Replay): string[] {
  const authors = findings.filter(({ source }) => source !== "slicewise").map(({ author }) => author);
  return [...coverage.current, ...coverage.outdated, ...authors, ...unlabelledThreads];
}

function recordOf(login: string, replays: readonly Replay[], config: Config): Reviewer {
  const isOwn = (other: string): boolean => isSameAuthor(login, other);
  const isBot = login.endsWith("[bot]");
  const findings = replays.flatMap((each) => each.findings.filter(({ author }) => isOwn(author)));
  const rated = (severity: Severity): number => findings.filter((each) => each.severity === severity).length;
  const ended = (ending: Ending): number => findings.filter((each) => each.ending === ending).length;
  return {
    login,
    isBot,
    isCounted: !isBot || isListed(config, login),
    reviewed: replays.filter((each) => whoReviewed(each).some(isOwn)).length,
    skipped: replays.filter(({ coverage }) => coverage.declined.some(({ bot }) => isOwn(bot))).length,
    findings: findings.length,
    severities: { BLOCKER: rated("BLOCKER"), IMPORTANT: rated("IMPORTANT"), MINOR: rated("MINOR") },
    endings: {
      fixed: ended("fixed"),
      resolved: ended("resolved"),
      dropped: ended("dropped"),
      open: ended("open"),
    },
    actedOn: findings.filter(({ ending }) => isActedOn(ending)).length,
    onLines: findings.filter(({ linesChanged }) => linesChanged !== null).length,
    linesChanged: findings.filter(({ linesChanged }) => linesChanged).length,
    unlabelledThreads: replays.flatMap((each) => each.unlabelledThreads.filter(isOwn)).length,
    lateFindings: replays.flatMap((each) => each.lateFindings.filter(isOwn)).length,
  };
}
