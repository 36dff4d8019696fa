import { z } from "zod";
import type { Push } from "../../core/model/facts.ts";
import { type Context, REPO, restUser, timestamp } from "../client/context.ts";

const activitySchema = z.array(
  z.object({ after: z.string(), timestamp, activity_type: z.string(), actor: restUser }),
);

/** GitHub's own record of who moved a branch. Unlike a commit's author and date, it cannot be made up. */
export async function listPushes({ api, at }: Context, branch: string): Promise<Push[]> {
  const params = { ...at, ref: `refs/heads/${branch}`, direction: "asc" };
  const activities = await api.list(activitySchema, `${REPO}/activity`, params);
  return activities.map(({ actor, timestamp: time, after, activity_type: type }) => ({
    by: actor?.login ?? "ghost",
    at: time,
    head: type === "branch_deletion" ? null : after,
    isMerge: type === "pr_merge" || type === "merge_queue_merge",
  }));
}
