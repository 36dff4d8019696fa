// Usage: install-test-tools.mjs FOLDER...
// Installs the packages of each test/FOLDER, unless what is there came from the same lockfile.
import { execSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";

for (const name of process.argv.slice(2)) {
  const folder = new URL(`../test/${name}/`, import.meta.url);
  const stamp = new URL("node_modules/.installed-lock.json", folder);
  const lock = readFileSync(new URL("package-lock.json", folder), "utf8");

  if (!existsSync(stamp) || readFileSync(stamp, "utf8") !== lock) {
    console.log(`Installing the packages of test/${name}, once.`);
    execSync("npm ci --no-audit --no-fund", { cwd: folder, stdio: "inherit" });
    writeFileSync(stamp, lock);
  }
}
