/** Which of the machine's files an isolated program sees. All that is not listed here is absent. */

import { existsSync, readdirSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, delimiter, dirname, isAbsolute, join, relative, resolve } from "node:path";
import type { Job } from "../support/job.ts";
import { isWithin, outermost, real } from "../support/paths.ts";
import { dockerSocket } from "./docker.ts";
import { commandEnvironment } from "./environment.ts";

export interface Access {
  readonly write?: readonly string[];
  readonly read?: readonly string[];
  /** The programs to run. The folders that they are installed in become readable too. */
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
/** A read-only socket still takes connections: /run has Docker's, and /tmp the Actions runner's debug port. */
const SHARED = ["/tmp", "/var/tmp", "/run", "/var/run", "/home"];

/**
 * Returns a function that gives bubblewrap's mount flags. `withheld` paths are empty even inside a toolchain, and
 * `sockets` take no connection wherever they appear.
 */
export function createView(
  job: Job,
  named: readonly string[],
  withheld: readonly string[],
): (access: Access, sockets: readonly string[]) => string[] {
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
    // This file is usually a link into /run, which is hidden.
    "/etc/resolv.conf",
  ];
  const showable = (paths: readonly string[]): string[] =>
    [...paths.filter(isAbsolute).map((path) => resolve(path)), ...real(paths)].filter(
      (path) => !isShownAlready(path) && isShowable(path),
    );
  const always = showable(toolchains);

  const covered = outermost(
    withheld.filter((path) => !real(programFolders).some((dir) => isWithin(dir, path))),
  );

  const [engine] = real([dockerSocket(job)]);

  return ({ write = [], read = [], programs = [] }, sockets) => {
    const shown = outermost([
      ...always,
      ...showable([...programs, ...real(programs)].flatMap(withCompanions)),
    ]);
    const emptied = outermost(hidden.filter(inSystem));
    return [
      ...SYSTEM.flatMap((dir) => ["--ro-bind-try", dir, dir]),
      ...KERNEL,
      ...["/tmp", "/var/tmp", ...emptied].flatMap((dir) => ["--tmpfs", dir]),
      ...shown.flatMap((path) => ["--ro-bind", path, path]),
      // Some engines keep their socket beside their programs.
      ...placesOf(engine, [...SYSTEM, ...shown]).flatMap((path) => ["--ro-bind", "/dev/null", path]),
      ...covered.flatMap((path) =>
        placesOf(path, shown).flatMap((place) =>
          statSync(path).isDirectory() ? ["--tmpfs", place] : ["--ro-bind", "/dev/null", place],
        ),
      ),
      ...read.flatMap((path) => ["--ro-bind", path, path]),
      ...sockets
        .flatMap((socket) => placesOf(socket, [...SYSTEM, ...shown, ...read]))
        .flatMap((path) => ["--ro-bind", "/dev/null", path]),
      ...write.flatMap((path) => ["--bind", path, path]),
      // These folders are in memory and new for each command, so a write there would succeed and then vanish.
      ...["/", ...emptied].flatMap((dir) => ["--remount-ro", dir]),
    ];
  };
}

/** The paths at which a file appears when these folders are shown. */
function placesOf(file: string | undefined, folders: readonly string[]): string[] {
  return folders.flatMap((folder) =>
    real([folder]).flatMap((target) =>
      file && isWithin(file, target) ? [join(folder, relative(target, file))] : [],
    ),
  );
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

function ancestorsOf(path: string): string[] {
  const parent = dirname(path);
  return parent === path ? [] : [parent, ...ancestorsOf(parent)];
}
