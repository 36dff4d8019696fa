// The order of src/. Imports of types count like any other.

/**
 * For each folder, its parts from the bottom up: a part may import only those before it. A part is a folder
 * or a file, and one that lies inside another part is taken out of it.
 */
const ORDER = {
  src: [
    "ticket",
    "expressions",
    "runner",
    "sandbox",
    "core",
    "github",
    "store",
    "dashboard",
    "app",
    "cli",
    "index.ts",
  ],
  "src/core": [
    "markdown/read",
    "markdown/write",
    "markdown/visible",
    "ledger/names.ts",
    "ledger/marks.ts",
    "ledger/shapes.ts",
    "ledger/events",
    "ledger/events.ts",
    "model",
    "ledger",
    "dialects",
    "config",
    "commands/parse",
    "words",
    "change",
    "prompts",
    "style",
    "turn",
    "gate/threshold.ts",
    "gate/input.ts",
    "messages",
    "sending",
    "briefing",
    "runs",
    "review/diff.ts",
    "hunks",
    "findings",
    "gate",
    "review",
    "verify",
    "worker",
    "talk",
    "commands/obey",
    "offer",
    "restore",
    "pull",
    "task",
    "view",
    "report",
    "decide.ts",
  ],
  "src/core/task": [
    "model",
    "plan",
    "worker",
    "acceptance",
    "pipeline",
    "landing",
    "build",
    "lifecycle",
    "status",
    "commands.ts",
    "talk.ts",
    "decide-task.ts",
  ],
  "src/github": [
    "errors.ts",
    "limits",
    "client",
    "snapshot",
    "facts",
    "runs",
    "sweep",
    "report",
    "writes",
    "github.ts",
  ],
  "src/store": [
    "key.ts",
    "damage.ts",
    "schema.ts",
    "topics.ts",
    "migrations.ts",
    "drivers",
    "tables",
    "backup",
    "store.ts",
  ],
  "src/dashboard": [
    "secret.ts",
    "paths.ts",
    "session.ts",
    "layers.ts",
    "digests.ts",
    "board.ts",
    "pages",
    "server.ts",
  ],
  "src/app": [
    "support",
    "apply",
    "reconcile",
    "schedule",
    "intake",
    "sweep",
    "damage-guard.ts",
    "service.ts",
    "http",
    "sign-in.ts",
    "instance.ts",
    "app.ts",
    "embedded.ts",
  ],
  "src/runner": [
    "support",
    "proxy",
    "sign-in",
    "network",
    "isolation",
    "work.ts",
    "checkout",
    "home",
    "workspace",
    "agents",
    "collect",
    "services",
    "jobs",
    "run.ts",
    "main.ts",
  ],
  "src/cli": [
    "support",
    "detect/guess",
    "detect/ci",
    "detect/repository.ts",
    "register",
    "status",
    "doctor",
    "init",
    "report",
    "site",
    "try",
    "commands",
    "program.ts",
    "main.ts",
  ],
  "src/sandbox": [
    "activity.ts",
    "exchange.ts",
    "executor.ts",
    "listen.ts",
    "refusal.ts",
    "git",
    "state",
    "enterprise.ts",
    "meter.ts",
    "render",
    "webhooks.ts",
    "operations",
    "actions",
    "call.ts",
    "git-http",
    "graphql",
    "rest",
    "web",
    "api.ts",
    "stand-in.ts",
  ],
};

/** Layers that may import only some of those beneath them. */
const ONLY = {
  runner: { may: ["ticket"], why: "It is copied into users' repositories." },
  expressions: { may: [], why: "The stand-in imports it." },
  sandbox: {
    may: ["expressions"],
    why: "A stand-in that shared code with the server would share its mistakes.",
  },
  core: { may: ["ticket"], why: "It holds the rules, and does no I/O." },
  github: { may: ["core", "ticket"], why: "It knows nothing of the store or of how jobs run." },
  store: { may: ["core"], why: "It knows nothing of GitHub's API." },
  dashboard: { may: ["core", "store"], why: "It shows what the ledgers hold, and never asks GitHub." },
  app: {
    may: ["core", "github", "store", "dashboard", "ticket"],
    why: "The server never runs a repository's code, and must not know whether GitHub is real.",
  },
};

const GIVE_A_PLACE = "Give this file or its folder a place in ORDER, in .dependency-cruiser.cjs.";

const packages = (...names) => `(^|/)node_modules/(${names.join("|")})/`;

function forbid(name, comment, from, to) {
  return { name, comment, severity: "error", from, to };
}

function orderRules([folder, parts]) {
  const pattern = (part) => `^${folder}/${part.replace(".", "\\.")}(/|$)`;
  const inside = (part) => parts.filter((other) => other.startsWith(`${part}/`));
  const only = (part) => ({ path: pattern(part), pathNot: ["^$", ...inside(part).map(pattern)] });
  const unplaced = { path: `^${folder}/`, pathNot: parts.map(pattern) };
  return [
    ...parts.flatMap((part, index) =>
      parts
        .slice(index + 1)
        .map((later) =>
          forbid(
            `${folder}/${part} comes before ${later}`,
            "See ORDER in .dependency-cruiser.cjs.",
            only(part),
            only(later),
          ),
        ),
    ),
    forbid(`imported-from-no-place-in-${folder}`, GIVE_A_PLACE, {}, unplaced),
    forbid(`importing-from-no-place-in-${folder}`, GIVE_A_PLACE, unplaced, {}),
  ];
}

function layerRule([layer, { may, why }]) {
  const allowed = [layer, ...may];
  return forbid(
    `${layer}-imports`,
    `Of src/, ${layer} may import only ${allowed.join(", ")}. ${why}`,
    { path: `^src/${layer}/` },
    { path: "^src/", pathNot: `^src/(${allowed.join("|")})/` },
  );
}

module.exports = {
  forbidden: [
    ...Object.entries(ORDER).flatMap(orderRules),
    ...Object.entries(ONLY).map(layerRule),
    forbid(
      "core-is-pure",
      "Outside src/, the core may import only node:crypto and the listed packages, which do no I/O.",
      { path: "^src/core/" },
      {
        pathNot: [
          "^src/",
          "^(node:)?crypto$",
          packages("fastest-levenshtein", "ignore", "markdown-it", "minimatch", "smol-toml", "yaml", "zod"),
        ],
      },
    ),
    forbid(
      "ticket-is-a-leaf",
      "ticket/ is part of both the pure core and the runner, so it may import only zod.",
      { path: "^src/ticket/" },
      { pathNot: ["^src/ticket/", packages("zod")] },
    ),
    forbid("no-cycles", "Move what both modules need into a third.", { path: "^src/" }, { circular: true }),
    forbid(
      "src-is-self-contained",
      "src/ may not import tests, examples or scripts.",
      { path: "^src/" },
      { dependencyTypes: ["local"], pathNot: "^src/" },
    ),
    forbid(
      "no-unresolved",
      "An import that cannot be resolved escapes every other rule.",
      { path: "^src/" },
      { couldNotResolve: true },
    ),
  ],
  options: {
    doNotFollow: { path: "node_modules" },
    tsPreCompilationDeps: true,
    skipAnalysisNotInRules: true,
    enhancedResolveOptions: {
      exportsFields: ["exports"],
      conditionNames: ["import", "require", "node", "default", "types"],
    },
  },
};
