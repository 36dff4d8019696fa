import type { FileChange } from "../../ticket/result.ts";
import type { Config } from "../config/schema.ts";
import { SUBMODULE_MODE, type Tree } from "../model/facts.ts";
import { foldPath, parentsOf, pathFault, quotePath } from "../model/paths.ts";
import { isProtected } from "./protected.ts";
import { isInScope } from "./scope.ts";

const MAX_FILE_MIB = 5;
const FILE_MODES = new Set(["100644", "100755"]);
const LINK_KINDS = new Map([
  ["120000", "symbolic link"],
  [SUBMODULE_MODE, "submodule"],
]);

interface ProposedChange {
  readonly changes: readonly FileChange[];
  readonly scope: readonly string[];
  readonly config: Pick<Config, "protected">;
  /** The tree of the parent commit. */
  readonly tree: Tree;
}

/** Every reason not to commit an agent's change, each worded for that agent. Empty if there is none. */
export function checkChange({ changes, scope, config, tree }: ProposedChange): string[] {
  if (tree.isTruncated && changes.length > 0) {
    return [
      "The repository has more files than GitHub will list, so no change can be checked against it. " +
        "Report BLOCKED: a person must make this change.",
    ];
  }
  const layout = layoutAfter(
    changes.filter(({ path }) => pathFault(path) === null),
    tree,
  );
  const seen = new Set<string>();

  const faultsOf = (change: FileChange): (string | null)[] => {
    const badPath = pathFault(change.path);
    if (badPath) return [badPath];
    const isRepeat = seen.has(change.path);
    seen.add(change.path);
    return [
      isRepeat ? "is changed more than once. Give each file once, as it should end up." : null,
      permissionFault(change.path, scope, config),
      ...(change.action === "delete"
        ? [deletionFault(change.path, tree)]
        : [modeFault(change.mode), sizeFault(change.base64), placeFault(change.path, tree, layout)]),
    ];
  };
  const reasons = changes.flatMap((change) =>
    faultsOf(change).flatMap((fault) => (fault ? [`${quotePath(change.path)} ${fault}`] : [])),
  );
  return [...new Set(reasons)];
}

export function isPermitted(
  path: string,
  scope: readonly string[],
  config: ProposedChange["config"],
): boolean {
  return pathFault(path) === null && permissionFault(path, scope, config) === null;
}

function permissionFault(
  path: string,
  scope: readonly string[],
  config: ProposedChange["config"],
): string | null {
  if (isProtected(path, config)) return "is protected, so only a person may change it. Leave it as it was.";
  if (isInScope(path, scope)) return null;
  return "is outside the slice's writable scope. Leave it as it was, or report BLOCKED and say why it is needed.";
}

function deletionFault(path: string, tree: Tree): string | null {
  const entry = tree.entries.get(path);
  if (!entry) return "cannot be deleted, because the commit has no such file. Delete only files that exist.";
  return entry.mode === SUBMODULE_MODE
    ? "is a submodule, which only a person may remove. Leave it as it was."
    : null;
}

function modeFault(mode: string): string | null {
  if (FILE_MODES.has(mode)) return null;
  const kind = LINK_KINDS.get(mode);
  const cause = kind ? `would be a ${kind}` : `has the mode ${JSON.stringify(mode.slice(0, 12))}`;
  return `${cause}. Write an ordinary file (100644) or an executable one (100755).`;
}

function sizeFault(base64: string): string | null {
  if (Buffer.byteLength(base64, "base64") <= MAX_FILE_MIB * 1024 * 1024) return null;
  return `is larger than ${MAX_FILE_MIB} MiB. Make it smaller, or have the build produce it.`;
}

/**
 * The tree as the change would leave it. Paths are keyed by `foldPath`, so that spellings of one name
 * collide.
 */
interface Layout {
  readonly files: ReadonlyMap<string, readonly string[]>;
  readonly directories: ReadonlySet<string>;
}

function layoutAfter(changes: readonly FileChange[], tree: Tree): Layout {
  const paths = new Set(tree.entries.keys());
  for (const { action, path } of changes) {
    if (action === "write") paths.add(path);
    else paths.delete(path);
  }
  const files = new Map<string, string[]>();
  const directories = new Set<string>();
  for (const path of paths) {
    const folded = foldPath(path);
    files.set(folded, [...(files.get(folded) ?? []), path]);
    for (const parent of parentsOf(folded)) directories.add(parent);
  }
  return { files, directories };
}

function placeFault(path: string, tree: Tree, { files, directories }: Layout): string | null {
  const linkKind = (at: string): string | undefined => LINK_KINDS.get(tree.entries.get(at)?.mode ?? "");
  if (linkKind(path)) return `is a ${linkKind(path)}, which cannot be overwritten. Leave it as it was.`;
  if (tree.entries.has(path)) return null;

  const folded = foldPath(path);
  const [inTheWay] = parentsOf(folded).flatMap((parent) => files.get(parent) ?? []);
  if (inTheWay !== undefined) {
    const kind = linkKind(inTheWay) ?? "file";
    return `is under ${quotePath(inTheWay)}, which is a ${kind} and not a directory. Choose another path.`;
  }
  if (directories.has(folded)) return "is a directory, so it cannot also be a file. Choose another name.";
  const twin = files.get(folded)?.find((other) => other !== path);
  if (twin === undefined) return null;
  return `is the same file as ${quotePath(twin)} on macOS or Windows. Use that spelling, or another name.`;
}
