import { once } from "node:events";
import type { Command } from "commander";
import type { Site } from "../site/site.ts";
import { agentCommandOption } from "../support/agent-command.ts";
import { shellQuote } from "../support/shell-quote.ts";
import { requireStandIn } from "../support/stand-in-installed.ts";
import { stopSignal } from "../support/stop-signal.ts";

interface SandboxOptions {
  readonly json?: boolean;
  readonly external?: boolean;
  readonly agentCommand?: string;
}

export function addSandboxCommand(program: Command): void {
  program
    .command("sandbox")
    .description("keep the App and a local stand-in for GitHub up, for any GitHub client to drive")
    .option("--json", "print one line of JSON when ready")
    .option("--external", "do not start the App; print the variables that `slicewise serve` needs")
    .addOption(agentCommandOption())
    .action(runSandbox);
}

async function runSandbox({ json, external, agentCommand }: SandboxOptions): Promise<void> {
  requireStandIn("sandbox");
  const signal = stopSignal();
  const [{ sampleProject }, { startSite }] = await Promise.all([
    import("../site/sample.ts"),
    import("../site/site.ts"),
  ]);
  await using site = await startSite(await sampleProject(agentCommand), { external, onError: console.error });
  const { access } = site;
  console.log(json ? JSON.stringify(access) : instructions(access, agentCommand === undefined));
  if (!signal.aborted) await once(signal, "abort");
}

function instructions(access: Site["access"], isScripted: boolean): string {
  const { api, graphql, git, repo, tokens, dashboard, env } = access;
  const curl = `curl -H 'Authorization: Bearer ${tokens.maintainer}' ${api}/repos/${repo}/issues/1`;
  const variables = Object.entries(env ?? {}).map(([name, value]) => `  ${name}=${shellQuote(value)} \\`);
  return [
    `A stand-in for GitHub is serving ${repo}.${isScripted ? " Its agent is scripted, and calls no model." : ""}`,
    "",
    `  REST     ${api}`,
    `  GraphQL  ${graphql}`,
    `  git      ${git}`,
    "",
    "Tokens, which are also the passwords for git:",
    ...Object.entries(tokens).map(([login, token]) => `  ${login.padEnd(18)} ${token}`),
    ...(env ? ["", "Start the App in another terminal:", ...variables, "  slicewise serve"] : []),
    "",
    "Start the task:",
    `  ${curl}/labels --json '{"labels":["slicewise"]}'`,
    "Watch it in the dashboard:",
    `  ${dashboard}`,
    "Read its status, and then its plan:",
    `  ${curl}/comments`,
    "Accept the plan, and later the result:",
    `  ${curl}/comments --json '{"body":"/uat accept"}'`,
    "",
    "Ctrl-C stops the sandbox and deletes all that is in it.",
  ].join("\n");
}
