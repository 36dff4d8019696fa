// Builds on install, so that the bin also works when installed from git. `npm ci --omit=dev` has no
// compiler, and leaves dist/ as it is.
import { existsSync } from "node:fs";

if (existsSync(new URL("../node_modules/esbuild", import.meta.url))) await import("./build.mjs");
