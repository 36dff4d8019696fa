import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test, vi } from "vitest";
import { inProject } from "../runner/programs.ts";
import { temporaryFolder } from "../store/fixtures.ts";
import { freePort } from "../support/free-port.ts";
import { PATIENTLY } from "../support/serve.ts";
import { startGitHub, variables } from "./host.ts";

test("`probot run` finds the built package by its name, and runs it beside another app", async () => {
  const { github, raiseBlocker, gate } = await startGitHub();
  // Probot takes port 0 to mean 3000.
  const port = await freePort();
  const folder = temporaryFolder();
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(inProject(""), join(folder, "node_modules/slicewise"));
  writeFileSync(join(folder, "package.json"), JSON.stringify({ probot: { apps: ["slicewise"] } }));
  writeFileSync(
    join(folder, "other.mjs"),
    'export default (app) => app.on("issue_comment", () => app.log.info("The other app heard."));',
  );
  const env = {
    ...variables(),
    APP_ID: String(github.app.id),
    PRIVATE_KEY: github.app.privateKey,
    WEBHOOK_SECRET: github.app.webhookSecret,
    GITHUB_API_URL: github.apiUrl,
    HOST: "127.0.0.1",
    PORT: String(port),
  };
  const command = [inProject("node_modules/probot/bin/probot.js"), "run", "./other.mjs"];
  const child = execa(process.execPath, command, {
    cwd: folder,
    env,
    extendEnv: false,
    reject: false,
    all: true,
  });
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await child;
  });
  let log = "";
  child.all.on("data", (chunk) => void (log += chunk));
  const logged = (text: string) => vi.waitFor(() => expect(log).toContain(text), PATIENTLY);
  await Promise.race([logged("Listening on"), child]);
  expect(log).toContain("Running as slicewise[bot].");

  github.setWebhookUrl(`http://127.0.0.1:${port}/api/github/webhooks`);
  await raiseBlocker();

  await vi.waitFor(async () => expect(await gate()).toBe("failure"), PATIENTLY);
  await logged("The other app heard.");
  expect((await fetch(`http://127.0.0.1:${port}/readyz`)).status).toBe(200);
});
