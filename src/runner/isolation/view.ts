/** Which of the machine's files an isolated program sees. All that is not listed here is absent. */

import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import { commandEnvironment } from "../environment.ts";
import type { Job } from "../job.ts";

export interface Access {
  readonly write?: readonly string[];
  readonly read?: readonly string[];
  /** Files to run. What they are installed with becomes readable too. */
  readonly programs?: readonly string[];
}

const SYSTEM = [
  "/usr",
  "/bin",
  "/sbin",
  "/lib",
  "/lib32",
  "/lib64",
  "/etc",
  "/opt",
  "/sys",
  "/snap",
  "/nix/store",
];
const KERNEL = ["--proc", "/proc", "--dev", "/dev"];
const DISTRIBUTION_BIN = /^(\/usr)?\/s?bin$/;
const PROGRAM_FOLDERS = new Set(["bin", "sbin", "shims", ".bin"]);
/** Even to a read-only socket one can connect: /run has Docker's, and /tmp the Actions runner's debug port. */
const SHARED = ["/tmp", "/var/tmp", "/run", "/var/run", "/home"];

/** Returns a function that gives bubblewrap's mount flags. */
export function createView(job: Job, named: readonly string[]): (access: Access) => string[] {
  // The Actions runner keeps its own credentials beside the Node.js that runs this file.
  const runnerRoot = /^(.+)\/externals\/node[^/]*\/bin\/node$/.exec(process.execPath)?.[1];
  const hidden = real([job.env.HOME, job.tempDir, runnerRoot, tmpdir()]).filter(
    (dir) => !SYSTEM.some((system) => isWithin(system, dir)),
  );
  const isShowable = (path: string): boolean => {
    const [target] = real([path]);
    if (!target || /^\/(proc|dev)(\/|$)/.test(target) || statSync(target).isSocket()) return false;
    return ![...hidden, ...SHARED].some((dir) => isWithin(dir, target));
  };
  const inSystem = (path: string): boolean => SYSTEM.some((dir) => isWithin(path, dir));
  const isShownAlready = (path: string): boolean =>
    inSystem(path) && !hidden.some((dir) => isWithin(path, dir));

  /** A `bin` folder is of little use without the `lib` beside it. */
  const installation = (dir: string): string =>
    PROGRAM_FOLDERS.has(basename(dir)) && isShowable(dirname(dir)) ? dirname(dir) : dir;
  const withCompanions = (path: string): string[] => {
    if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [path];
    const modules = ancestorsOf(path).flatMap((dir) => [
      join(dir, "node_modules"),
      join(dir, "package.json"),
    ]);
    return [path, installation(dirname(path)), ...modules];
  };

  const { PATH = "", HOME: _home, TMPDIR: _tmp, ...variables } = commandEnvironment(job, named, "", true);
  const programFolders = PATH.split(delimiter).filter((dir) => isAbsolute(dir) && existsSync(dir));
  const toolchains = [
    ...[...programFolders, ...programFolders.flatMap(linkedFolders)].map((dir) => installation(resolve(dir))),
    ...Object.values(variables).flatMap((value) => value?.split(delimiter) ?? []),
    // Usually a link into /run.
    "/etc/resolv.conf",
  ];
  const showable = (paths: readonly string[]): string[] =>
    [...paths.filter(isAbsolute).map((path) => resolve(path)), ...real(paths)].filter(
      (path) => !isShownAlready(path) && isShowable(path),
    );
  const always = showable(toolchains);

  return ({ write = [], read = [], programs = [] }) => [
    ...SYSTEM.flatMap((dir) => ["--ro-bind-try", dir, dir]),
    ...KERNEL,
    ...["/tmp", "/var/tmp", ...outermost(hidden.filter(inSystem))].flatMap((dir) => ["--tmpfs", dir]),
    ...outermost([...always, ...showable([...programs, ...real(programs)].flatMap(withCompanions))])
      .concat(read)
      .flatMap((path) => ["--ro-bind", path, path]),
    ...write.flatMap((path) => ["--bind", path, path]),
  ];
}

/** Where the links in a folder of programs lead, as /usr/local/bin/node may to a version manager's copy. */
function linkedFolders(dir: string): string[] {
  if (DISTRIBUTION_BIN.test(dir)) return [];
  try {
    const links = readdirSync(dir, { withFileTypes: true }).filter((entry) => entry.isSymbolicLink());
    return [...new Set(real(links.map((link) => join(dir, link.name))).map(dirname))];
  } catch {
    return [];
  }
}

/** Leaves out what is relative or cannot be found. */
function real(paths: readonly (string | undefined)[]): string[] {
  return paths.flatMap((path) => {
    try {
      return path && isAbsolute(path) ? [realpathSync.native(path)] : [];
    } catch {
      return [];
    }
  });
}

function outermost(paths: readonly string[]): string[] {
  const unique = [...new Set(paths)];
  return unique.filter((path) => !unique.some((other) => other !== path && isWithin(path, other)));
}

function ancestorsOf(path: string): string[] {
  const parent = dirname(path);
  return parent === path ? [] : [parent, ...ancestorsOf(parent)];
}

function isWithin(path: string, dir: string): boolean {
  return path === dir || path.startsWith(dir.endsWith("/") ? dir : `${dir}/`);
}
