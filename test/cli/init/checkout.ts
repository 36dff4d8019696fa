import * as fs from "node:fs";
import { devNull, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { onTestFinished } from "vitest";
import { type Report, setUp } from "../../../src/cli/init/set-up.ts";
import { manifest } from "./trees.ts";

export const NODE = { "package.json": manifest(), "package-lock.json": "{}", ".gitignore": "node_modules\n" };

export const env = {
  PATH: process.env.PATH ?? "",
  GIT_CONFIG_GLOBAL: devNull,
  GIT_AUTHOR_NAME: "maintainer",
  GIT_COMMITTER_NAME: "maintainer",
  EMAIL: "maintainer@example.com",
};

export function emptyFolder() {
  const folder = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "slicewise init ")));
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  return folder;
}

export async function checkout(files: Record<string, string | Buffer> = NODE) {
  const root = emptyFolder();
  const sh = async (script: string, folder = "") =>
    (await execa("sh", ["-ec", script], { cwd: join(root, folder), env, extendEnv: false })).stdout;
  function write(path: string, content: string | Buffer) {
    fs.mkdirSync(dirname(join(root, path)), { recursive: true });
    fs.writeFileSync(join(root, path), content);
  }
  for (const [path, content] of Object.entries(files)) write(path, content);
  await sh("git init --quiet");
  const read = (path: string) => fs.readFileSync(join(root, path), "utf8");
  return { root, sh, write, read, init: (folder = "") => setUp(join(root, folder), undefined) };
}

export const outcomes = ({ files }: Report) =>
  Object.fromEntries(files.map(({ path, outcome }) => [path, outcome]));
export const commandsOf = ({ steps }: Report, id: string) => steps.find((step) => step.id === id)?.commands;
