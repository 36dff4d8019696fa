import { readdir, readFile, stat } from "node:fs/promises";
import { join, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { parseDocument } from "yaml";
import { shellQuote } from "./agent-command.ts";

export const PACKAGE_ROOT = fileURLToPath(new URL("../../", import.meta.url));

const SAMPLE = join(PACKAGE_ROOT, "examples", "sample-repo");
const CONFIG = ".github/slicewise.yml";

/** What a repository holds once Slicewise is set up in it, and where this package keeps each file. */
const INSTALLED = {
  ".github/workflows/slicewise.yml": "templates/slicewise.yml",
  ".github/actions/slicewise/action.yml": "templates/action.yml",
  ".github/actions/slicewise/index.cjs": "dist/action/index.cjs",
};

/** The sample repository by path, ready for a task. Without `agentCommand`, its agent is the scripted one. */
export async function sampleFiles({
  agentCommand = [process.execPath, join(PACKAGE_ROOT, "examples", "agent.mjs")].map(shellQuote).join(" "),
}: {
  readonly agentCommand?: string | undefined;
} = {}): Promise<Map<string, Uint8Array | string>> {
  const files = new Map<string, Uint8Array | string>();
  for (const path of (await readdir(SAMPLE, { recursive: true })).sort()) {
    const source = join(SAMPLE, path);
    if ((await stat(source)).isFile()) files.set(path.replaceAll(sep, "/"), await readFile(source));
  }
  for (const [path, source] of Object.entries(INSTALLED)) {
    const content = await readFile(join(PACKAGE_ROOT, source)).catch((cause: unknown) => {
      throw new Error(`Cannot read ${source} in ${PACKAGE_ROOT}. Run \`npm run build\` there.`, { cause });
    });
    files.set(path, content);
  }
  const config = parseDocument(await readFile(join(SAMPLE, CONFIG), "utf8"));
  config.set("agent", { command: agentCommand });
  return files.set(CONFIG, config.toString({ lineWidth: 0, flowCollectionPadding: false }));
}

export async function sampleTask(): Promise<{ title: string; body: string }> {
  const text = await readFile(join(PACKAGE_ROOT, "examples", "sample-task.md"), "utf8");
  const [heading = "", ...body] = text.split(/\r?\n/);
  return { title: heading.replace(/^# /, ""), body: body.join("\n").trim() };
}
