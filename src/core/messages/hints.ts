import { code } from "../markdown/write/defuse.ts";
import { inWords } from "./format.ts";

/** What a workspace lacks that a repository's own CI may have, each with the setting that brings it. */

const CONFIG = "`.github/slicewise.yml`";
const WORKFLOW = "both jobs of `.github/workflows/slicewise.yml`";

export const TIME = `The time limit was reached. Raise \`limits.runMinutes\` in ${CONFIG}.`;
export const HISTORY = `It seems to need git's history or tags, and a workspace has only recent commits. Set \`checkout: { history: full }\` in ${CONFIG}.`;
export const LFS = `This repository uses Git LFS, and a workspace has only the pointers. If the commands read those files, set \`checkout: { lfs: true }\` in ${CONFIG}.`;
export const DOCKER = `It seems to need Docker. \`docker: true\` in ${CONFIG} gives verification that, at a price: \`network.mode\` must be \`open\`, the code under test can forge its own result, and builders still cannot run those tests. A database under \`services:\` in ${WORKFLOW} has neither drawback.`;
export const PROGRAM = `A program is missing. Add the step that installs it to ${WORKFLOW}, or install it under \`setup\` in ${CONFIG}.`;
export const READ_ONLY = `A command needs \`sudo\`, or writes outside the workspace and \`HOME\`. Make it a step in ${WORKFLOW}.`;
export const PROXIED = `If it passes elsewhere, the restricted network may be the cause: commands have only loopback, and proxy variables that can upset a test which mocks HTTP. Start such a command with \`export NO_PROXY='*' no_proxy='*';\`, or set \`network.mode: open\` in ${CONFIG}.`;

export function submodules(paths: readonly string[]): string {
  return `A workspace does not have this repository's submodules (${inWords(paths.map(code), 5)}). If the commands need them, set \`checkout: { submodules: true }\` in ${CONFIG}.`;
}

export function service(name: string | undefined): string {
  return `It seems to need ${name ?? "a server"}, which is not running. Add it under \`services:\` in ${WORKFLOW}. In ${CONFIG}, give its port under \`services\`, and any variables that lead to it under \`env\`. Your own application needs only \`services\` there, with \`run\`.`;
}
