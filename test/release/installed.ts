/** What a release put in people's repositories, unpacked from its fixture. */

import { mkdir, mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, join, relative } from "node:path";
import { execa } from "execa";
import { onTestFinished } from "vitest";
import { createWorkflowExecutor } from "../../src/sandbox/actions/engine/workflow-executor.ts";
import type { RunExecutor } from "../../src/sandbox/executor.ts";

export const INSTALLED_ARCHIVE = "installed.tar.gz";

/** The sample's config names its agent by this command, so that no fixture holds a path. */
const AGENT_COMMAND = "example-agent";

export const SAMPLE_CONFIG = {
  ".github/slicewise.yml": `setup: []\nverify: [node --test]\nagent: { command: ${AGENT_COMMAND} }\n`,
};

export interface Installed {
  readonly manifest: string;
  /** The sample repository after `slicewise init`. */
  readonly files: ReadonlyMap<string, Buffer>;
  readonly task: { title: string; body: string };
  /** Really runs a repository's workflow, with the release's example agent on the path. */
  readonly executeRun: RunExecutor;
}

/** The unpacked files are deleted when the test ends. */
export async function unpackInstalled(release: string): Promise<Installed> {
  const folder = await mkdtemp(join(tmpdir(), "slicewise-release-"));
  onTestFinished(() => rm(folder, { recursive: true, force: true }));
  await execa("tar", ["-xzf", join(release, INSTALLED_ARCHIVE), "-C", folder]);

  const bin = join(folder, "bin");
  await mkdir(bin);
  const script = `#!/bin/sh\nexec '${process.execPath}' '${join(folder, "examples/agent.mjs")}'\n`;
  await writeFile(join(bin, AGENT_COMMAND), script, { mode: 0o755 });

  const [heading = "", ...body] = (await readFile(join(folder, "examples/sample-task.md"), "utf8")).split(
    "\n",
  );
  return {
    manifest: await readFile(join(folder, "app.yml"), "utf8"),
    files: await filesIn(join(folder, "repository")),
    task: { title: heading.replace(/^# /, ""), body: body.join("\n").trim() },
    executeRun: createWorkflowExecutor({ env: { PATH: `${bin}${delimiter}${process.env.PATH}` } }),
  };
}

async function filesIn(folder: string): Promise<Map<string, Buffer>> {
  const files = new Map<string, Buffer>();
  for (const entry of await readdir(folder, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    if (entry.isFile()) files.set(relative(folder, path), await readFile(path));
  }
  return files;
}
