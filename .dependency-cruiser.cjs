// The layers of src/. Imports of types count too, except in cycles.

const packages = (...names) => `(^|/)node_modules/(${names.join("|")})/`;

function forbid(name, comment, from, to) {
  return { name, comment, severity: "error", from, to };
}

module.exports = {
  forbidden: [
    forbid(
      "core-is-pure",
      "core/ may import only itself, ticket/, node:crypto and the listed packages, which do no I/O.",
      { path: "^src/core/" },
      {
        pathNot: [
          "^src/(core|ticket)/",
          "^(node:)?crypto$",
          packages("fastest-levenshtein", "ignore", "markdown-it", "minimatch", "yaml", "zod"),
        ],
      },
    ),
    forbid(
      "ticket-is-a-leaf",
      "ticket/ is part of both the pure core and the runner, so it may import only zod.",
      { path: "^src/ticket/" },
      { pathNot: ["^src/ticket/", packages("zod")] },
    ),
    forbid(
      "task-is-on-top",
      "task/ builds on review/, runs/ and gate/, never the reverse.",
      { path: "^src/core/(review|runs|gate)/" },
      { path: "^src/core/task/" },
    ),
    forbid(
      "gate-stands-alone",
      "The gate works with no workflow and no model, so it may not import review/ or runs/.",
      { path: "^src/core/gate/" },
      { path: "^src/core/(review|runs)/" },
    ),
    forbid(
      "runner-is-thin",
      "runner/ is copied into users' repositories. Of src/, it may import only ticket/.",
      { path: "^src/runner/" },
      { path: "^src/", pathNot: "^src/(runner|ticket)/" },
    ),
    forbid(
      "sandbox-shares-nothing",
      "A stand-in that shared code with the server would share its mistakes.",
      { path: "^src/sandbox/" },
      { path: "^src/", pathNot: "^src/sandbox/" },
    ),
    forbid(
      "only-cli-imports-sandbox",
      "The product must not know whether GitHub is real.",
      { path: "^src/", pathNot: "^src/(sandbox|cli)/" },
      { path: "^src/sandbox/" },
    ),
    forbid(
      "dashboard-never-asks-github",
      "dashboard/ shows what the ledgers hold. Of src/, it may import only core/ and store/.",
      { path: "^src/dashboard/" },
      { path: "^src/", pathNot: "^src/(dashboard|core|store)/" },
    ),
    forbid(
      "no-cycles",
      "Move what both modules need into a third.",
      { path: "^src/" },
      { circular: true, viaOnly: { dependencyTypesNot: ["type-only"] } },
    ),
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
