import { setFlagsFromString } from "node:v8";

/**
 * With memory to spare, V8 lets garbage pile up to three times what is live before it collects. This sets
 * the whole process's policy, so it is for the server's own process and not for one that merely holds an App.
 */
export function keepHeapSmall(): void {
  setFlagsFromString("--heap-growing-percent=50");
}
