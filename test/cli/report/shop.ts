/** A repository on the stand-in that Slicewise has never seen, and a way to report on it. */

import type { Octokit } from "@octokit/rest";
import { expect, onTestFinished } from "vitest";
import type { Surroundings } from "../../../src/cli/report/gather.ts";
import { type ReportOptions, runReport } from "../../../src/cli/report/run.ts";
import type { Exchange, StandInOptions } from "../../../src/sandbox/stand-in.ts";
import { at, NUMBERED, REPO, startHub } from "../../sandbox/hub.ts";
import { temporaryFolder } from "../../store/fixtures.ts";
import { RABBIT } from "../../support/bot-comments.ts";
import { createContract } from "../../support/openapi.ts";

export async function startShop(
  repository: Parameters<typeof startHub>[0] = {},
  options: Partial<StandInOptions> = {},
) {
  const contract = createContract();
  const exchanges: Exchange[] = [];
  const hub = await startHub(repository, {
    onEvent: undefined,
    onExchange(exchange) {
      exchanges.push(exchange);
      contract.onExchange(exchange);
    },
    ...options,
  });
  onTestFinished(() => expect([...new Set(contract.violations)]).toEqual([]));
  const account = (login: string) => hub.client(hub.standIn.createAccount(login).token);
  const later = () => void (hub.clock.ms += 60_000);
  const folder = temporaryFolder();
  const progress: string[] = [];
  let opened = 0;

  /** A pull request by `developer` that adds a file of 30 lines. Each action takes a minute. */
  async function open() {
    later();
    const branch = `topic-${++opened}`;
    const path = `src/${branch}.txt`;
    const pull = await hub.openPull(branch, { [path]: NUMBERED });
    const issue = { ...at, issue_number: pull.number };
    let text = NUMBERED;
    const step =
      <Args extends unknown[], Result>(action: (...args: Args) => Promise<Result>) =>
      (...args: Args) => (later(), action(...args));
    return {
      number: pull.number,
      path,
      comment: step((by: Octokit, body: string) => by.issues.createComment({ ...issue, body })),
      review: step(
        (by: Octokit, event: "APPROVE" | "REQUEST_CHANGES" | "COMMENT", body = "I have read it.") =>
          by.pulls.createReview({ ...pull.at, event, body }),
      ),
      /** Opens a thread for each text, from this line on. */
      threads: step((by: Octokit, bodies: string[], first = 1) => {
        const comments = bodies.map((body, index) => ({ path, line: ((first + index - 1) % 30) + 1, body }));
        return by.pulls.createReview({ ...pull.at, event: "COMMENT", body: "See below.", comments });
      }),
      dismiss: step((review_id: number) =>
        hub.maintainer.pulls.dismissReview({ ...pull.at, review_id, message: "Stale" }),
      ),
      resolve: step(async (by: Octokit, index = 0) => {
        const found: any = await by.graphql(
          `{ repository(owner: "acme", name: "shop") { pullRequest(number: ${pull.number}) { reviewThreads(first: 100) { nodes { id } } } } }`,
        );
        const { id } = found.repository.pullRequest.reviewThreads.nodes[index];
        await by.graphql(`mutation { resolveReviewThread(input: { threadId: "${id}" }) { thread { id } } }`);
      }),
      mend: step((line: number = 1) =>
        hub.commit(branch, { [path]: (text = text.replace(`line ${line}\n`, "mended\n")) }),
      ),
      merge: step(() => hub.maintainer.pulls.merge(pull.at)),
    };
  }

  const withToken = (token = hub.maintainer.token) => ({
    GH_TOKEN: token,
    GITHUB_API_URL: hub.standIn.apiUrl,
  });

  return {
    ...hub,
    account,
    rabbit: account(RABBIT),
    exchanges,
    progress,
    folder,
    open,
    withToken,
    asApp: {
      APP_ID: String(hub.standIn.app.id),
      PRIVATE_KEY: hub.standIn.app.privateKey,
      GITHUB_API_URL: hub.standIn.apiUrl,
    },
    async merged(count: number, talk?: (pull: Awaited<ReturnType<typeof open>>) => Promise<unknown>) {
      for (let done = 0; done < count; done++) {
        const pull = await open();
        await talk?.(pull);
        await pull.merge();
      }
    },
    /** Afterwards `exchanges` holds the report's requests alone. */
    report(
      given: Partial<ReportOptions> = {},
      environment: Record<string, string | undefined> = withToken(),
      surroundings: Partial<Surroundings> = {},
    ) {
      exchanges.length = 0;
      progress.length = 0;
      return runReport(
        environment,
        folder,
        { repository: REPO, last: 100, ...given },
        {
          signal: new AbortController().signal,
          now: () => hub.clock.ms,
          pause: async (milliseconds) => void (hub.clock.ms += milliseconds),
          onProgress: (line) => progress.push(line),
          ...surroundings,
        },
      );
    },
  };
}
