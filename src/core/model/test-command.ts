/** The config's `proof.test`: a shell command with a place for the changed tests. */

const PLACEHOLDER = /\{(files|folders)\}/g;
/** Escapes, quotes and backticks, inside which the quoting of a name would not hold. */
const QUOTED = /\\[^]|'[^']*'|"(?:\\[^]|[^"\\])*"|`[^`]*`/g;
const AS_A_WORD = /(?<=\s)\{(?:files|folders)\}(?=[\s;&|)]|$)/g;

export function namesTests(template: string): boolean {
  return template.search(PLACEHOLDER) >= 0;
}

/** Why a file's name might not stay text in this command, or null if it does. */
export function testCommandProblem(template: string): string | null {
  if (
    /\{\s*(?:file|folder|dirs?|paths?|tests?)\s*\}|\{\s+files|\{files\s/i.test(template.replace(/\$\{/g, ""))
  )
    return "Write {files} for the changed test files, or {folders} for their folders.";
  const all = template.match(PLACEHOLDER)?.length ?? 0;
  const bare = template.replace(QUOTED, "_").match(AS_A_WORD)?.length ?? 0;
  const isReadAgain = /<<|(?:^|[\s;&|(])(?:eval\s|#)/.test(template);
  if (all === 0 || (bare === all && !isReadAgain)) return null;
  return "Leave {files} or {folders} as a word of its own, outside quotes, and use no eval, comment or here-document. Slicewise quotes each name.";
}

/** The command for these files. Each name is one quoted word that cannot be taken for an option. */
export function testCommand(template: string, files: readonly string[]): string {
  const folders = new Set(files.map((path) => `./${path.slice(0, path.lastIndexOf("/") + 1)}`));
  const names = files.map((path) => (/^\w/.test(path) ? path : `./${path}`));
  return template.replace(PLACEHOLDER, (_all, kind: string) =>
    (kind === "files" ? names : [...folders]).map(quoted).join(" "),
  );
}

/** One word for a shell, whatever it holds. */
export function quoted(word: string): string {
  return /^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`;
}

/** One command that passes only if all of these do. */
export function allOf(commands: readonly string[]): string {
  return commands.map((each) => `(${each}\n)`).join(" && ");
}
