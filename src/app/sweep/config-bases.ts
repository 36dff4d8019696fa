import { isDeepStrictEqual } from "node:util";
import { idOf } from "../../core/config/location.ts";
import { Deferred } from "../../github/errors.ts";
import type { RepositoryRef } from "../../github/github.ts";
import type { ConfigBase } from "../../store/tables/config-bases.ts";
import { wakeInheritingRepositories } from "../intake/wake.ts";
import type { Ports } from "../support/ports.ts";

/**
 * Notices a change in an inherited config, for which no webhook comes if the App is not installed there.
 * That takes one request for each installation in which something is, or might be, inherited.
 */
export async function sweepConfigBases(ports: Ports, refs: readonly RepositoryRef[]): Promise<void> {
  const byId = new Map(refs.map((ref) => [ref.id, ref]));
  const installations = new Map<number, { ref: RepositoryRef; bases: ConfigBase[] }>();
  for (const base of await ports.store.configBases.list()) {
    const ref = byId.get(base.repository);
    if (!ref) continue;
    const group = installations.get(ref.installationId) ?? { ref, bases: [] };
    group.bases.push(base);
    installations.set(ref.installationId, group);
  }
  await Promise.all(
    [...installations.values()].map(({ ref, bases }) =>
      compare(ports, ref, bases).catch((error: unknown) => {
        if (!(error instanceof Deferred))
          ports.report(error, `sweeping the configs that ${ref.owner} inherits`);
      }),
    ),
  );
}

async function compare(
  { github, store, clock }: Ports,
  ref: RepositoryRef,
  bases: readonly ConfigBase[],
): Promise<void> {
  const locations = [...new Map(bases.map(({ location }) => [idOf(location), location])).values()];
  const files = await github.repository(ref).findFiles(locations, "sweep");
  const current = new Map(locations.map((location, index) => [idOf(location), files[index]]));
  const stale = bases.filter(({ location, file }) => !isDeepStrictEqual(current.get(idOf(location)), file));
  for (const location of new Map(stale.map((base) => [idOf(base.location), base.location])).values()) {
    await store.transaction((tables) => wakeInheritingRepositories(tables, location, clock.now()));
  }
}
