import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

/** The test runner leaves whatever is under node_modules to Node. */
const CACHE = fileURLToPath(new URL("../../node_modules/.cache/", import.meta.url));

/**
 * Loads a module, and all of our code that it imports, as one file. Under the test runner each use of an import
 * is a getter's call, which makes the rules far slower.
 */
export async function importBundled<Module>(entry: URL): Promise<Module> {
  mkdirSync(CACHE, { recursive: true });
  const folder = mkdtempSync(join(CACHE, "bundle-"));
  const outfile = join(folder, "bundle.mjs");
  try {
    const entryPoints = [fileURLToPath(entry)];
    buildSync({
      entryPoints,
      outfile,
      bundle: true,
      platform: "node",
      target: "node20",
      format: "esm",
      packages: "external",
    });
    return await import(outfile);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
