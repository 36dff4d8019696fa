import { z } from "zod";
import type { SubIssue } from "../../core/model/facts.ts";
import { type Context, formatTime, isApp, REPO, restLabel, restUser } from "../client/context.ts";
import { nullOn } from "../client/failures.ts";

const subIssuesSchema = z.array(
  z.object({
    id: z.int(),
    number: z.int(),
    title: z.string(),
    body: z.string().nullish(),
    user: restUser,
    state: z.string(),
    labels: z.array(restLabel),
    repository_url: z.string(),
    pull_request: z.object({}).nullish(),
  }),
);

export async function listSubIssues({ api, at }: Context, number: number): Promise<SubIssue[]> {
  // Enterprise Server may not have the route at all.
  const issues = await nullOn(
    [404, 410],
    api.list(subIssuesSchema, `${REPO}/issues/{number}/sub_issues`, { ...at, number }),
  );
  return (issues ?? []).filter((issue) => isIn(at, issue)).map(toSubIssue);
}

export interface Blocker {
  readonly number: number | null;
  readonly isOpen: boolean;
}

export async function listBlockers({ api, at }: Context, number: number): Promise<Blocker[] | null> {
  const route = `${REPO}/issues/{number}/dependencies/blocked_by`;
  const issues = await nullOn([404, 410], api.list(subIssuesSchema, route, { ...at, number }));
  return (
    issues?.map((issue) => ({
      number: isIn(at, issue) ? issue.number : null,
      isOpen: issue.state === "open",
    })) ?? null
  );
}

/** A linked issue may be in another repository, where its number means something else. */
function isIn({ owner, repo }: Context["at"], issue: { repository_url: string }): boolean {
  return issue.repository_url.toLowerCase().endsWith(`/repos/${owner}/${repo}`.toLowerCase());
}

/** GitHub may have ignored or refused a sub-issue's parent, so the App's own are looked for among all issues. */
export async function listOwnIssues({ api, at, identity }: Context, since: number): Promise<SubIssue[]> {
  const self = await identity();
  const params = { ...at, state: "all", since: formatTime(since), direction: "asc" };
  return (await api.list(subIssuesSchema, `${REPO}/issues`, params))
    .filter(({ user, pull_request: pull }) => isApp(user, self) && !pull)
    .map(toSubIssue);
}

function toSubIssue(issue: z.infer<typeof subIssuesSchema>[number]): SubIssue {
  return {
    number: issue.number,
    databaseId: issue.id,
    title: issue.title,
    body: issue.body ?? "",
    author: { login: issue.user?.login ?? "ghost", isBot: issue.user?.type === "Bot" },
    isOpen: issue.state === "open",
    labels: issue.labels,
  };
}
