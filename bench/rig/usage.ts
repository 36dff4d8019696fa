import { readFileSync } from "node:fs";

export interface Usage {
  readonly cpuSeconds: number;
  readonly peakMegabytes: number;
}

/** What this process has used since it started. */
export function usage(): Usage {
  const { user, system } = process.cpuUsage();
  return { cpuSeconds: (user + system) / 1e6, peakMegabytes: (peakKibibytes() * 1024) / 1e6 };
}

function peakKibibytes(): number {
  if (process.platform !== "linux") return process.resourceUsage().maxRSS;
  // On Linux, `maxRSS` starts from the size of the process that forked this one.
  return Number(/VmHWM:\s*(\d+)/.exec(readFileSync("/proc/self/status", "utf8"))?.[1]);
}
