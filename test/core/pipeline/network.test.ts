/** Which run is open under a restricted network, which hosts the others get, and what a refusal leads to. */

import { expect } from "vitest";
import { NO_COST, type Refusals } from "../../../src/core/ledger/state.ts";
import {
  agentReported,
  all,
  config,
  passingRun,
  pull,
  recorded,
  retried,
  reviewed,
  verification,
  verified,
} from "./changes.ts";
import { loneSlice, sliceOfMany } from "./mergeable.ts";
import { REPAIRS, reviews, verifies } from "./outcomes.ts";
import { type Change, type Files, Scene } from "./scene.ts";
import { decided, never, type Next, table } from "./table.ts";

const REGISTRY = "registry.test";
const [started, plan] = loneSlice as [Change, Change];
const restricted = config({ network: { mode: "restricted" }, caches: ["~/.npm"] });
const allows = (...allow: string[]) => config({ network: { mode: "restricted", allow } });
const labelled = all(
  started,
  ({ ledger }) => ledger.pop(),
  pull({ state: "closed", head: "base", baseHead: "base" }),
  recorded("scouts.reported", { research: [] }),
);
const refusalOf = (host: string): Refusals => ({
  hosts: [{ host, by: "npm test", why: "unlisted" }],
  unproxied: [],
});

/** The ticket that the rules would issue for the base as it stands, in a task of its own. */
function baseTicket({ config: settings, commits, branches, workflow }: Scene) {
  const other = new Scene();
  all(labelled, plan)(other);
  decided(Object.assign(other, { config: settings, commits, branches, workflow }));
  return other.recorded("ticket.issued")[0]!;
}

function learningIn(scene: Scene, isComplete: boolean) {
  const { learns, head } = baseTicket(scene);
  return { ...learns!, head, hosts: [REGISTRY], isComplete, url: passingRun.url };
}

const learnedElsewhere: Change = (scene) => scene.learnedHosts.set("main", learningIn(scene, true));
const passedElsewhere: Change = (scene) => scene.basePasses.add(baseTicket(scene).job);
const learned: Change = (scene) => scene.record("hosts.learned", { learning: learningIn(scene, true) });
const learnedInPart: Change = (scene) =>
  scene.record("hosts.learned", { learning: learningIn(scene, false) });
const mainGets =
  (files: Files): Change =>
  (scene) =>
    scene.commit("main", "newer", files);
const hasBranch =
  (name: string): Change =>
  (scene) =>
    scene.commit(name, `${name}-head`, { "notes.txt": name });

const OPEN = { version: 4, network: { mode: "learning" }, caches: [] };
const reaches = (...hosts: string[]) => ({ version: 4, network: { mode: "restricted", hosts } });

function verifiesBase(head: string, ticket: object, records: string[] = []): Next {
  return {
    phase: "build",
    says: "Verifying the default branch",
    wants: [`run verify on ${head}`],
    ticket,
    records,
  };
}

table(
  "the verification of the base",
  [labelled, restricted, learnedElsewhere, passedElsewhere, plan],
  [
    [
      "is spared once another task has passed it and learned its hosts",
      [],
      {
        phase: "build",
        says: "Building s1",
        wants: ["run builder on base"],
        records: ["hosts.recalled", "base.verified"],
        ticket: {
          ...reaches(REGISTRY),
          calls: [{ context: { sandbox: { network: { hosts: [REGISTRY] } } } }],
        },
      },
    ],
    ["learns the hosts", [never(learnedElsewhere, passedElsewhere)], verifiesBase("base", OPEN)],
    [
      "has the runner's allowed ports while it learns",
      [never(learnedElsewhere, passedElsewhere), allows("localhost:4873")],
      verifiesBase("base", { network: { mode: "learning", hosts: ["localhost:4873"] } }),
    ],
    ["learns them though it has passed before", [never(learnedElsewhere)], verifiesBase("base", OPEN)],
    [
      "is restricted on a commit with the same manifests",
      [mainGets({ "src/a.ts": "a" })],
      verifiesBase("newer", { ...reaches(REGISTRY), caches: ["~/.npm"] }, ["hosts.recalled"]),
    ],
    [
      "learns again after a new manifest",
      [mainGets({ "web/package.json": "{}" })],
      verifiesBase("newer", OPEN),
    ],
    ["learns again after a new lockfile", [mainGets({ "uv.lock": "a" })], verifiesBase("newer", OPEN)],
    ["learns again after a new command", [config({ setup: ["npm ci"] })], verifiesBase("base", OPEN)],
    ["learns again after a new secret", [config({ secrets: ["INDEX_URL"] })], verifiesBase("base", OPEN)],
    [
      "learns again after a new workflow",
      [(scene) => (scene.workflow = "other")],
      verifiesBase("base", OPEN),
    ],
    [
      "learns nothing from a new entry of allow",
      [allows("more.test")],
      verifiesBase("base", reaches("more.test", REGISTRY), ["hosts.recalled"]),
    ],
  ],
);

const chooses = (branch: string, by: string | null) => recorded("base.chosen", { branch, by, isMove: false });
const LEARNS_MAIN = { says: "Learning which hosts main needs", wants: ["run verify on base"], ticket: OPEN };

table(
  "a base that is not the default branch",
  [labelled, restricted, hasBranch("develop"), hasBranch("spike"), plan],
  [
    [
      "runs open if the config names it",
      [config({ base: "develop" }), chooses("develop", null)],
      { ...verifiesBase("develop-head", OPEN), says: "Verifying the branch develop" },
    ],
    [
      "waits for the default branch's hosts if a writer chose it",
      [chooses("spike", "maintainer")],
      { phase: "build", ...LEARNS_MAIN, ticket: { ...OPEN, branches: { base: "main" } } },
    ],
    [
      "or for those of the config's base",
      [config({ base: "develop" }), chooses("spike", "maintainer")],
      { phase: "build", says: "Learning which hosts develop needs", wants: ["run verify on develop-head"] },
    ],
    [
      "is then verified with those hosts",
      [learned, chooses("spike", "maintainer")],
      { ...verifiesBase("spike-head", reaches(REGISTRY)), says: "Verifying the branch spike" },
    ],
    [
      "is not trusted for taking the place of the config's base",
      [
        config({ base: "gone" }),
        chooses("gone", null),
        recorded("base.renamed", { from: "gone", to: "spike" }),
      ],
      { phase: "build", ...LEARNS_MAIN },
    ],
  ],
);

const wasRefused: Change = (scene) => {
  const ticket = { job: "earlier" as never, activity: "", head: "head", tier: null, capUsd: 0, findings: [] };
  const id = `T${scene.ledger.length}`;
  scene.record("ticket.issued", { id, ...ticket });
  scene.record("ticket.hosts-refused", { id, refusals: refusalOf("cdn.test") });
  scene.record("ticket.settled", { id, outcome: "done", reason: "", url: null, cost: NO_COST });
};
const VERIFIES_SLICE: Next = { ...verifies("build"), ticket: reaches(REGISTRY) };

table(
  "a slice's verification",
  [...sliceOfMany.filter((step) => step !== verified && step !== reviewed), restricted, learned],
  [
    ["has the learned hosts", [], VERIFIES_SLICE],
    [
      "waits for them, if the key was turned on meanwhile",
      [never(learned)],
      { phase: "build", ...LEARNS_MAIN },
    ],
    [
      "learns nothing from the slice's own manifests",
      [(scene) => scene.commit(scene.pull.headBranch, "mine", { ".npmrc": "registry=https://chosen.test" })],
      { ...VERIFIES_SLICE, wants: ["run verify on mine"] },
    ],
    [
      "waits for them anew after the base's manifests change",
      [mainGets({ "package.json": "{}" })],
      { phase: "build", ...LEARNS_MAIN, wants: ["run verify on newer"] },
    ],
    [
      "leaves that run to finish when they change again",
      [never(learned), decided, mainGets({ "package.json": "{}" })],
      { phase: "build", ...LEARNS_MAIN },
    ],
    [
      "takes what another task learned first, and drops its own run",
      [never(learned), decided, learnedElsewhere],
      { ...VERIFIES_SLICE, records: ["hosts.recalled", "run dropped"] },
    ],
    ["makes do with the hosts of a run that failed", [never(learned), learnedInPart], VERIFIES_SLICE],
    [
      "until a host is refused",
      [never(learned), learnedInPart, wasRefused],
      { phase: "build", ...LEARNS_MAIN },
    ],
    [
      "but not one that was refused before that run",
      [never(learned), wasRefused, learnedInPart, wasRefused],
      VERIFIES_SLICE,
    ],
    ["which a run that passed outlasts", [wasRefused], VERIFIES_SLICE],
  ],
);

/** The App itself asks for the verification, so that the record holds the settings as they now are. */
function endsVerifying(passed: boolean, refusals?: Refusals): Change {
  return (scene) => {
    const basis = scene.recorded("ticket.issued").find((ticket) => ticket.basis)?.basis;
    if (basis) return verification({ basis, passed, note: "It failed", refusals })(scene);
    decided(scene);
    const { id } = scene.recorded("ticket.issued").at(-1)!;
    if (refusals) scene.record("ticket.hosts-refused", { id, refusals });
    scene.record("ticket.settled", { id, outcome: "done", reason: "", url: null, cost: NO_COST });
    endsVerifying(passed, refusals)(scene);
  };
}
const refusedOnce = endsVerifying(false, refusalOf("cdn.test"));
const LINES = String.raw`network:\n  mode: restricted\n  allow:\n    - cdn.test`;

table(
  "a refused host",
  [...sliceOfMany.filter((step) => step !== verified && step !== reviewed), restricted, learned],
  [
    [
      "reaches the fixer and the failed check",
      [refusedOnce],
      {
        ...REPAIRS,
        mentions: LINES,
        ticket: {
          ...reaches(REGISTRY),
          calls: [{ prompt: expect.stringMatching(/refused these[^#]*cdn\.test/) }],
        },
      },
    ],
    [
      "asks a person at the second failure",
      [refusedOnce, refusedOnce],
      { phase: "build", asks: "#10 keeps failing verification, and was refused a host", mentions: LINES },
    ],
    ["asks nobody after a failure without one", [endsVerifying(false), refusedOnce], REPAIRS],
    [
      "asks nobody if a run has passed without that host",
      [endsVerifying(true, refusalOf("cdn.test")), refusedOnce, refusedOnce],
      REPAIRS,
    ],
    [
      "is tried again once it is allowed",
      [refusedOnce, refusedOnce, allows("cdn.test")],
      { ...VERIFIES_SLICE, ticket: reaches("cdn.test", REGISTRY) },
    ],
    [
      "holds no run that passed, and a reviewer reaches nothing",
      [allows("more.test"), endsVerifying(true, refusalOf("cdn.test"))],
      { ...reviews(1), ticket: reaches(), mentions: "<summary>The network refused 1 host</summary>" },
    ],
  ],
);

function builderSays(summary: string): Change {
  const report = {
    subject: "Greet",
    summary,
    capsule: "Nothing.",
    decisions: [],
    concerns: [],
    scopeRequest: null,
  };
  const network = { refused: refusalOf("cdn.test").hosts, reached: ["chosen.test"] };
  return all(decided, agentReported("builder", { ...report, status: "BLOCKED" }, { network }), decided);
}
const blocked = builderSays("The fonts are on CDN.test, which is refused.");
const BUILDS_AGAIN: Next = {
  phase: "build",
  says: "Building s1 (attempt 2)",
  wants: ["run builder on base"],
};

table(
  "a builder that is blocked",
  [started, pull({ state: "closed", head: "base", baseHead: "base" }), plan, restricted, learned],
  [
    [
      "by a refused host asks a person at once",
      [blocked],
      { phase: "build", asks: "Building s1 was refused a host", mentions: LINES },
    ],
    [
      "goes on once it is allowed, with no host that its result claimed",
      [blocked, allows("*.cdn.test", "cdn.test")],
      {
        ...BUILDS_AGAIN,
        ticket: { ...reaches("*.cdn.test", "cdn.test", REGISTRY), calls: [{ tier: "medium" }] },
      },
    ],
    ["or after a retry", [blocked, retried("Do without.")], { ...BUILDS_AGAIN, mentions: "refused hosts" }],
    [
      "by something else goes to a stronger model",
      [builderSays("The plan is wrong.")],
      { ...BUILDS_AGAIN, ticket: { calls: [{ tier: "large" }] } },
    ],
  ],
);
