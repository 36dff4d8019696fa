import { invalid, limitLength } from "../refusal.ts";
import { labelJson } from "../render/issues.ts";
import type { Account, Label, Repository, Topic } from "../state/model.ts";
import { remember } from "../state/world.ts";
import { announce, announceTopic } from "./announce.ts";
import { record } from "./topics.ts";

export function labelNamed(labels: readonly Label[], name: string): Label | undefined {
  return labels.find((label) => label.name.toLowerCase() === name.toLowerCase());
}

export function checkLabelName(name: string): void {
  if (name.trim() === "") throw invalid("Label", "name", "missing_field");
  limitLength("Label", "name", name, 50);
}

export function createLabel(
  repo: Repository,
  actor: Account,
  { name, color = "ededed", description }: { name: string; color?: string; description?: string },
): Label {
  checkLabelName(name);
  limitLength("Label", "description", description ?? "", 100);
  if (!/^[0-9a-f]{6}$/i.test(color)) throw invalid("Label", "color", "invalid");
  if (labelNamed(repo.labels, name)) throw invalid("Label", "name", "already_exists");
  const details = { repo, name, color, description: description ?? null };
  const label = remember(repo.world, { ...repo.world.identify("Label"), ...details });
  repo.labels.push(label);
  announce(repo, actor, "label", { action: "created", label: labelJson(label) });
  return label;
}

/** A label that does not exist yet is created. */
export function addLabels(topic: Topic, actor: Account, names: readonly string[]): void {
  names.forEach(checkLabelName);
  for (const name of names) {
    if (labelNamed(topic.labels, name)) continue;
    const label = labelNamed(topic.repo.labels, name) ?? createLabel(topic.repo, actor, { name });
    topic.labels.push(label);
    record(topic, actor, { event: "labeled", label });
    announceTopic(topic, actor, "labeled", { label: labelJson(label) });
  }
}

export function removeLabel(topic: Topic, actor: Account, label: Label): void {
  topic.labels = topic.labels.filter((other) => other !== label);
  record(topic, actor, { event: "unlabeled", label });
  announceTopic(topic, actor, "unlabeled", { label: labelJson(label) });
}

export function setLabels(topic: Topic, actor: Account, names: readonly string[]): void {
  addLabels(topic, actor, names);
  const wanted = new Set(names.map((name) => labelNamed(topic.labels, name)));
  for (const label of topic.labels) if (!wanted.has(label)) removeLabel(topic, actor, label);
}
