import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { scratchPlace } from "../../src/cli/try/git.ts";
import { sampleTrial } from "../../src/cli/try/sample-trial.ts";
import { temporaryFolder } from "../store/fixtures.ts";

/** Each `build BRANCH FROM FILE TEXT` in the script commits on a branch of the task, and `squash` merges one. */
async function keptAfter(script: string) {
  const [remote, folder, temporary] = [temporaryFolder(), temporaryFolder(), temporaryFolder()];
  const sh = (text: string) =>
    execFileSync("sh", ["-ec", text], {
      cwd: remote,
      env: scratchPlace(remote).env,
      encoding: "utf8",
    }).trim();
  const mergedHeads = sh(`
    build() { git switch -qC slicewise/1/$1 $2; echo $4 > $3; git add -A; git commit -qm $1; }
    squash() { git switch -q $2; git merge -q --squash slicewise/1/$1 >&2; git commit -qm Squash; git rev-parse slicewise/1/$1; }
    git init -q -b main; echo old > old; git add -A; git commit -qm Start; git branch slicewise/1/task
    { ${script}; } 2>/dev/null; git switch -q main`);
  vi.stubEnv("TMPDIR", temporary);
  const { signal } = new AbortController();
  const trial = await sampleTrial({ sample: undefined, mode: undefined, agentCommand: undefined, signal });
  const kept = await trial.keep({ remote, folder }, new Set(mergedHeads.split("\n")));
  const added = kept.map(({ command }) => sh(command).match(/(?<=^\+)\w+/gm));
  return { kept, added, sh, left: readdirSync(temporary).map((name) => `${temporary}/${name}`) };
}

test("merged slices and those still open are kept as one, and checked out", async () => {
  const { kept, added, sh, left } = await keptAfter(`
    build s1 main a first; build s2 main b second; squash s2 slicewise/1/task
    build s3 slicewise/1/task b third; squash s3 slicewise/1/task
    build s4 slicewise/1/task c fourth`);
  expect(added).toEqual([["first", "third", "fourth"]]);
  expect(kept[0]?.place).toBe(`in ${left[0]}, on the branch unfinished`);
  expect(sh(`cd '${left[0]}'; cat a b c; git remote`)).toBe("first\nthird\nfourth");
});

test("a slice that has landed on the default branch is kept too", async () => {
  const { added } = await keptAfter("build s1 main a first; squash s1 main; build s2 main b second");
  expect(added).toEqual([["first", "second"]]);
});

test("work that conflicts with the rest is kept beside it", async () => {
  const { added } = await keptAfter("build task main a first; build s2 main a second");
  expect(added).toEqual([["first"], ["second"]]);
});

test("a task that has committed nothing leaves nothing", async () => {
  expect(await keptAfter("true")).toMatchObject({ kept: [], left: [] });
});
