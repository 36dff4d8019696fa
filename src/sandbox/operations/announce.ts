/** Turns a change into its webhook event. */

import { organizationJson, userJson } from "../render/accounts.ts";
import { issueJson } from "../render/issues.ts";
import { pullJson } from "../render/pulls.ts";
import { repositoryJson } from "../render/repositories.ts";
import type { Account, App, Json, Repository, Topic } from "../state/model.ts";

/** Publishes an event, and starts the workflows that want it. `onlyFor` limits the webhook to that one App. */
export function announce(
  repo: Repository,
  sender: Account,
  name: string,
  details: Json,
  onlyFor?: App,
): void {
  const { world, owner } = repo;
  const payload = {
    ...details,
    repository: repositoryJson(repo),
    sender: userJson(sender),
    ...(owner.type === "Organization" && { organization: organizationJson(owner) }),
    ...(repo.installed && {
      installation: { id: world.installationId, node_id: `II_${world.installationId}` },
    }),
  };
  const wanted = onlyFor ? onlyFor === world.app : world.app.events.includes(name);
  world.publish(name, payload, { app: repo.installed && wanted });
  world.trigger({ repo, sender, name, payload });
}

export function announceTopic(topic: Topic, sender: Account, action: string, details: Json = {}): void {
  topic.updatedAt = topic.repo.world.timestamp();
  if (topic.kind === "Pull") topic.issueUpdatedAt = undefined;
  if (topic.kind === "Issue") {
    announce(topic.repo, sender, "issues", { action, issue: issueJson(topic), ...details });
  } else {
    const subject = { number: topic.number, pull_request: pullJson(topic) };
    announce(topic.repo, sender, "pull_request", { action, ...subject, ...details });
  }
}
