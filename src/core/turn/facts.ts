import {
  type Diff,
  type FactKind,
  type FactKinds,
  type FactRequest,
  factKey,
  type KnownFacts,
} from "../model/facts.ts";

/** Abandons a decision, which `decide` then reports as needing these facts. */
export class MissingFacts extends Error {
  readonly requests: readonly FactRequest[];

  constructor(requests: readonly FactRequest[]) {
    super("A decision needs more facts.");
    this.requests = requests;
  }
}

/** Lets a rule read a fact as if it were simply there. */
export class Facts {
  readonly #known: KnownFacts;

  constructor(known: KnownFacts) {
    this.#known = known;
  }

  get<Kind extends FactKind>(kind: Kind, query: FactKinds[Kind]["query"]): FactKinds[Kind]["answer"] {
    this.require(kind, [query]);
    return this.#known.get(factKey({ kind, query })) as FactKinds[Kind]["answer"];
  }

  /** Asks for many at once, so that they are looked up together. */
  require<Kind extends FactKind>(kind: Kind, queries: readonly FactKinds[Kind]["query"][]): void {
    const missing = queries
      .map((query) => ({ kind, query }) as FactRequest)
      .filter((request) => !this.#known.has(factKey(request)));
    if (missing.length > 0) throw new MissingFacts(missing);
  }

  diff(base: string, head: string): Diff {
    return this.get("diff", { base, head });
  }

  /** Those of these accounts that have write access. A bot never counts as a writer. */
  writers(logins: Iterable<string>, { fresh }: { fresh: boolean }): ReadonlySet<string> {
    const people = [...new Set(logins)].filter((login) => !login.endsWith("[bot]") && login !== "ghost");
    this.require(
      "writer",
      people.map((login) => ({ login, fresh })),
    );
    return new Set(people.filter((login) => this.get("writer", { login, fresh })));
  }

  isWriter(login: string, options: { fresh: boolean }): boolean {
    return this.writers([login], options).has(login);
  }
}
