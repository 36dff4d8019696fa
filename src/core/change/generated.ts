import type { Config } from "../config/schema.ts";
import { matchesAny } from "../model/path-patterns.ts";
import { isLockfile } from "./manifests.ts";

/** Whether a tool writes this file, so that it is left out of size limits and reviews. */
export function isGenerated(path: string, config: Pick<Config, "generated">): boolean {
  return isLockfile(path) || matchesAny(path, config.generated);
}
