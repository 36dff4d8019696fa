import { ownGateIn } from "../../../../src/core/model/checks.ts";
import type { FactRequest } from "../../../../src/core/model/facts.ts";
import { actor, APP, BROKEN_CONFIG, CONFIG_PATH, isWriter, TASK, type World } from "./world.ts";

export function lookUp(world: World, { kind, query }: FactRequest): unknown {
  switch (kind) {
    case "writer":
      return isWriter(query.login);
    case "branch":
    case "newName":
    case "issue":
      return null;
    case "firstEdit":
      return world.firstEdits.get(query.comment) ?? null;
    case "diff":
    case "diffIfAny":
      return world.git.diff(query.base, query.head);
    case "tree":
      return world.git.tree(query.commit);
    case "text":
      return query.blob;
    case "run":
      return (
        world.runs.find(({ ticket, fate }) => ticket.id === query.ticket && fate !== "lost")?.shown ?? null
      );
    case "checks":
      return world.checksOn(query.commit);
    case "earlierChecks": {
      const { headBranch } = world.pull(query.pull);
      const judged = world.reflog.filter(({ branch, sha }) => branch === headBranch && world.checks.has(sha));
      const newest = (sha: string) => ownGateIn(world.checks.get(sha) ?? [])?.id ?? 0;
      return world.checks.get(judged.sort((a, b) => newest(b.sha) - newest(a.sha))[0]?.sha ?? "") ?? [];
    }
    case "configChanges": {
      const file = world.git.diff(query.base, query.head).files.find(({ path }) => path === CONFIG_PATH);
      return file
        ? [
            {
              path: CONFIG_PATH,
              content: Buffer.from(file.after?.sha === BROKEN_CONFIG ? BROKEN_CONFIG : "verify: [a]"),
            },
          ]
        : [];
    }
    case "ownIssues":
      return world.issues
        .filter(({ number }) => number !== TASK)
        .map((issue) => ({ ...issue, author: actor(APP) }));
    case "ownPulls":
      return world.pulls
        .filter(({ headBranch }) => headBranch === query.branch)
        .map(({ number, baseBranch, state }) => ({
          number,
          baseBranch,
          isOpen: state === "open",
          isMerged: state === "merged",
        }));
    case "sidebarIssues":
      return [];
    case "dismissals":
    case "ranges":
    case "screenshots":
      return new Map();
    case "image":
      return { problem: "unavailable" };
    case "log":
      return "1 test failed";
    case "rules":
      return world.rulesOf(query.branch);
    case "houseStyle":
      return { commits: [{ subject: "feat: begin", isByBot: false }], templates: [] };
    case "usage":
      return { runsInFlight: 0, runsToday: 0, usdToday: 0 };
    case "hasReacted":
      return world.reactions.has(query.comment);
    case "branchUse":
    case "tasksOn":
      throw new Error(`Only a fix to a person's pull request needs ${kind}, and no history has one.`);
    case "basePass":
    case "learnedHosts":
      return null;
    case "pushes":
    case "blockers":
      return null;
    case "subIssues":
    case "footprints":
    case "otherTasks":
    case "pastRuns":
    case "guardedPaths":
    case "guardedTests":
    case "lessons":
    case "verdicts":
      return [];
  }
}

/** Has every fact from the start, which spares deciding all over again for each one that is missing. */
export class EveryFact extends Map<string, unknown> {
  readonly #world: World;

  constructor(world: World) {
    super();
    this.#world = world;
  }

  override has() {
    return true;
  }

  override get(key: string) {
    if (!super.has(key)) {
      const space = key.indexOf(" ");
      const request = { kind: key.slice(0, space), query: JSON.parse(key.slice(space)) } as FactRequest;
      this.set(key, lookUp(this.#world, request));
    }
    return super.get(key);
  }
}
