// Installs test/tools, unless what is there came from the same lockfile.
import { execSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";

const folder = new URL("../test/tools/", import.meta.url);
const stamp = new URL("node_modules/.installed-lock.json", folder);
const lock = readFileSync(new URL("package-lock.json", folder), "utf8");

if (!existsSync(stamp) || readFileSync(stamp, "utf8") !== lock) {
  console.log("Installing the test tools (about 1.2 GB, once).");
  execSync("npm ci", { cwd: folder, stdio: "inherit" });
  writeFileSync(stamp, lock);
}
