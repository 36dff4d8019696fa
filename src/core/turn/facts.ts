import {
  type Diff,
  factKey,
  type FactKind,
  type FactKinds,
  type FactRequest,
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

  /** The accounts among these that have write access. A bot never counts as a writer. */
  writers(logins: Iterable<string>, { fresh }: { fresh: boolean }): ReadonlySet<string> {
    const people = [...new Set(logins)].filter((login) => !login.endsWith("[bot]") && login !== "ghost");
    // A fresh answer is preferred wherever there is one, so that one decision never holds two that disagree.
    const queries = people.map((login) => ({
      login,
      fresh: fresh || this.#known.has(factKey({ kind: "writer", query: { login, fresh: true } })),
    }));
    this.require("writer", queries);
    return new Set(queries.filter((query) => this.get("writer", query)).map(({ login }) => login));
  }

  /**
   * Restarts the decision with these accounts' current access, unless it already uses that and not a cached
   * answer.
   */
  decideWithFreshAccess(logins: Iterable<string>): void {
    this.writers(logins, { fresh: true });
  }

  isWriter(login: string, options: { fresh: boolean }): boolean {
    return this.writers([login], options).has(login);
  }
}
