/** Repositories and accounts. */

import { labelNamed } from "../operations/labels.ts";
import { found, notAccessible, unimplemented } from "../refusal.ts";
import { authorize, reading, roleOf } from "../state/access.ts";
import { branchRef, pullsOf, qualifyRef, refsUnder } from "../state/lookup.ts";
import type { Account, Repository, Topic } from "../state/model.ts";
import { hasMergeQueue } from "../state/rulesets.ts";
import { objectView, refView, resolveExpression, seesProtection } from "./git.ts";
import { pullState, queueView } from "./pulls.ts";
import { templateViews } from "./templates.ts";
import {
  connection,
  identityView,
  ordered,
  type Ordering,
  type Paging,
  records,
  requireRead,
  type Scene,
  type View,
} from "./view.ts";

interface TopicFilter extends Paging, Ordering {
  readonly states?: string[] | null;
  readonly labels?: string[] | null;
}

export function accountView(account: Account): View {
  // Unlike REST, GraphQL gives a bot's login without its suffix.
  const login = account.login.replace(/\[bot\]$/, "");
  return {
    ...identityView(account),
    __typename: account.type,
    login,
    name: null,
    url: `${account.origin}/${login}`,
  };
}

function topicList(scene: Scene, topics: readonly Topic[], args: TopicFilter): View {
  const { states, labels } = args;
  const wanted = topics.filter((topic) => {
    const state = topic.kind === "Pull" ? pullState(topic) : topic.closed ? "CLOSED" : "OPEN";
    // Unlike in REST, any one of the labels is enough.
    return (
      (states?.includes(state) ?? true) && (labels?.some((name) => labelNamed(topic.labels, name)) ?? true)
    );
  });
  return records(scene, ordered(wanted, args), args);
}

/** As in REST, a person needs write access to see the list. */
function collaboratorList(scene: Scene, repo: Repository, args: Paging & { login?: string }): View {
  const { login } = args;
  authorize(scene.caller, repo, { ...reading("metadata"), role: "write" });
  const accounts = [...repo.collaborators.keys()]
    .filter((name) => name === (login?.toLowerCase() ?? name))
    .flatMap((name) => scene.world.accounts.get(name) ?? [])
    .filter(({ type }) => type === "User");
  const edgeOf = (account: Account): View => ({ permission: roleOf(repo, account).toUpperCase() });
  return connection(accounts, args, (account) => scene.show(account), edgeOf);
}

export function repositoryView(scene: Scene, repo: Repository): View {
  const numbered =
    (what: string, kinds: readonly Topic["kind"][]) =>
    ({ number }: { number: number }) => {
      const topic = repo.topics[number - 1];
      const match = topic && !topic.isDeleted && kinds.includes(topic.kind) ? topic : undefined;
      return scene.show(found(match, `Could not resolve to ${what} with the number of ${number}.`));
    };
  return {
    ...identityView(repo),
    __typename: "Repository",
    name: repo.name,
    nameWithOwner: repo.fullName,
    owner: () => scene.show(repo.owner),
    url: repo.htmlUrl,
    isArchived: repo.isArchived === true,
    isPrivate: repo.isPrivate,
    description: null,
    hasIssuesEnabled: true,
    hasWikiEnabled: false,
    parent: () => scene.show(repo.parent),
    viewerPermission: () =>
      scene.caller.kind === "user" ? roleOf(repo, scene.caller.account).toUpperCase() : null,
    collaborators: (args: Paging) => collaboratorList(scene, repo, args),
    isFork: repo.parent !== undefined,
    squashMergeAllowed: repo.mergeMethods.includes("squash"),
    mergeCommitAllowed: repo.mergeMethods.includes("merge"),
    rebaseMergeAllowed: repo.mergeMethods.includes("rebase"),
    deleteBranchOnMerge: repo.deleteBranchOnMerge,
    mergeQueue: ({ branch = repo.defaultBranch }: { branch?: string }) => {
      const isHidden =
        repo.protections.get(branch)?.mergeQueue && repo.mergeQueue.length === 0 && !seesProtection(scene);
      return hasMergeQueue(repo, branch) && !isHidden ? queueView(scene, repo.mergeQueue) : null;
    },
    defaultBranchRef: () => scene.show({ kind: "Ref", repo, name: branchRef(repo.defaultBranch) }),
    ref: ({ qualifiedName }: { qualifiedName: string }) =>
      scene.show({ kind: "Ref", repo, name: qualifyRef(repo, qualifiedName) ?? "" }),
    refs: (args: Paging & { refPrefix: string; query?: string }) => {
      const { refPrefix, query } = args;
      requireRead(scene, repo, "contents");
      const names = refsUnder(repo, refPrefix).map(([ref]) => ref.slice(refPrefix.length));
      const wanted = names.filter((name) => name.toLowerCase().includes(query?.toLowerCase() ?? ""));
      // In this list a name is relative to the prefix asked for.
      return connection(wanted, args, (name) => ({
        ...refView(scene, repo, refPrefix + name),
        name,
        prefix: refPrefix,
      }));
    },
    object: ({ expression, oid }: { expression?: string; oid?: string }) => {
      requireRead(scene, repo, "contents");
      return objectView(scene, repo, oid ?? resolveExpression(repo, expression ?? "") ?? "");
    },
    pullRequestTemplates: () => templateViews(repo),
    issue: numbered("an Issue", ["Issue"]),
    pullRequest: numbered("a PullRequest", ["Pull"]),
    issueOrPullRequest: numbered("an issue or pull request", ["Issue", "Pull"]),
    issues: (args: TopicFilter & { filterBy?: object | null }) => {
      const [filter] = Object.entries(args.filterBy ?? {}).find(([, value]) => value) ?? [];
      if (filter) throw unimplemented(`filterBy ${filter} of Repository.issues`);
      return topicList(
        scene,
        repo.topics.filter((topic) => topic.kind === "Issue" && !topic.isDeleted),
        args,
      );
    },
    pullRequests: (args: TopicFilter & { headRefName?: string; baseRefName?: string }) => {
      if (repo.pullsFrom === "nobody" && scene.world.answers.disabledPullsAreRefused) throw notAccessible();
      const { headRefName: head, baseRefName: base } = args;
      const pulls = pullsOf(repo).filter(
        ({ headRef, baseRef }) => (head ?? headRef) === headRef && (base ?? baseRef) === baseRef,
      );
      return topicList(scene, pulls, args);
    },
    label: ({ name }: { name: string }) => scene.show(labelNamed(repo.labels, name)),
    labels: (args: Paging & Ordering & { query?: string }) => {
      const query = args.query?.toLowerCase() ?? "";
      const labels = repo.labels.filter(({ name }) => name.toLowerCase().includes(query));
      if (args.orderBy?.field === "NAME") labels.sort((a, b) => a.name.localeCompare(b.name));
      return records(scene, args.orderBy?.direction === "DESC" ? labels.reverse() : labels, args);
    },
  };
}
