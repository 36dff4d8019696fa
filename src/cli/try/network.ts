import { isRestricted } from "../../core/config/network.ts";
import type { Config } from "../../core/config/schema.ts";
import type { SignIn } from "../site/site.ts";

/**
 * A trial restricts the network where its jobs are isolated anyway. Elsewhere the restriction would refuse to run
 * without bubblewrap, or hide the person's own agent from its job, so the trial is open and says so.
 */
export function withTrialNetwork(
  config: Config,
  { secrets, variables }: SignIn,
): { config: Config; remarks: string[] } {
  const setting = variables.SLICEWISE_ISOLATION;
  const isIsolated = setting === "on" || (setting !== "off" && Object.keys(secrets).length > 0);
  if (!isRestricted(config) || isIsolated) return { config, remarks: [] };
  return {
    config: { ...config, network: { mode: "open", allow: [] } },
    remarks: [
      "The network is open in this trial, though it is restricted on GitHub. To restrict it here, on Linux with bubblewrap, set SLICEWISE_ISOLATION=on.",
    ],
  };
}
