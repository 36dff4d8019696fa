import { readdir, readFile, stat } from "node:fs/promises";
import { join, sep } from "node:path";
import { parseDocument } from "yaml";
import { withDefaults } from "../../core/config/merge.ts";
import type { Settings } from "../../core/config/schema.ts";
import { CONFIG_PATH, type Files, installedFiles, PACKAGE_ROOT } from "../support/installation.ts";
import { issueFrom } from "../support/issue-text.ts";
import { shellQuote } from "../support/shell-quote.ts";
import type { Project } from "./site.ts";

const EXAMPLES = join(PACKAGE_ROOT, "examples");
const SAMPLE = join(EXAMPLES, "sample-repo");
const SCRIPTED_AGENT = [process.execPath, join(EXAMPLES, "agent.mjs")].map(shellQuote).join(" ");

const TASKS = { feature: "sample-task.md", small: "small-task.md", question: "question-task.md" } as const;

export type SampleName = keyof typeof TASKS;

/** The sample repository, ready for one of its tasks. `isAuto` adds `process: auto` to its config. */
export async function sampleProject(
  agentCommand = SCRIPTED_AGENT,
  { name, isAuto }: { name: SampleName; isAuto: boolean } = { name: "feature", isAuto: false },
): Promise<Project> {
  const files: Files = new Map();
  for (const path of (await readdir(SAMPLE, { recursive: true })).sort()) {
    const source = join(SAMPLE, path);
    if ((await stat(source)).isFile()) files.set(path.replaceAll(sep, "/"), await readFile(source));
  }
  const config = parseDocument(await readFile(join(SAMPLE, CONFIG_PATH), "utf8"));
  config.set("agent", { command: agentCommand });
  if (isAuto) config.set("process", "auto");
  const installed = await installedFiles(config.toString({ lineWidth: 0, flowCollectionPadding: false }));
  return {
    name: "sample",
    config: withDefaults(config.toJS() as Settings),
    files: new Map([...files, ...installed]),
    task: issueFrom(await readFile(join(EXAMPLES, TASKS[name]), "utf8")),
  };
}

/** What the sample's maintainer leaves for a follow-up. */
export async function sampleDeferral(): Promise<string> {
  return (await readFile(join(EXAMPLES, "sample-deferral.md"), "utf8")).trim();
}
