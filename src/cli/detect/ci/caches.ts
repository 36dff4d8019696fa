/** The download caches that CI saves, and the steps that restore them. A key matches only with CI's own inputs. */

import { ACTIONS } from "../guess/actions.ts";
import type { Folder, Step } from "../guess/guess.ts";
import { HASHED_FILES, isKnown } from "./expressions.ts";
import type { CiStep } from "./jobs.ts";
import { plain } from "./toolchains.ts";

export interface Cache {
  readonly folders: readonly string[];
  /** These inputs are added to those of the toolchain's own step. */
  readonly inputs?: Step["with"];
  /** These steps follow the toolchain's step. */
  readonly steps: readonly Step[];
}

const DOWNLOADS =
  /^~\/(\.npm|\.cargo\/(registry|git)|go\/pkg\/mod|\.m2\/repository|\.nuget\/packages|\.bun\/install\/cache|\.gradle\/(caches\/modules-2|wrapper)|\.cache\/(pip|uv|yarn|composer|ms-playwright|Cypress))(?=\/|$)/;

/** The folder is made first, since the caching action's last step fails the job if it is missing. */
const made = (folder: string): Step[] => [{ name: "Make the cache's folder", run: `mkdir -p ${folder}` }];

export function cacheOf({ action, with: given }: CiStep, root: Folder): Cache | null {
  const keyed = (cache: string | boolean, folders: string[], steps: Step[] = []): Cache => ({
    folders,
    inputs: { cache, ...plain(given, ["cache-dependency-path"]) },
    steps,
  });
  switch (`${action} ${given.cache ?? ""}`.trim()) {
    case "actions/setup-node npm":
      return keyed("npm", ["~/.npm"]);
    case "actions/setup-node pnpm":
      return keyed("pnpm", ["~/.local/share/pnpm/store"], made('"$(pnpm store path --silent)"'));
    case "actions/setup-node yarn":
      return root.read("yarn.lock").includes("yarn lockfile v1") ? keyed("yarn", ["~/.cache/yarn"]) : null;
    case "actions/setup-python pip":
      return keyed("pip", ["~/.cache/pip"]);
    case "actions/setup-go":
    case "actions/setup-go true":
      return root.has("go.sum") || given["cache-dependency-path"] ? keyed(true, ["~/go/pkg/mod"]) : null;
    case "actions/setup-java maven":
      return keyed("maven", ["~/.m2/repository", ...(root.has("mvnw") ? ["~/.m2/wrapper"] : [])]);
    case "actions/setup-java gradle":
      return keyed("gradle", ["~/.gradle/caches/modules-2", "~/.gradle/wrapper"]);
    case "actions/setup-java sbt":
      return keyed("sbt", ["~/.ivy2/cache", "~/.cache/coursier"]);
    case "actions/setup-dotnet true":
      return keyed(true, ["~/.nuget/packages"], made("~/.nuget/packages"));
    case "astral-sh/setup-uv": {
      const key = plain(given, ["cache-dependency-glob", "cache-suffix", "prune-cache"]);
      const inputs = { "enable-cache": true, "save-cache": false, ...key };
      return given["enable-cache"] === "false" ? null : { folders: ["~/.cache/uv"], inputs, steps: [] };
    }
    case "actions/cache":
      return ownCache(given.path ?? "", given.key ?? "", given["restore-keys"] ?? "");
    default:
      return null;
  }
}

/** Every path is restored, since the list is a part of the cache's identity. Only downloads reach a workspace. */
function ownCache(path: string, key: string, restoreKeys: string): Cache | null {
  const paths = path.trim().split(/\s*\n\s*/);
  const folders = [...new Set(paths.flatMap((line) => DOWNLOADS.exec(line)?.[0] ?? []))];
  // Any other path could put files where the job itself would run them.
  const isSafe = (line: string): boolean =>
    /^[\w~./-]+$/.test(line) &&
    !line.includes("..") &&
    (DOWNLOADS.test(line) || /^(~\/\.(cache|gradle\/caches)\b|(\.\/)?(target|node_modules)\/?$)/.test(line));
  const [exact, fallback] = [keyOf(key), keyOf(restoreKeys)];
  if (folders.length === 0 || !exact || !paths.every(isSafe)) return null;
  const inputs = { path: paths.join("\n"), key: exact, ...(fallback && { "restore-keys": fallback }) };
  return {
    folders,
    steps: [{ name: `Restore ${folders.join(", ")}`, uses: ACTIONS.restoreCache, with: inputs }],
  };
}

/** Rewrites a cache's key for our workflow. `hashFiles` of plain patterns is the only expression that is kept. */
function keyOf(key: string): string | null {
  const fixed = key.replace(HASHED_FILES, (whole, list: string) =>
    /^ *'[\w*./-]+'( *, *'[\w*./-]+')* *$/.test(list) ? "" : whole,
  );
  if (!/^[\w .|/\n-]*$/.test(fixed) || !isKnown(fixed)) return null;
  return key.trim().replace(HASHED_FILES, (_whole, list: string) => `\${{ hashFiles(${list.trim()}) }}`);
}
