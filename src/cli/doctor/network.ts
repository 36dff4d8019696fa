/** Whether the workflow can give the restricted network that the config asks for. */

import { isRestricted } from "../../core/config/network.ts";
import type { Config } from "../../core/config/schema.ts";
import { servicesOf } from "../../core/config/services.ts";
import { FIRST_FREE_PORT, localPortsIn } from "../../ticket/network.ts";
import { CONFIG_PATH, WORKFLOW_PATH } from "../support/installation.ts";
import { type Verdict, warn } from "./verdict.ts";
import { type Job, usesAction } from "./workflow-file.ts";

const REFUSES = "so it will refuse every ticket under `network.mode: restricted`";
const OR_OPEN = "Or set `network.mode` to `open`.";

const ISOLATION_STEP = [
  "+      - name: Set up isolation",
  "+        run: |",
  "+          sudo apt-get update -qq",
  "+          sudo apt-get install -qq --no-install-recommends bubblewrap",
  "+          sudo sysctl --ignore kernel.apparmor_restrict_unprivileged_userns=0",
];

export function networkPatches(jobs: readonly Job[], config: Config): Verdict[] {
  if (isRestricted(config)) return [...jobs.flatMap(judgeJob), ...judgePorts(jobs, config)];
  if (config.network.allow.length === 0) return [];
  const fix = "Set `network.mode` to `restricted`, or remove `network.allow`.";
  return [warn("`network.allow` has no effect, since the network is open.", fix)];
}

/** A sandbox has only the runner's ports that the config names, and cannot open a low one. */
function judgePorts(jobs: readonly Job[], config: Config): Verdict[] {
  const named = [...servicesOf(config).map(({ port }) => port), ...localPortsIn(config.network.allow)];
  return [...new Set([...named, ...jobs.flatMap(({ ports }) => ports)])].flatMap((port) => {
    if (port < FIRST_FREE_PORT)
      return warn(
        `A service has port ${port}, which a restricted network cannot open.`,
        `Give it a port of ${FIRST_FREE_PORT} or above. ${OR_OPEN}`,
      );
    if (named.includes(port)) return [];
    return warn(
      `The workflow starts a service on port ${port}, which a restricted network keeps from commands.`,
      `Give that port under \`services\` in ${CONFIG_PATH}.`,
    );
  });
}

/** A runner of the team's own may have bubblewrap already, so only `doctor --run` can tell there. */
function judgeJob({ name, runsOn = "", steps, hasContainer }: Job): Verdict[] {
  const lacks = (what: string, lines: readonly string[]): Verdict[] => [
    warn(
      `The job \`${name}\` ${what}, ${REFUSES}.`,
      [`Change ${WORKFLOW_PATH}, in that job:`, ...lines, OR_OPEN].join("\n"),
    ),
  ];
  if (/^(?:macos|windows)-/.test(runsOn))
    return lacks("does not run on Linux", [`-    runs-on: ${runsOn}`, "+    runs-on: ubuntu-24.04"]);
  if (steps.find(usesAction)?.with?.isolation === "off")
    return lacks("turns isolation off", ["-          isolation: off"]);
  if (hasContainer) {
    const fix = `Remove \`container\` from that job, and install its tools in steps. ${OR_OPEN}`;
    return [
      warn(
        `The job \`${name}\` runs in a container, which seldom lets bubblewrap restrict the network.`,
        fix,
      ),
    ];
  }
  // Another action may be what installs it.
  const mayInstall = steps.some(({ run = "", uses = "", with: inputs }) =>
    /bubblewrap|bwrap/.test(`${run} ${uses} ${JSON.stringify(inputs)}`),
  );
  return runsOn.startsWith("ubuntu-") && !mayInstall
    ? lacks("does not install bubblewrap", [...ISOLATION_STEP, "       - name: Run the ticket"])
    : [];
}
