/** The repository's config, with its bases, as the server resolves it. */

import { isConfigPath } from "../../core/config/location.ts";
import { type Resolution, resolveConfig } from "../../core/config/resolve.ts";
import { CONFIG_PATH, RUN_INIT, WORKFLOW_PATH } from "../support/installation.ts";
import { readFile, type Target } from "./target.ts";
import { fail, ok, type Verdict } from "./verdict.ts";

export function readConfig({ client, at }: Target): Promise<Resolution> {
  return resolveConfig(at, async (location) => {
    const [file = null] = await client.findFiles([location], "read");
    return file && "blob" in file ? client.configFile(location, file) : file;
  });
}

/** A `verify` that the owner gives to all of its repositories does not show that this one wants tasks. */
export async function wantsTasks(target: Target, resolution: Resolution): Promise<boolean> {
  if (resolution.ok && resolution.config.proof.others) return true;
  if (resolution.ok && resolution.config.verify.length > 0 && resolution.files.some(isConfigPath))
    return true;
  return (await readFile(target, WORKFLOW_PATH)) !== null;
}

export function judgeConfig(resolution: Resolution, hasTasks: boolean): Verdict {
  if (!resolution.ok) {
    const fix = "Correct it on the default branch. `slicewise config check FILE` checks it before you push.";
    return fail(resolution.problems.join("\n"), fix);
  }
  const { config, files } = resolution;
  if (config.proof.others && config.verify.length === 0 && config.proof.test === undefined) {
    return fail(
      "`proof.others` is on, but no command runs the tests, so people's pull requests can only be waived.",
      'Name one, as in `proof: { test: "npx vitest run {files}" }`.',
    );
  }
  if (hasTasks && config.verify.length === 0) {
    const fix = files[0] ? `Name your test command in ${files[0]}, as in \`verify: [npm test]\`.` : RUN_INIT;
    return fail(
      `${files[0] ? "`verify` is empty" : `There is no ${CONFIG_PATH}`}, so no task can start.`,
      fix,
    );
  }
  return ok(files.length > 0 ? `${files.join(" over ")} is valid.` : "There is none, so the defaults apply.");
}
