/** A repository's own CI: the runs that a push, a pull request or a merge group sets off. */

import { z } from "zod";
import { diffCommits } from "../git/diff.ts";
import { NO_COMMIT } from "../git/objects.ts";
import { mergeCommit } from "../operations/commits.ts";
import { branchRef, tipOf, topicNumbered } from "../state/lookup.ts";
import { baseTip, changesOf } from "../state/merge-rules.ts";
import type { Json, Repository, RepositoryEvent, Run } from "../state/model.ts";
import { addRun, type Definition, workflowsAt } from "./dispatch.ts";
import { passes, type Subject } from "./filters.ts";

const SKIP_CI = /\[(?:skip ci|ci skip|no ci|skip actions|actions skip)\]/i;

const pushEvent = z.object({ ref: z.string(), before: z.string(), after: z.string() });
const pullEvent = z.object({ action: z.string(), number: z.int() });
const groupEvent = z.object({
  action: z.string(),
  merge_group: z.object({ head_sha: z.string(), head_ref: z.string(), base_ref: z.string() }),
});

interface Cause extends Pick<Run, "ref" | "sha" | "title"> {
  readonly name: "push" | "pull_request" | "merge_group";
  readonly subject: Subject;
  /** The commits whose workflows may apply. */
  readonly sources: readonly string[];
  /** Makes the test merge that a pull request's jobs check out, or gives null if it conflicts. */
  readonly testMerge?: () => Run["checkout"] | null;
  readonly isFromFork?: boolean;
}

export function runsFor(event: RepositoryEvent): Run[] {
  const { repo, sender } = event;
  // An event caused by a job's token starts no workflow, and a fork's own workflows are off.
  const cause = sender === repo.world.actionsApp.bot || repo.parent ? undefined : causeOf(event);
  if (!cause) return [];
  const { name, subject, ref, sha, title, isFromFork = false } = cause;
  if (name !== "merge_group" && SKIP_CI.test(repo.objects.commit(sha).message)) return [];
  const wantedAt = (commit: string): ReturnType<typeof workflowsAt> =>
    workflowsAt(repo, commit).filter(
      ({ workflow, definition }) => !workflow.isDisabled && definition && wants(definition, name, subject),
    );

  // A test merge starts git, so it is made only if a workflow on either side wants it.
  if (cause.sources.every((commit) => wantedAt(commit).length === 0)) return [];
  const checkout = cause.testMerge ? cause.testMerge() : { ref, sha };
  if (!checkout) return [];
  // The JSON round trip gives the payload as a webhook carries it: with no undefined, and safe from later
  // changes.
  const payload = JSON.parse(JSON.stringify(event.payload)) as Json;
  const details = { ref, sha, title, checkout, isFromFork, inputs: {}, actor: sender };
  return wantedAt(checkout.sha).map(({ workflow, text }) =>
    addRun({ ...details, workflow, workflowText: text, event: { name, payload } }),
  );
}

function wants({ on }: Definition, name: Cause["name"], subject: Subject): boolean {
  if (typeof on === "string" || Array.isArray(on)) return [on].flat().includes(name) && passes({}, subject);
  return on[name] !== undefined && passes(on[name] ?? {}, subject);
}

function causeOf({ repo, name, payload }: RepositoryEvent): Cause | undefined {
  if (name === "push") return ofPush(repo, pushEvent.parse(payload));
  if (name === "pull_request") return ofPull(repo, pullEvent.parse(payload));
  if (name !== "merge_group") return undefined;
  const { action, merge_group: group } = groupEvent.parse(payload);
  const { head_ref: ref, head_sha: sha } = group;
  const subject = { action, ref: group.base_ref, changedPaths: () => [] };
  return { name, subject, ref, sha, title: subjectLine(repo, sha), sources: [sha] };
}

function ofPush(repo: Repository, { ref, before, after }: z.infer<typeof pushEvent>): Cause | undefined {
  if (after === NO_COMMIT) return undefined;
  const sha = repo.objects.peel(after);
  const from = before === NO_COMMIT ? tipOf(repo, repo.defaultBranch) : repo.objects.peel(before);
  const changedPaths = (): string[] => diffCommits(repo.objects, from, sha).map(({ path }) => path);
  return {
    name: "push",
    subject: { ref, changedPaths },
    ref,
    sha,
    title: subjectLine(repo, sha),
    sources: [sha],
  };
}

function ofPull(repo: Repository, { action, number }: z.infer<typeof pullEvent>): Cause | undefined {
  const pull = topicNumbered(repo, number);
  if (pull.kind !== "Pull") return undefined;
  const [base, head] = [baseTip(pull), pull.headSha];
  const changedPaths = (): string[] => changesOf(pull).map(({ path }) => path);
  return {
    name: "pull_request",
    subject: { action, ref: branchRef(pull.baseRef), changedPaths },
    ref: branchRef(pull.headRef),
    sha: head,
    title: pull.title,
    sources: [base, head],
    isFromFork: pull.headRepo !== repo,
    testMerge() {
      const sha = mergeCommit(repo, pull.author, [base, head], `Merge ${head} into ${base}`);
      if (!sha) return null;
      const ref = `refs/pull/${number}/merge`;
      repo.refs.set(ref, sha);
      return { ref, sha };
    },
  };
}

function subjectLine(repo: Repository, sha: string): string {
  return repo.objects.commit(sha).message.split("\n", 1).join();
}
