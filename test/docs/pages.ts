import { readdirSync, readFileSync } from "node:fs";
import MarkdownIt from "markdown-it";
import { inProject } from "../runner/programs.ts";

export const PAGES = [
  "README.md",
  "CONTRIBUTING.md",
  ...readdirSync(inProject("docs"), { recursive: true, encoding: "utf8" }).map((name) => `docs/${name}`),
].filter((page) => page.endsWith(".md"));

export const read = (path: string) => readFileSync(inProject(path), "utf8");
export const tokensOf = (page: string) => new MarkdownIt({ html: true }).parse(read(page), {});
export const inlineTokensOf = (page: string) => tokensOf(page).flatMap(({ children }) => children ?? []);
