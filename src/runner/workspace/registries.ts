/**
 * Asks the package managers where they download from, so that a project with no dependency yet can add one.
 * Everything runs in the sandbox, and sees the settings that `setup` would. Its output may hold a password, so
 * only hosts are taken from it.
 */

import { basename, dirname, join } from "node:path";
import { entryFor, hostProblem } from "../../ticket/network.ts";
import type { Store } from "../checkout/store.ts";
import { git } from "../support/git.ts";
import { runShell } from "../support/process.ts";
import type { Work } from "../work.ts";
import type { Workspace } from "./workspace.ts";

const ASK_TIMEOUT_MS = 60_000;
const MAX_ANSWER_BYTES = 4 * 1024 * 1024;
const MAX_FOLDERS = 5;

/** Unlike `cat`, this ends each file's last line. */
const SHOW = "grep -hs ''";
const COMMENTS = /<!--[^]*?-->|(?:^|\s)(?:#|;).*/g;
const ADDRESS = /https?:\/\/[^\s"'<>,|]+/g;

interface Ecosystem {
  readonly manifest: RegExp;
  /** Commands that print settings, each with the parts of its output that name registries. */
  readonly settings: Readonly<Record<string, RegExp>>;
  /** Where no setting names the host that serves the files, this downloads one package, and runs none of it. */
  readonly sample?: string;
}

const ECOSYSTEMS: readonly Ecosystem[] = [
  {
    manifest: /^package\.json$/,
    settings: {
      // npm refuses to answer in a project that asks for another package manager.
      "npm config list --json || (cd / && npm config list --json)": /registry": .*/g,
      [`${SHOW} .npmrc .yarnrc .yarnrc.yml bunfig.toml`]:
        /^(?!.*publish).*registry(?:Server)?"?\s*[=: ].*/gim,
      "test -e yarn.lock && { yarn config get registry; yarn config get npmRegistryServer; }": /^http.*/gm,
    },
  },
  {
    manifest: /^(pyproject\.toml|setup\.py|Pipfile|requirements.*\.txt)$/,
    settings: {
      "python3 -m pip config list; env": /^(?:.*\.(?:extra-)?index-url|UV_\w*INDEX\w*)=.*/gm,
      [`${SHOW} requirements*.txt`]: /^\s*(?:-i|-f|--(?:extra-)?index-url|--find-links)\b.*/gm,
      [`${SHOW} pyproject.toml uv.toml Pipfile`]:
        /^\s*(?:extra-)?index-url\s*=.*|^\s*url(?<=^\[\[[\w.]*(?:index|source)\]\][^[]*)\s*=.*/gm,
    },
    sample:
      "python3 -m pip download --no-deps --only-binary :all: --retries 0 --dest /tmp pip || uv pip compile --no-build - <<< pip",
  },
  {
    manifest: /^Cargo\.toml$/,
    settings: {
      [`${SHOW} .cargo/config.toml ~/.cargo/config.toml; env`]:
        /(?:\bindex|^\s*registry|^CARGO_\w+_INDEX)\s*=.*/gm,
    },
    sample:
      "cargo init --vcs none /tmp/sample && echo 'libc = \"0.2\"' >> /tmp/sample/Cargo.toml && cargo fetch --manifest-path /tmp/sample/Cargo.toml",
  },
  {
    manifest: /^go\.mod$/,
    // GOSUMDB is `off`, or a host with an optional key, which an address may follow.
    settings: { "go env GOPROXY; go env GOSUMDB | sed -E '/^off$| /!s|^([^+]+).*|https://\\1|'": /.+/g },
  },
  {
    manifest: /^pom\.xml$/,
    settings: {
      [`${SHOW} pom.xml .mvn/settings.xml ~/.m2/settings.xml`]:
        /<(repositories|pluginRepositories|mirrors)>[^]*?<\/\1>/g,
    },
  },
  { manifest: /^Gemfile$/, settings: { [`${SHOW} Gemfile`]: /^\s*source\b.*/gm } },
  { manifest: /^composer\.json$/, settings: { "composer --no-plugins config repositories": /.+/g } },
  {
    manifest: /\.(sln|[cf]sproj)$/,
    settings: {
      [`${SHOW} [Nn]u[Gg]et.[Cc]onfig ~/.nuget/NuGet/NuGet.Config`]:
        /<packageSources>[^]*?<\/packageSources>/g,
    },
  },
];

/** In a learning run, records the hosts that the settings name. With `takesSamples`, also those that they lead to. */
export async function learnRegistries(
  work: Work,
  store: Store,
  { dir, env, wrapper }: Workspace,
  { takesSamples }: { takesSamples: boolean },
): Promise<void> {
  if (work.ticket.network?.mode !== "learning" || work.signal.aborted) return;
  const ask = async (folder: string, command: string): Promise<string> => {
    const signal = AbortSignal.any([work.signal, AbortSignal.timeout(ASK_TIMEOUT_MS)]);
    const options = { cwd: join(dir, folder), env, wrapper, signal, maxStdout: MAX_ANSWER_BYTES };
    // Most of the files and tools are absent from any one project.
    return (await runShell(`{ ${command}; } || true`, options)).stdout.toString();
  };

  const listing = await git({ ...store, signal: work.signal }, [
    "ls-tree",
    "-rz",
    "--name-only",
    work.ticket.head,
  ]);
  const paths = listing.toString().split("\0");
  for (const { manifest, settings, sample } of ECOSYSTEMS) {
    for (const folder of topFolders(paths.filter((path) => manifest.test(basename(path))))) {
      for (const [command, parts] of Object.entries(settings)) {
        work.isolation.network?.learn(hostsIn(await ask(folder, command), parts));
      }
      if (sample && takesSamples) await ask(folder, sample);
    }
  }
}

/** Deeper manifests are a workspace's members, which share its settings, or else examples and fixtures. */
function topFolders(manifests: readonly string[]): string[] {
  const depthOf = (path: string): number => path.split("/").length;
  const top = manifests.reduce((least, path) => Math.min(least, depthOf(path)), Number.POSITIVE_INFINITY);
  return [...new Set(manifests.filter((path) => depthOf(path) === top).map(dirname))].slice(0, MAX_FOLDERS);
}

function hostsIn(text: string, parts: RegExp): string[] {
  const addresses = text.replace(COMMENTS, "").match(parts)?.join("\n").match(ADDRESS) ?? [];
  return addresses.flatMap((address) => {
    const url = URL.parse(address);
    const entry = url && entryFor({ host: url.hostname, port: Number(url.port || 443) });
    return entry && !entry.startsWith("*") && !hostProblem(entry) ? [entry] : [];
  });
}
