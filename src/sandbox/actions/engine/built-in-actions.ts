import { mkdir, readdir, readFile, stat } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import type { Variables } from "../../../expressions/evaluate.ts";
import { runProgram, type StepPlace } from "./step-process.ts";

type Action = (inputs: Variables, place: StepPlace) => Promise<void>;

const BUILT_IN = new Map<string, Action>([
  ["actions/checkout", checkout],
  ["actions/upload-artifact", uploadArtifact],
]);

export async function runBuiltInAction(uses: string, inputs: Variables, place: StepPlace): Promise<void> {
  const action = BUILT_IN.get(/^([^@]+)@./.exec(uses)?.[1] ?? "");
  if (!action) {
    throw new Error(
      `The stand-in cannot run ${uses}. It runs \`run:\` steps, local Node actions, set-up actions and ${[...BUILT_IN.keys()].join(", ")}, each with a version.`,
    );
  }
  await action(inputs, place);
}

function acceptOnly(inputs: Variables, known: readonly string[]): void {
  const unknown = Object.keys(inputs).filter((name) => !known.includes(name));
  if (unknown.length > 0) {
    throw new Error(
      `The stand-in's copy of this action lacks ${unknown.join(", ")}. It takes ${known.join(", ")}.`,
    );
  }
}

async function checkout(inputs: Variables, place: StepPlace): Promise<void> {
  acceptOnly(inputs, ["ref", "path", "fetch-depth", "persist-credentials"]);
  const { serverUrl, repository, sha } = place.request;
  const cwd = resolve(place.workspace, inputs.path ?? "");
  await mkdir(cwd, { recursive: true });

  const credentials = Buffer.from(`x-access-token:${place.job.token}`).toString("base64");
  place.log.mask(credentials);
  const [key, header] = [`http.${serverUrl}/.extraheader`, `AUTHORIZATION: basic ${credentials}`];
  const git = (args: readonly string[], env: Variables = {}): Promise<void> =>
    runProgram(place, "git", args, {
      cwd,
      env: { GIT_CONFIG_NOSYSTEM: "1", GIT_TERMINAL_PROMPT: "0", ...env },
    });

  const depth = inputs["fetch-depth"] || "1";
  const shallow = depth === "0" ? [] : [`--depth=${depth}`];
  await git(["init", "--quiet", "--template="]);
  await git(["remote", "add", "origin", `${serverUrl}/${repository}.git`]);
  await git(
    ["fetch", "--quiet", "--no-tags", "--no-auto-gc", ...shallow, "--", "origin", inputs.ref || sha],
    {
      GIT_CONFIG_COUNT: "1",
      GIT_CONFIG_KEY_0: key,
      GIT_CONFIG_VALUE_0: header,
    },
  );
  await git(["checkout", "--quiet", "--force", "--detach", "FETCH_HEAD"]);
  if (inputs["persist-credentials"] !== "false") await git(["config", key, header]);
}

async function uploadArtifact(inputs: Variables, place: StepPlace): Promise<void> {
  acceptOnly(inputs, ["name", "path", "if-no-files-found", "retention-days", "include-hidden-files"]);
  const path = inputs.path?.trim();
  if (!path) throw new Error("Input required and not supplied: path");
  if (/[\n*?[]/.test(path))
    throw new Error("The stand-in uploads one file or directory, not patterns or lists.");

  const files = new Map<string, Uint8Array>();
  for (const [name, file] of await filesAt(resolve(place.workspace, path))) {
    const hidden = name.split("/").some((part) => part.startsWith("."));
    if (!hidden || inputs["include-hidden-files"] === "true") files.set(name, await readFile(file));
  }
  if (files.size > 0) return place.job.uploadArtifact(inputs.name || "artifact", files);

  const message = `No files were found with the provided path: ${path}. No artifacts will be uploaded.`;
  if (inputs["if-no-files-found"] === "error") throw new Error(message);
  place.log.write(message);
}

/** Each file's name in the archive, and its path on disk. */
async function filesAt(path: string): Promise<[string, string][]> {
  const stats = await stat(path).catch(() => null);
  if (!stats) return [];
  if (stats.isFile()) return [[basename(path), path]];

  const files: [string, string][] = [];
  for (const name of (await readdir(path, { recursive: true })).sort()) {
    if ((await stat(join(path, name))).isFile()) files.push([name, join(path, name)]);
  }
  return files;
}
