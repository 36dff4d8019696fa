import { isTestPath } from "../../ticket/test-paths.ts";
import type { Config } from "../config/schema.ts";
import { isGenerated } from "./generated.ts";
import { isSensitive } from "./sensitive.ts";

const DOCUMENT =
  /\.(?:md|markdown|rst|adoc|asciidoc)$|(?:^|\/)(?:README|LICEN[CS]E|COPYING|NOTICE|AUTHORS|CHANGELOG|CHANGES|NEWS)(?:\.txt)?$/i;
const IN_A_MANUAL = /^(?:docs?|documentation)\/.*\.(?:mdx|png|jpe?g|gif|webp|svg|pdf)$/i;
const FIXTURE = /(?:^|\/)_*fixtures?_*\//i;
/** Pictures that happen to be text, and the settings of git, editors and CI. */
const NEVER_RUN = /\.svg$|^\.github\/|(?:^|\/)\.(?:\w*ignore|git\w+|editorconfig)$/;

export function isTestMaterial(path: string): boolean {
  return isTestPath(path) || FIXTURE.test(path);
}

export function isDocument(path: string): boolean {
  return DOCUMENT.test(path) || IN_A_MANUAL.test(path);
}

/** Whether a test could need this file's lines. Manifests and build scripts have done their work before it runs. */
export function isSource(path: string, config: Pick<Config, "generated">): boolean {
  const isForBuilding = isSensitive(path, { sensitive: [] });
  return !(
    isTestMaterial(path) ||
    isDocument(path) ||
    isGenerated(path, config) ||
    isForBuilding ||
    NEVER_RUN.test(path)
  );
}
