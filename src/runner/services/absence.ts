/** Tells a commit that does not have a service yet from one whose service is broken. */

const MISSING =
  /not found|no such file|cannot (?:find|open)|can't open|could(?: not|n't) (?:find|import|open)|missing script|no (?:module named|rule to make|bin target)|does not exist/i;

/** Package managers print the script that they are about to run. */
const ECHOED = /^[>$] /;

/** After these, a line names the file that needs what is missing, and that file is there. */
const WHO_NEEDS_IT = / (?:from|in) .*/;

/** Whether a program has said that something is missing which its own command names, such as its main file. */
export function lacksEntryPoint(command: string, output: string): boolean {
  const lines = output.split("\n");
  const named = new Set([command, ...lines.filter((line) => ECHOED.test(line))].flatMap(namesIn));
  return lines.some((line) => MISSING.test(line) && namesIn(subjectOf(line)).some((name) => named.has(name)));
}

/** `npm error …` and `python3: …` name the program that speaks, which is then plainly there. */
function subjectOf(line: string): string {
  return line.replace(/^\S+ /, "").replace(WHO_NEEDS_IT, "");
}

/** Each word, or the last part of each path. */
function namesIn(text: string): string[] {
  return (text.match(/[\w./-]+/g) ?? [])
    .map((word) => word.replace(/[./]+$/, "").replace(/^.*\//, ""))
    .filter((name) => /^\w/.test(name));
}
