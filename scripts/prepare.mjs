// Builds on install, so that the bin also works when installed from git. `npm ci --omit=dev` has no
// compiler, and leaves dist/ as it is.
import { existsSync } from "node:fs";

const has = (path) => existsSync(new URL(`../${path}`, import.meta.url));
const { npm_command: command, npm_config_global: isGlobal, npm_config_location: location } = process.env;

if (has("node_modules/esbuild")) {
  await import("./build.mjs");
} else if (!has("dist/cli/main.js") && (command === "pack" || isGlobal === "true" || location === "global")) {
  // Going on would make a package with no bin. For a git URL, npm passes --global on to the inner install
  // that should fetch the compiler, which instead links the global name to a clone that is about to be deleted.
  console.error(`Slicewise is not built, and its build tools are not installed.
In a checkout, run \`npm ci\` first.
npm cannot build a git URL during a global install, so pack it first:

  npm install --global "./$(npm pack --silent GIT_URL)"
`);
  process.exitCode = 1;
}
