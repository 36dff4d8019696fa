/** What the gate would have made of a repository's merged pull requests. `slicewise report --json` prints this. */
import type { Config } from "../config/schema.ts";
import { isListed } from "../dialects/listed.ts";
import type { Ending } from "../findings/endings.ts";
import { gating, type Thresholds, thresholdsOf } from "../gate/threshold.ts";
import { markersIn } from "../ledger/marks.ts";
import { groupBy } from "../model/group-by.ts";
import { SEVERITIES, type Severity } from "../model/severity.ts";
import { commentsOn } from "../model/snapshot.ts";
import { withEditsAsReplies } from "./marked-fixed.ts";
import type { Merge } from "./merge.ts";
import { type Replay, replay, type ReplayedFinding } from "./replay.ts";
import { type Reviewer, reviewersIn } from "./reviewers.ts";
import { type Access, writersOf } from "./writers.ts";

export interface Report {
  readonly thresholds: readonly Held[];
  readonly reviewers: readonly Reviewer[];
  /** The people without write access who wrote findings, which hold nothing. */
  readonly nonWriters: readonly { readonly login: string; readonly findings: number }[];
  readonly areWritersGuessed: boolean;
  /** Whether Slicewise has posted here. What its own reviewers found is in its ledger, and not in the report. */
  readonly hasOwnPosts: boolean;
  /** The newest merge comes first. */
  readonly pulls: readonly PullReport[];
}

export interface Held {
  /** What `gate.others` would be. The thresholds of `gate.bots` and `gate.paths` apply under each. */
  readonly threshold: Severity;
  readonly isConfigured: boolean;
  readonly held: readonly number[];
}

export interface PullReport {
  readonly number: number;
  readonly title: string;
  readonly url: string;
  readonly author: string;
  readonly mergedAt: string;
  readonly findings: readonly FindingReport[];
  readonly waiting: Replay["waiting"];
  readonly lateFindings: number;
  readonly hasWaiver: boolean;
  readonly mayHaveOwnClearance: boolean;
  /** What GitHub did not give, such as "2 reviews". */
  readonly unread: readonly string[];
}

export interface FindingReport
  extends Pick<
    ReplayedFinding,
    "severity" | "author" | "title" | "path" | "url" | "linesChanged" | "isThreadResolved"
  > {
  readonly ending: Ending;
  /** The thresholds under which it would have held the merge. */
  readonly holdsAt: readonly Severity[];
}

export function reportOn(merges: readonly Merge[], config: Config, access: Access): Report {
  const writers = writersOf(merges, access);
  const self = ownLogin(merges, config);
  const replays = merges
    .toSorted((a, b) => b.mergedAt - a.mergedAt || b.pull.number - a.pull.number)
    .map((merge) => withEditsAsReplies(merge, config.comments))
    .map((merge) => replay(merge, { config, writers: writers.logins, self }));
  const pulls = replays.map((each) => pullReport(each, config));
  const strangers = groupBy(
    replays.flatMap((each) => each.strangersFindings),
    (login) => [login],
  );
  return {
    thresholds: SEVERITIES.map((threshold) => ({
      threshold,
      isConfigured: threshold === config.gate.others,
      held: pulls
        .filter(
          ({ findings, waiting }) => waiting || findings.some(({ holdsAt }) => holdsAt.includes(threshold)),
        )
        .map(({ number }) => number),
    })),
    reviewers: reviewersIn(replays, config),
    nonWriters: [...strangers]
      .map(([login, { length }]) => ({ login, findings: length }))
      .sort((a, b) => b.findings - a.findings),
    areWritersGuessed: writers.isGuessed,
    hasOwnPosts: self !== "",
    pulls,
  };
}

/** Each team names its own App, so it is known by its marks. A listed bot that has copied one is still itself. */
function ownLogin(merges: readonly Merge[], config: Config): string {
  const post = merges
    .flatMap(({ pull }) => commentsOn(pull))
    .find(({ author, body }) => author.isBot && !isListed(config, author.login) && markersIn(body) !== null);
  return post?.author.login ?? "";
}

function pullReport(
  { merge, findings, waiting, lateFindings, hasWaiver, mayHaveOwnClearance }: Replay,
  config: Config,
): PullReport {
  const { number, title, url, author, overflow, withheld } = merge.pull;
  return {
    number,
    title,
    url,
    author: author.login,
    mergedAt: new Date(merge.mergedAt).toISOString(),
    findings: findings.map((finding) => findingReport(finding, config)),
    waiting,
    lateFindings: lateFindings.length,
    hasWaiver,
    mayHaveOwnClearance,
    unread: [
      ...(overflow ? [overflow] : []),
      ...withheld.map(({ count, noun }) => `${count} of the ${noun}`),
    ],
  };
}

function findingReport(finding: ReplayedFinding, config: Config): FindingReport {
  const { severity, source, author, title, path, url, ending, linesChanged, isThreadResolved } = finding;
  const isCounted = source !== "bot" || isListed(config, author);
  const under = (usual: Severity): Thresholds => ({ ...thresholdsOf(config, "others"), usual });
  return {
    severity,
    author: source === "slicewise" ? "slicewise[bot]" : author,
    title,
    path,
    url,
    ending,
    linesChanged,
    isThreadResolved,
    holdsAt: SEVERITIES.filter((usual) => isCounted && gating([finding], under(usual)).length > 0),
  };
}
