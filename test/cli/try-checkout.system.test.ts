import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { need, PATH } from "../support/need.ts";

const AGENT = ["--agent-command", "node test/cli/one-slice-agent.mjs"];

/** `shop` has a tag, and the submodule `lib`, which has `inner`. Their URLs lead nowhere. */
async function startRepositories(config: string) {
  const home = await mkdtemp(join(tmpdir(), "slicewise-checkout-"));
  onTestFinished(() => rm(home, { recursive: true }));
  const options = { env: { PATH, HOME: home, GIT_CONFIG_NOSYSTEM: "1" }, extendEnv: false };
  const sh = async (script: string) => (await execa("sh", ["-ec", script], { ...options, cwd: home })).stdout;
  await sh(`
    git config --global user.name maintainer; git config --global user.email maintainer@example.invalid
    git init -q -b master shop; git init -q shop/lib; git init -q shop/lib/inner
    declare_submodule() {
      git config -f .gitmodules submodule.$1.path $1
      git config -f .gitmodules submodule.$1.url git@example.invalid:acme/$1.git
    }
    cd shop/lib/inner; echo deep > file; git add -A; git commit -qm Start
    cd ..; declare_submodule inner; git add -A; git commit -qm Start
    cd ..; declare_submodule lib; echo old > old.txt; mkdir test .github; echo true > test/base.sh
    git add -A; git commit -qm "Start. Fixes #1"; git tag -am One v1.0.0
    cat > .github/slicewise.yml <<'END'\n${config}\nEND`);
  const args = ["dist/cli/main.js", "try", join(home, "shop"), "--issue", "Say hello", "--yes", ...AGENT];
  const slicewiseTry = () =>
    execa(process.execPath, args, { ...options, reject: false, stdin: "ignore", timeout: 290_000 });
  return { sh, slicewiseTry };
}

test("a trial's jobs get the history, tags, submodules and LFS files of a local repository", async (context) => {
  need(context, "git-lfs", "version");
  const { sh, slicewiseTry } = await startRepositories(`
checkout: { history: full, submodules: true, lfs: true }
research: quick
verify: ["git describe origin/master | grep ^v1.0.0- && grep deep lib/inner/file && grep -x real data.bin"]`);
  await sh(`cd shop; git lfs install --local; git lfs track '*.bin'; echo real > data.bin
    git add .gitattributes data.bin; git commit -qm "Add data"`);

  const { exitCode, stdout, stderr } = await slicewiseTry();
  expect({ exitCode, stderr }, stdout).toEqual({ exitCode: 0, stderr: "" });
  expect(await sh("git -C shop diff --name-only master slicewise-try-say-hello")).toBe(
    "greet\nold.txt\ntest/greet.sh",
  );
}, 300_000);

test("a submodule that is not checked out is refused with the command that mends it", async () => {
  const { sh, slicewiseTry } = await startRepositories("{ checkout: { submodules: true }, verify: [ls] }");
  await sh("rm -rf shop/lib/inner/.git");

  expect(await slicewiseTry()).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/lib\/inner is not checked out.*git submodule update --init --recursive/),
  });
});
