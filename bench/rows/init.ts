import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { execa } from "execa";
import { stringify } from "yaml";
import { atMost, type Figure, percentile, range, secondsFor } from "../rig/figures.ts";

const PACKAGES = 500;
const FILES_EACH = 100;
const WORKFLOWS = 30;

/** A committed workspace of packages, whose workflows each have five jobs with a matrix. */
async function makeRepository(root: string): Promise<void> {
  const write = (path: string, text: string): void => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  };
  const scripts = { lint: "eslint .", test: "vitest run" };
  write("package.json", JSON.stringify({ workspaces: ["packages/*"], scripts }));
  for (const index of range(PACKAGES)) {
    write(`packages/p${index}/package.json`, JSON.stringify({ scripts }));
    for (const file of range(FILES_EACH - 1)) write(`packages/p${index}/src/f${file}.ts`, "");
  }
  const job = {
    "runs-on": "${{ matrix.os }}",
    strategy: { matrix: { os: ["ubuntu-latest", "macos-latest", "windows-latest"], node: [20, 22, 24] } },
    steps: [
      { uses: "actions/checkout@v4" },
      { uses: "actions/setup-node@v4", with: { "node-version": "${{ matrix.node }}" } },
      { run: "npm ci\nnpm run lint\nnpm test" },
    ],
  };
  const jobs = Object.fromEntries(range(5).map((index) => [`job${index}`, job]));
  for (const index of range(WORKFLOWS))
    write(`.github/workflows/w${index}.yml`, stringify({ on: "pull_request", jobs }));
  const git = execa({ cwd: root });
  await git`git init --quiet`;
  await git`git add --all`;
  await git`git -c user.name=bench -c user.email=bench@example.com -c gc.auto=0 commit --quiet --message=Start`;
}

/** Times the built command, from its start to its exit. */
export async function init(): Promise<Figure[]> {
  await execa("node", ["scripts/build.mjs"]);
  const root = mkdtempSync(join(tmpdir(), "slicewise-bench-"));
  try {
    await makeRepository(root);
    const times: number[] = [];
    for (const _run of range(5)) {
      times.push(await secondsFor(() => execa("node", [resolve("dist/cli/main.js"), "init", root])));
      await execa("git", ["clean", "--force", "-d", "--quiet"], { cwd: root });
    }
    const value = percentile(0.5, times);
    const measure = `\`init\` on ${(PACKAGES * FILES_EACH).toLocaleString("en-US")} files and ${WORKFLOWS} workflows, median of 5`;
    return [{ measure, unit: "s", value, target: atMost(5, value, " s") }];
  } finally {
    rmSync(root, { recursive: true });
  }
}
