/** Finds what an agent wrote and git did not take as written. */

import type { LeftOut } from "../../ticket/result.ts";
import { SUBMODULE_MODE } from "../checkout/gitmodules.ts";
import type { GitPlace } from "../support/git.ts";
import { listPaths, type RawPath, textOf } from "../support/tree-diff.ts";
import { differing, type Stamps } from "./stamps.ts";
import { foldersAround, summarize } from "./summary.ts";

const NEVER_TRACKED = "git never tracks .git";

interface Staged {
  readonly mode: string;
  /** The attribute that changed the file's line endings, if a checkout would not bring them back. */
  readonly convertedBy: string | undefined;
}

/** The index must hold the agent's tree. `known` is what the caller has left out itself. */
export async function findLeftOut(
  place: GitPlace,
  { before, after }: { before: Stamps; after: Stamps },
  known: readonly LeftOut[],
): Promise<LeftOut[]> {
  const paths = differing(before, after);
  if (paths.length === 0 && known.length === 0) return [];
  const index = await readIndex(place);
  const submoduleAround = (path: RawPath): RawPath | undefined =>
    foldersAround(path).find((folder) => index.get(folder.slice(0, -1))?.mode === SUBMODULE_MODE);
  // A removal outside a submodule is either in the change already, or was of an untracked file.
  const dropped = paths.filter((path) => !index.has(path) && (after.has(path) || submoduleAround(path)));
  const rules = await ignoreRules(place, dropped);

  const explain = (path: RawPath): Omit<LeftOut, "path"> => {
    const rule = rules.get(path);
    // A file that a submodule already had is its own, whatever the rules of the repository around it say.
    const owner = before.has(path) ? submoduleAround(path) : undefined;
    if (rule?.startsWith(owner ?? "")) return { why: "ignored", rule: textOf(rule) };
    if (!submoduleAround(path) && /(^|\/)\.git\/?$/.test(path))
      return { why: "ignored", rule: NEVER_TRACKED };
    // A repository that `setup` cloned counts as a submodule too.
    return { why: "submodule" };
  };
  const converted = paths.flatMap((path): LeftOut[] => {
    const rule = index.get(path)?.convertedBy;
    return rule ? [{ path: textOf(path), why: "converted", rule }] : [];
  });
  const items = dropped.map((path) => ({ path: textOf(path), ...explain(path) }));
  return summarize([...known, ...converted, ...items], [...index.keys()].map(textOf));
}

async function readIndex(place: GitPlace): Promise<Map<RawPath, Staged>> {
  const index = new Map<RawPath, Staged>();
  for (const record of await listPaths(place, ["ls-files", "-z", "--stage", "--eol"])) {
    const [, mode = "", stored, written, attribute = "", path = ""] =
      /^(\d+) [^\t]+\ti\/(\S*) +w\/(\S*) +attr\/([^\t]*?) *\t(.+)$/s.exec(record) ?? [];
    const isLost = written === "mixed" || (written === "crlf" && !attribute.includes("eol=crlf"));
    index.set(path, { mode, convertedBy: stored === "lf" && isLost ? attribute : undefined });
  }
  return index;
}

/** The rule that ignores each path, as `.gitignore:3:build/`. */
async function ignoreRules(place: GitPlace, paths: readonly RawPath[]): Promise<Map<RawPath, RawPath>> {
  const rules = new Map<RawPath, RawPath>();
  if (paths.length === 0) return rules;
  // check-ignore refuses literal pathspecs, so `./` is what keeps a leading colon from being read as magic.
  const fields = await listPaths(
    { ...place, env: { ...place.env, GIT_LITERAL_PATHSPECS: "0" }, maxExitCode: 1 },
    ["check-ignore", "-z", "--stdin", "--verbose", "--no-index"],
    paths.map((path) => `./${path}`),
  );
  for (let at = 0; at < fields.length; at += 4) {
    const [source, line, pattern = "", path = ""] = fields.slice(at, at + 4);
    if (!pattern.startsWith("!")) rules.set(path.slice("./".length), `${source}:${line}:${pattern}`);
  }
  return rules;
}
