import { z } from "zod";
import type { SubIssue } from "../../core/model/facts.ts";
import { type Context, REPO, restLabel, restUser } from "../client/context.ts";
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
  }),
);

export async function listSubIssues({ api, at }: Context, number: number): Promise<SubIssue[]> {
  // Enterprise Server may not have the route at all.
  const issues = await nullOn(
    [404, 410],
    api.list(subIssuesSchema, `${REPO}/issues/{number}/sub_issues`, { ...at, number }),
  );
  // A child may be in another repository, where its number means something else.
  const here = `/repos/${at.owner}/${at.repo}`.toLowerCase();
  return (issues ?? [])
    .filter((issue) => issue.repository_url.toLowerCase().endsWith(here))
    .map((issue) => ({
      number: issue.number,
      databaseId: issue.id,
      title: issue.title,
      body: issue.body ?? "",
      author: { login: issue.user?.login ?? "ghost", isBot: issue.user?.type === "Bot" },
      isOpen: issue.state === "open",
      labels: issue.labels,
    }));
}
