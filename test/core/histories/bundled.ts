import { mkdtempSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import type { play } from "./play.ts";

/** Under the test runner each use of an import is a getter's call, which makes the rules far slower. */
export function bundledPlay() {
  const folder = mkdtempSync(join(tmpdir(), "slicewise-histories-"));
  const outfile = join(folder, "play.cjs");
  try {
    const entryPoints = [fileURLToPath(new URL("play.ts", import.meta.url))];
    buildSync({ entryPoints, outfile, bundle: true, platform: "node", format: "cjs" });
    return (createRequire(import.meta.url)(outfile) as { play: typeof play }).play;
  } finally {
    rmSync(folder, { recursive: true });
  }
}
