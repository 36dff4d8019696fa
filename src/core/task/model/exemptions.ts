/** Holds a slice's exemption from proof against what it really changed. */

import { isGenerated } from "../../change/generated.ts";
import { isDocument, isSource, isTestMaterial } from "../../change/source.ts";
import type { Config } from "../../config/schema.ts";
import { changesCode, editsIn, editsOf } from "../../hunks/edits.ts";
import type { Diff, DiffFile } from "../../model/facts.ts";
import type { Exemption } from "../../model/plan.ts";
import { addsMark } from "../../change/weakened-tests.ts";

const FOR_READERS =
  /\.(?:png|jpe?g|gif|webp|svg|pdf)$|^(?:docs?|documentation|man)\/.*\.(?:txt|html|css|\d)$/i;
const SETTINGS =
  /\.(?:json[c5]?|ya?ml|toml|ini|cfg|conf|properties|env|xml|plist|tfvars)$|(?:^|\/)\.[^/]+$|\.config\.[cm]?[jt]s$/i;
/** A changed line that looks like a comment, and tells a shell or a compiler what to do. */
const DIRECTIVE = /^[-+]\s*(?:#!|\/\/go:|\/\/ ?\+build|\/\/\/ ?<reference)/m;
const IMPORT = /^(?:import|from|use|using|require|#include)\b|\brequire\(|^\} from /;

type Settings = Pick<Config, "generated">;

/** The changed paths that the exemption does not cover. Documents and comments fit every exemption. */
export function beyondExemption(exemption: Exemption, diff: Diff, config: Settings): string[] {
  const changed = diff.files.filter(
    (file) => !isDocument(file.path) && !FOR_READERS.test(file.path) && !changesOnlyComments(file),
  );
  const added = exemption === "refactor" ? pathsOnlyAddedTo(changed, diff, config) : [];
  const isBeyond = (file: DiffFile): boolean => {
    const { path } = file;
    // A test that had to change would have failed first, so only a slice of tests may change one.
    if (isTestMaterial(path))
      return exemption !== "tests-only" && !isGenerated(path, config) && altersTest(file, diff);
    return exemption === "refactor" ? added.includes(path) : !covers(exemption, path, config);
  };
  return changed.filter(isBeyond).map(({ path }) => path);
}

/** A generator's output follows from its settings, so those may change with it. */
function covers(exemption: Exemption, path: string, config: Settings): boolean {
  const mayConfigure = exemption === "config" || exemption === "generated";
  return mayConfigure && (SETTINGS.test(path) || !isSource(path, config));
}

/** No diff shows that behaviour is kept. One that adds code and replaces none shows otherwise. */
function pathsOnlyAddedTo(changed: readonly DiffFile[], diff: Diff, config: Settings): string[] {
  const sources = changed.filter(({ path }) => isSource(path, config));
  const replaces = sources.some((file) => file.renamed !== null || removedCode(file).length > 0);
  return replaces ? [] : editsOf(diff, config).map(({ hunk }) => hunk.path);
}

/** A line that has only moved still says the same, and imports follow the code that they name. */
function altersTest(file: DiffFile, { files }: Diff): boolean {
  if (file.patch === null) return file.before !== null && file.renamed === null;
  if (file.before !== null && addsMark(file.path, file.patch)) return true;
  const lost = removedCode(file).filter((code) => !IMPORT.test(code));
  if (lost.length === 0) return false;
  const edits = files.filter(({ path }) => isTestMaterial(path)).flatMap(editsIn);
  const kept = new Set(edits.flatMap(({ added }) => added.map(({ code }) => code)));
  return lost.some((code) => !kept.has(code));
}

function removedCode(file: DiffFile): string[] {
  return editsIn(file).flatMap(({ removed }) => removed.map(({ code }) => code));
}

/** What cannot be read as lines counts as code, and so does a file that moves, comes, goes or changes its mode. */
function changesOnlyComments(file: DiffFile): boolean {
  const { before, after, patch } = file;
  if (patch === null || !after?.mode.startsWith("100") || before?.mode !== after.mode) return false;
  return !DIRECTIVE.test(patch) && !editsIn(file).some(changesCode);
}
