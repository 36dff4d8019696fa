import { ACTIONS } from "./actions.ts";
import type { Ecosystem } from "./guess.ts";

export const go: Ecosystem = {
  markers: ["go.mod"],
  guess: (project, root) => ({
    name: "Go",
    steps: [
      {
        name: "Set up Go",
        uses: ACTIONS.go,
        // A workspace's version is at least that of each of its modules.
        with: { "go-version-file": root.has("go.work") ? "go.work" : `${project.path}go.mod`, cache: false },
      },
    ],
    setup: project.has("vendor/modules.txt") ? [] : ["go mod download"],
    verify: ["go vet ./...", "go test ./..."],
    leaves: [],
    notes: [],
    // `./...` stops at a nested module.
    coversSubfolders: false,
  }),
};
