import { expect, onTestFinished, vi } from "vitest";
import { Service } from "../../src/app/service.ts";
import type { Ports } from "../../src/app/support/ports.ts";
import type { Projection } from "../../src/core/model/effects.ts";
import type { CheckState, SnapshotScope } from "../../src/core/model/snapshot.ts";
import type { Decision, Outcome, Situation } from "../../src/core/turn/decision.ts";
import type { RepositoryClient } from "../../src/github/github.ts";
import type { Probe } from "../../src/github/sweep/probe.ts";
import { openStore } from "../../src/store/store.ts";
import { temporaryFile } from "../store/fixtures.ts";
import { ManualClock } from "../support/clock.ts";

export const SELF = { appId: 42, login: "slicewise[bot]" };
export const REPOSITORY = { id: 1, owner: "owner", name: "sample", installationId: 9 };
export const NO_SCOPE: SnapshotScope = { issues: [], pulls: [], branchPrefix: null };

export function decided(parts: Partial<Decision> = {}): Decision {
  return {
    kind: "decided",
    events: [],
    writes: [],
    projections: [],
    mergeAwaitsChecks: false,
    verdicts: [],
    footprint: [],
    base: null,
    wakeAt: null,
    isActive: false,
    ...parts,
  };
}

export function check(name: string, state: CheckState): Projection {
  const view = { name: `slicewise / ${name}`, state, title: "", summary: "" };
  return { kind: "check", sha: "head", check: view, detailsUrl: "", pendingId: null };
}

/** A promise that the test settles, to hold something in mid-air. */
export function latch() {
  let open = () => {};
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { open, opened };
}

export function snapshotWith(configBlob: string | null) {
  const configFiles =
    configBlob === null ? [] : [{ path: ".github/slicewise.yml", blob: configBlob, size: 1 }];
  const repository = { url: "", defaultBranch: "main", defaultHead: "main", configFiles, mergeMethods: [] };
  return { repository, issues: [], pulls: [], branches: new Map(), mayChangeConfig: false };
}

export function probeOf(parts: Partial<Probe> = {}): Probe {
  return {
    defaultHead: "main",
    heads: new Map(),
    config: "",
    newest: [],
    queued: [],
    watched: new Map(),
    branches: new Map(),
    ...parts,
  };
}

export function payload(fields: object) {
  return {
    sender: { login: "maintainer" },
    installation: { id: REPOSITORY.installationId },
    repository: { id: REPOSITORY.id, name: "sample", owner: { login: "owner" }, default_branch: "main" },
    ...fields,
  };
}

/** The real service and store, between a scripted core and a scripted GitHub. Unclaimed errors fail the test. */
export async function startService(script: (situation: Situation) => Outcome = () => decided()) {
  const file = temporaryFile();
  const clock = new ManualClock();
  const errors: string[] = [];
  const decide = vi.fn(script);
  const scopeOf = vi.fn<Ports["core"]["scopeOf"]>(() => NO_SCOPE);
  const client = {
    snapshot: vi.fn<RepositoryClient["snapshot"]>(async () => snapshotWith(null)),
    isWriter: vi.fn<RepositoryClient["isWriter"]>(async () => true),
    diff: vi.fn<RepositoryClient["diff"]>(),
    tree: vi.fn<RepositoryClient["tree"]>(),
    blob: vi.fn<RepositoryClient["blob"]>(async (sha) => Buffer.from(sha)),
    findFiles: vi.fn<RepositoryClient["findFiles"]>(async (files) => files.map(() => null)),
    configFile: vi.fn<RepositoryClient["configFile"]>(async (_at, { blob }) => Buffer.from(`merge: ${blob}`)),
    configChanges: vi.fn<RepositoryClient["configChanges"]>(async () => []),
    run: vi.fn<RepositoryClient["run"]>(async () => null),
    checks: vi.fn<RepositoryClient["checks"]>(async () => []),
    log: vi.fn<RepositoryClient["log"]>(async () => null),
    rules: vi.fn<RepositoryClient["rules"]>(),
    subIssues: vi.fn<RepositoryClient["subIssues"]>(async () => []),
    ownIssues: vi.fn<RepositoryClient["ownIssues"]>(async () => []),
    ownPulls: vi.fn<RepositoryClient["ownPulls"]>(async () => []),
    probe: vi.fn<RepositoryClient["probe"]>(async () => probeOf()),
    runningTickets: vi.fn<RepositoryClient["runningTickets"]>(async () => []),
    commentsSince: vi.fn<RepositoryClient["commentsSince"]>(async () => []),
    admitRun: vi.fn<RepositoryClient["admitRun"]>(async () => {}),
    acquireWriteSlot: vi.fn<RepositoryClient["acquireWriteSlot"]>(async () => {}),
    releaseWriteSlot: vi.fn<RepositoryClient["releaseWriteSlot"]>(async () => {}),
    updatedSince: vi.fn<RepositoryClient["updatedSince"]>(async () => []),
    send: vi.fn<RepositoryClient["send"]>(async () => ({ id: "sent" })),
    find: vi.fn<RepositoryClient["find"]>(async () => null),
    project: vi.fn<RepositoryClient["project"]>(async () => {}),
  };
  const github = {
    repositories: vi.fn<Ports["github"]["repositories"]>(async () => [REPOSITORY]),
    repository: vi.fn<Ports["github"]["repository"]>(() => client),
  };

  async function boot(sweepSeconds: number) {
    const store = await openStore(file);
    await store.repositories.see(REPOSITORY, clock.now());
    const report = (error: unknown) => void errors.push((error as Error).message);
    const service = new Service({
      core: { decide, scopeOf },
      github,
      githubWithoutStore: github,
      store,
      clock,
      self: SELF,
      report,
    });
    await service.start(sweepSeconds);
    return { store, service };
  }

  let deliveries = 0;
  const app = {
    ...(await boot(0)),
    clock,
    client,
    github,
    decide,
    scopeOf,
    takeErrors: () => errors.splice(0),
    /** The keys that have been decided for since the last call. */
    takeDecided() {
      const numbers = decide.mock.calls.map(([situation]) => situation.number);
      decide.mockClear();
      return numbers.sort((a, b) => a - b);
    },
    async events(number: number) {
      return (await app.store.ledger.read({ repository: REPOSITORY.id, number })).map(({ event }) => event);
    },
    async wake(...numbers: number[]) {
      await app.store.keys.want(REPOSITORY.id, numbers);
      await app.service.idle();
    },
    async deliver(event: string, fields: object, id = `guid-${++deliveries}`) {
      await app.service.receive({ id, event, payload: payload(fields) });
      await app.service.idle();
    },
    async advance(milliseconds: number) {
      clock.advance(milliseconds);
      await app.service.idle();
    },
    async restart(sweepSeconds = 0) {
      await app.service.close();
      await app.store.close();
      Object.assign(app, await boot(sweepSeconds));
      await app.service.idle();
    },
  };
  onTestFinished(async () => {
    await app.service.close();
    await app.store.close();
    expect(errors).toEqual([]);
  });
  return app;
}
