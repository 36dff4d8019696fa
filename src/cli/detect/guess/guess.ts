/** A folder of a repository. Paths are relative to it. */
export interface Folder {
  /** The path from the repository's root, with a final slash. It is empty for the root itself. */
  readonly path: string;
  /** The folder's files, at every depth. */
  readonly files: readonly string[];
  has(path: string): boolean;
  /** A file that does not exist reads as empty. */
  read(path: string): string;
}

/** A step of the workflow. */
export interface Step {
  readonly name: string;
  readonly uses?: string;
  readonly with?: Readonly<Record<string, string | boolean>>;
  readonly run?: string;
  readonly "working-directory"?: string;
}

/**
 * How to check one project. Its commands run in its folder, each in a new shell, and can write only there and
 * under HOME. So whatever installs a program for the whole machine is a step.
 */
export interface Guess {
  /** The kind of project, such as "Node.js with pnpm". */
  readonly name: string;
  readonly steps: readonly Step[];
  readonly setup: readonly string[];
  readonly verify: readonly string[];
  /** Folders that the commands fill. Unless they are ignored, they end up in an agent's change. */
  readonly leaves: readonly string[];
  /** What a person should look at. */
  readonly notes: readonly string[];
  /** Whether projects of the same kind in its subfolders are parts of this one, as in a workspace. */
  readonly coversSubfolders: boolean;
}

export const NOTHING: Omit<Guess, "name"> = {
  steps: [],
  setup: [],
  verify: [],
  leaves: [],
  notes: [],
  coversSubfolders: false,
};

export interface Ecosystem {
  /** File names, or patterns for them, any of which makes a folder a project. */
  readonly markers: readonly (string | RegExp)[];
  guess(project: Folder, root: Folder): Guess;
}

export function isMarker({ markers }: Ecosystem, path: string): boolean {
  const name = path.slice(path.lastIndexOf("/") + 1);
  return markers.some((marker) => (typeof marker === "string" ? marker === name : marker.test(name)));
}

/** The first of `names` that the project, or else the root, has, as a path from the root. */
export function versionFile(
  [project, root]: readonly [Folder, Folder],
  names: readonly string[],
  tool: string,
): string | undefined {
  const namesTool = new RegExp(`^${tool}\\s`, "m");
  for (const folder of [project, root]) {
    const name = names.find((candidate) => folder.read(candidate).trim() !== "");
    if (name) return folder.path + name;
    if (namesTool.test(folder.read(".tool-versions"))) return `${folder.path}.tool-versions`;
  }
  return undefined;
}
