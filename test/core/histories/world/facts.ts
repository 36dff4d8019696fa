import type { FactRequest } from "../../../../src/core/model/facts.ts";
import { isWriter, type World } from "./world.ts";

export function lookUp(world: World, { kind, query }: FactRequest): unknown {
  switch (kind) {
    case "writer":
      return isWriter(query.login);
    case "branch":
    case "newName":
    case "firstEdit":
      return null;
    case "diff":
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
      return world.checks.get(query.commit) ?? [];
    case "log":
      return "1 test failed";
    case "rules":
      return world.rulesOf(query.branch);
    case "houseStyle":
      return { commits: [{ subject: "feat: begin", isByBot: false }], templates: [] };
    case "usage":
      return { runsInFlight: 0, runsToday: 0, usdToday: 0 };
    case "configChanges":
    case "earlierChecks":
    case "subIssues":
    case "ownIssues":
    case "ownPulls":
    case "footprints":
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
