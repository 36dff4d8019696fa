/** Which folders of the runner's home may be copied to where the repository's code can read them. */

import { AGENTS } from "./agents.ts";

const FORM = /^~(?:\/(?!\.\.?(?:\/|$))[\w.@+-]+)+\/?$/;

/**
 * The places where tools keep credentials, and on the last line the Actions runner's folders. A cache may not
 * be such a place, hold one, or lie in one.
 */
export const CREDENTIALS = `
  .ssh .gnupg .config .aws .azure .kube .docker .password-store .pki .gemini
  .netrc .git-credentials .gitconfig .npmrc .yarnrc .yarnrc.yml .pypirc .pip
  .local/share/keyrings .local/share/uv/credentials .local/share/gem/credentials .cache/huggingface/token
  .m2/settings.xml .gradle/gradle.properties .gradle/init.d .sbt/.credentials .sbt/1.0 .ivy2/.credentials
  .cargo/credentials.toml .gem/credentials .bundle/config .composer/auth.json .nuget/NuGet .hex/hex.config
  .terraform.d/credentials.tfrc.json
  work runners actions-runner
`
  .trim()
  .split(/\s+/)
  .concat(Object.values(AGENTS).map((agent) => agent.settingsFolder));

/** For each folder that also holds credentials, the subfolder of downloads to suggest instead. */
const DOWNLOADS = new Map([
  [".m2", "~/.m2/repository"],
  [".gradle", "~/.gradle/caches"],
  [".cargo", "~/.cargo/registry"],
  [".ivy2", "~/.ivy2/cache"],
  [".sbt", "~/.sbt/boot"],
  [".nuget", "~/.nuget/packages"],
  [".composer", "~/.composer/cache"],
  [".bundle", "~/.bundle/cache"],
  [".hex", "~/.hex/packages"],
  [".cache", "~/.cache/pip"],
  [".local", "~/.local/share/pnpm/store"],
]);

/** Turns an entry such as `~/.npm/` into `.npm`. */
export function cachePath(entry: string): string {
  return entry.replace(/^~\/|\/$/g, "");
}

/** Says why `caches` cannot have this entry, and what to name instead. Returns null for a good entry. */
export function cacheProblem(entry: string): string | null {
  if (!FORM.test(entry)) return "Name one folder under the runner's home in each entry, such as ~/.npm.";
  const path = cachePath(entry);
  const overlaps = (other: string): boolean =>
    `${path}/`.startsWith(`${other}/`) || other.startsWith(`${path}/`);
  if (!CREDENTIALS.some(overlaps)) return null;
  return `${entry} can hold credentials, which the repository's code would then read. Name only a folder of downloads, such as ${DOWNLOADS.get(path) ?? "~/.npm"}.`;
}
