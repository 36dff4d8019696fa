import { cp, mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { execa } from "execa";
import { expect, onTestFinished } from "vitest";
import { inProject } from "../../runner/programs.ts";
import { slicewise } from "../../support/serve.ts";
import { INSTALLED_ARCHIVE } from "../installed.ts";
import { expectNothingLocal } from "./recording.ts";

/** Packs the App's manifest, the example agent, and the sample repository after `slicewise init`. */
export async function packInstalled(release: string): Promise<void> {
  const folder = await mkdtemp(join(tmpdir(), "slicewise-install-"));
  onTestFinished(() => rm(folder, { recursive: true, force: true }));
  for (const path of ["app.yml", "examples/agent.mjs", "examples/agent", "examples/sample-task.md"])
    await cp(inProject(path), join(folder, path), { recursive: true });

  const repository = join(folder, "repository");
  await cp(inProject("examples/sample-repo"), repository, { recursive: true });
  await rm(join(repository, ".github"), { recursive: true });
  await execa("git", ["init", "--initial-branch=main"], { cwd: repository });
  const { exitCode, stderr } = await slicewise(["init"], { PATH: process.env.PATH ?? "" }, repository);
  expect(exitCode, stderr).toBe(0);
  await rm(join(repository, ".git"), { recursive: true });

  const archive = join(release, INSTALLED_ARCHIVE);
  const anonymous = ["--owner=0", "--group=0", "--numeric-owner", "--mtime=@0", "--sort=name"];
  await execa("tar", ["-czf", archive, ...anonymous, "app.yml", "examples", "repository"], { cwd: folder });
  expectNothingLocal(gunzipSync(await readFile(archive)));
}
