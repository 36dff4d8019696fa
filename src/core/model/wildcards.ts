/**
 * Matches globs without a regular expression. minimatch's own try every way to place each `*`, so that
 * `*a*a*a*a*a*a*b` takes minutes on a long file name. These take time in proportion to the path's length.
 */
import { braceExpand, Minimatch } from "minimatch";

const ANY_RUN = Symbol("any run");

/** Each step matches one item, or else any run of them. */
type Steps = readonly (((item: string) => boolean) | typeof ANY_RUN)[];

const CLASS_OR_CHARACTER = /\[[!^]?\]?(?:\[:[a-z]+:\]|[^\]])*\]|[^]/gu;

/** After a mismatch only the latest run grows, since it can take whatever an earlier one could have. */
function follows(items: readonly string[], steps: Steps): boolean {
  let [item, step] = [0, 0];
  let run: { readonly step: number; end: number } | undefined;
  while (item < items.length) {
    const test = steps[step];
    if (test === ANY_RUN) run = { step: ++step, end: item };
    else if (test?.(items[item] ?? "")) [item, step] = [item + 1, step + 1];
    else if (run) [item, step] = [++run.end, run.step];
    else return false;
  }
  return steps.slice(step).every((rest) => rest === ANY_RUN);
}

function characterStep(token: string): Steps[number] {
  if (token === "*") return ANY_RUN;
  if (token === "?") return () => true;
  if (!token.startsWith("[") || token === "[") return (character) => character === token;
  // The letter in front keeps minimatch from treating a dot as a folder's name.
  const set = new Minimatch(`x${token}`, { nobrace: true, noext: true });
  return (character) => set.match(`x${character}`);
}

function nameStep(glob: string): (name: string) => boolean {
  const steps = (glob.match(CLASS_OR_CHARACTER) ?? []).map(characterStep);
  return (name) => follows(Array.from(name), steps);
}

/** Returns a test of whether a glob matches a path, or a folder above it. */
export function globTest(glob: string, { atAnyDepth }: { atAnyDepth: boolean }): (path: string) => boolean {
  const forms = braceExpand(glob).map((form): Steps => {
    const names = form.split(/\/+/);
    // `docs/**` is what lies in the folder, and not a file of that name.
    const steps = names.map((name, index) =>
      name === "**" && index < names.length - 1 ? ANY_RUN : nameStep(name),
    );
    return atAnyDepth ? [ANY_RUN, ...steps, ANY_RUN] : [...steps, ANY_RUN];
  });
  return (path) => forms.some((steps) => follows(path.split("/"), steps));
}
