import { devNull } from "node:os";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { PATH } from "./need.ts";
import { temporaryFolder } from "../store/fixtures.ts";

/** A shell in a fresh clone from the stand-in. Its gh has no settings of its own, and sends everything there. */
export async function openTerminal(gitUrl: string, token: string) {
  const home = temporaryFolder();
  const clone = join(home, "clone");
  const remote = Object.assign(new URL(gitUrl), { username: "maintainer", password: token });
  const env = {
    PATH: `${dirname(process.execPath)}:${PATH}`,
    HOME: home,
    GIT_CONFIG_GLOBAL: devNull,
    GIT_CONFIG_NOSYSTEM: "1",
    GH_HOST: "github.localhost",
    HTTP_PROXY: remote.origin,
    HTTPS_PROXY: remote.origin,
    NO_PROXY: remote.hostname,
    GH_TOKEN: token,
    GH_REPO: remote.pathname.slice(1, -".git".length),
    GH_NO_UPDATE_NOTIFIER: "1",
    DO_NOT_TRACK: "1",
  };
  const identity = ["-c", "user.name=maintainer", "-c", "user.email=maintainer@example.com"];
  await execa("git", ["clone", ...identity, remote.href, clone], { env, extendEnv: false });
  const type = async (command: string) =>
    (await execa("sh", ["-ec", command], { cwd: clone, env, extendEnv: false, stdin: "ignore" })).stdout;
  return { clone, env, type };
}
