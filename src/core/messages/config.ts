import type { ProposedConfig } from "../gate/input.ts";
import { code } from "../markdown/write/defuse.ts";
import { blocks, bullets, count, section, some, verbatim } from "./format.ts";

/** What the gate says about the config. */

export const BREAKS_CONFIG = {
  title: "This pull request makes the config invalid, which would pause every task",
  detail: "Fix what the summary of `slicewise / gate` lists, or waive this.",
};

export function nowProtected(paths: readonly string[]): { title: string; detail: string } {
  return {
    title: `An agent changed ${count(paths.length, "file")} that ${paths.length === 1 ? "is" : "are"} now protected`,
    detail: blocks(
      "The config on the default branch now keeps agents out of these. Push a commit that undoes their changes, or read them yourself and waive this.",
      bullets(some(paths.map(code), 50)),
    ),
  };
}

export function proposedConfig({ problems, isRemoved, base }: ProposedConfig): string {
  const whenValid = isRemoved
    ? "It removes the file, so the config of the owner's `.github` repository will apply, or else the defaults."
    : "The new file is valid.";
  return section(
    "This pull request changes the config",
    blocks(
      problems.length > 0 ? verbatim(problems.join("\n")) : whenValid,
      base !== null && `Its base, ${code(base)}, is read only after the merge, so it has not been checked.`,
      "Until it merges, the default branch's config applies, also to this pull request.",
    ),
  );
}

export function configInForce(problems: readonly string[]): string {
  return section(
    "The config is invalid",
    blocks(
      "Until it is put right on the default branch, the gates use the last valid config, or the defaults.",
      verbatim(problems.join("\n")),
    ),
  );
}
