import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { describeInNetns } from "../support/netns.ts";
import { type Origin, startOrigin, TOKEN, verifyTicket } from "./origin.ts";
import { installedAction } from "./programs.ts";
import { need, needBubblewrap, PATH } from "../support/need.ts";

function runIn(origin: Origin, program: string, args: string[]) {
  const env = { PATH, HOME: join(origin.root, "home"), ACT_DISABLE_VERSION_CHECK: "1" };
  return execa(program, args, { cwd: origin.repo, env, extendEnv: false, reject: false, all: true });
}

// docs/use/init.md explains the two findings that stand.
describeInNetns("the workflow, under other people's tools", import.meta.url, () => {
  const installed = installedAction();

  test("actionlint finds only that it does not know cache-mode", async (context) => {
    need(context, "actionlint", "-version");
    await using origin = await startOrigin(installed);
    const { stdout } = await runIn(origin, "actionlint", ["-oneline"]);

    expect(stdout.split("\n")).toEqual([expect.stringContaining('unexpected key "cache-mode"')]);
  });

  test("zizmor, at its most pedantic, finds only that the secrets are in no environment", async (context) => {
    need(context, "zizmor", "--version");
    await using origin = await startOrigin(installed);
    const { stdout } = await runIn(origin, "zizmor", [
      "--offline",
      "--persona=pedantic",
      "--format=json",
      ".",
    ]);

    expect([...new Set(JSON.parse(stdout).map((finding: any) => finding.ident))]).toEqual([
      "secrets-outside-env",
    ]);
  });

  test("act runs a verification in host mode, isolated, up to the upload", async (context) => {
    need(context, "act", "--version");
    needBubblewrap(context);
    const workflow = ".github/workflows/slicewise.yml";
    // act refuses the key, as actionlint does.
    await using origin = await startOrigin({
      ...installed,
      [workflow]: installed[workflow].replace(/^cache-mode.*/m, ""),
    });

    // The real upload-artifact would have to be downloaded.
    const upload = join(origin.root, "upload");
    const uploaded = join(origin.root, "result.json");
    mkdirSync(upload);
    writeFileSync(join(upload, "action.yml"), "name: upload\nruns: { using: node20, main: index.cjs }\n");
    writeFileSync(
      join(upload, "index.cjs"),
      `if (process.env["INPUT_IF-NO-FILES-FOUND"] !== "ignore")
        require("fs").copyFileSync(process.env.INPUT_PATH, "${uploaded}");`,
    );

    const ticket = verifyTicket(origin.head, { commands: ["echo verified"] });
    const inputs = { id: ticket.id, kind: ticket.kind, blob: origin.upload(ticket) };
    const env = {
      GITHUB_API_URL: origin.url,
      GITHUB_SERVER_URL: origin.url,
      GITHUB_REPOSITORY: "owner/sample",
    };
    const { all, exitCode } = await runIn(origin, "act", [
      "workflow_dispatch",
      "--platform=ubuntu-24.04=-self-hosted",
      "--no-cache-server",
      "--action-offline-mode",
      "--container-daemon-socket=-",
      `--local-repository=${/actions\/upload-artifact@\w+/.exec(installed[workflow])?.[0]}=${upload}`,
      `--secret=GITHUB_TOKEN=${TOKEN}`,
      ...Object.entries(inputs).map(([name, value]) => `--input=${name}=${value}`),
      ...Object.entries(env).map(([name, value]) => `--env=${name}=${value}`),
    ]);

    expect(all).toContain("run isolated");
    expect(exitCode, all).toBe(0);
    expect(JSON.parse(readFileSync(uploaded, "utf8")).commands).toMatchObject([{ output: "verified\n" }]);
  });
});
