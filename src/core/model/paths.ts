const MAX_PATH_BYTES = 1024;
const MAX_NAME_BYTES = 255;

/**
 * One spelling for all the paths that some file system takes for the same file: macOS ignores letter case,
 * composition and invisible characters, and Windows ignores trailing dots and spaces.
 */
export function foldPath(path: string): string {
  return path
    .replace(/\p{Default_Ignorable_Code_Point}/gu, "")
    .toUpperCase()
    .toLowerCase()
    .normalize("NFC")
    .split("/")
    .map((name) => name.replace(/(?<=[^. ])[. ]+$/, ""))
    .join("/");
}

/** `a/b/c` gives `a` and `a/b`. */
export function parentsOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map((slash) => path.slice(0, slash.index));
}

/**
 * The paths at which a file of this name, such as `.gitignore`, would apply to `path`. The root's comes
 * first.
 */
export function filesAbove(path: string, name: string): string[] {
  return [name, ...parentsOf(path).map((folder) => `${folder}/${name}`)];
}

/** The folder of a path: `a/b/c` gives `a/b/`, and `c` gives an empty string. */
export function folderOf(path: string): string {
  return path.slice(0, path.lastIndexOf("/") + 1);
}

/** The last part of a path: `a/b/c` gives `c`. */
export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** The words of a command or of its output that may be files' paths, since they end in an extension. */
export function pathsIn(text: string): string[] {
  return text
    .split(/[^\p{L}\p{N}_./@+-]+/u)
    .filter((word) => /\.\w+$/.test(word))
    .map((word) => word.replace(/^\.\//, ""));
}

/** Keeps an untrusted path short and on one line in a message. */
export function quotePath(path: string): string {
  return JSON.stringify(path.length > 200 ? `${path.slice(0, 200)}…` : path);
}

/** Why a path is not valid in a repository, worded to follow the path in a sentence. Null for a valid one. */
export function pathFault(path: string): string | null {
  if (path === "" || path === ".") return "names nothing. Name a file or a directory in the repository.";
  if (Buffer.byteLength(path) > MAX_PATH_BYTES) return `is longer than ${MAX_PATH_BYTES} bytes. Shorten it.`;
  if (/[\p{Cc}\p{Cs}\p{Bidi_Control}\p{Zl}\p{Zp}]/u.test(path))
    return "holds a control character. Remove it.";
  if (/^(\/|~\/|[a-z]:[/\\])/i.test(path)) return "is absolute. Give the path from the repository's root.";
  if (path.includes("\\")) return "holds a backslash. Separate directories with /.";

  const names = path.split("/");
  if (names.includes(".."))
    return "may lead outside the repository. Give the path from its root, without `..`.";
  if (names.some((name) => name === "" || name === ".")) {
    return "has an empty or `.` part. Write it plainly, as in src/cart.js.";
  }
  if (names.some((name) => Buffer.byteLength(name) > MAX_NAME_BYTES)) {
    return `has a name longer than ${MAX_NAME_BYTES} bytes. Shorten it.`;
  }
  // Windows also knows .git by its short name, and lets `:stream` follow a name.
  if (names.some((name) => /^(\.git|git~1)[. ]*(:|$)/.test(foldPath(name)))) {
    return "is in git's own directory, which no commit can hold. Leave it out.";
  }
  return null;
}
