import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { withDefaults } from "../../core/config/merge.ts";
import { parseFile } from "../../core/config/parse.ts";
import { versionFor } from "../../ticket/ticket.ts";
import type { Folder } from "../detect/guess/guess.ts";
import type { RepositoryGuess } from "../detect/repository.ts";
import { type ActionVersion, actionVersion } from "../support/action-version.ts";
import {
  ACTION_PATH,
  CONFIG_PATH,
  FIRST_ACTION_PATH,
  FIRST_SCHEMA_PATH,
  METADATA_PATH,
  metadataFor,
  packagedFile,
  SCHEMA_PATH,
  WORKFLOW_PATH,
} from "../support/installation.ts";
import { forEnterpriseServer } from "./enterprise.ts";
import { isDetour, readIfThere, refuseDetours, replaceFile } from "./files.ts";
import { ACTIONLINT_CONFIGS, withWorkflowIgnored } from "./linters/actionlint.ts";
import { schemaWithHeader, withAuditNotes, withHeader } from "./linters/comments.ts";
import { type HouseRules, houseRulesOf } from "./linters/detect.ts";
import { renderConfig, renderWorkflow } from "./render.ts";

export interface InstalledFile {
  readonly path: string;
  /** `kept` is a file that differs from what `init` would write, and stays as it is. */
  readonly outcome: "created" | "updated" | "unchanged" | "kept";
}

export interface Installation {
  readonly config: InstalledFile;
  readonly workflow: InstalledFile;
  readonly action: readonly InstalledFile[];
  /** The linters' configs that need an entry for Slicewise's files. One that is `kept` still lacks it. */
  readonly ignores: readonly InstalledFile[];
  /** The Action that was there before. */
  readonly previous: ActionVersion | null;
}

interface Planned extends InstalledFile {
  readonly content: string;
}

/** Writes the config and the workflow where there are none, and the Action unless it is newer. */
export async function install(
  root: string,
  tree: Folder,
  guess: RepositoryGuess,
  isEnterpriseServer: boolean,
): Promise<Installation> {
  for (const path of [CONFIG_PATH, WORKFLOW_PATH].flatMap((path) => [path, asYaml(path)])) {
    refuseDetours(root, path);
  }
  const rules = houseRulesOf(tree);
  const template = await packagedFile(WORKFLOW_PATH);
  const jobs = renderWorkflow(isEnterpriseServer ? forEnterpriseServer(template) : template, guess);
  const workflow = await planOwned(root, WORKFLOW_PATH, withHeader(withAuditNotes(jobs, rules), rules));
  // A workflow that is kept may lack CI's services, and each run would then be an outage.
  const provided = workflow.outcome === "kept" ? { ...guess, services: {} } : guess;
  const config = await planOwned(root, CONFIG_PATH, withHeader(renderConfig(provided), rules));
  const { action, previous } = await planAction(root, rules, (await readIfThere(root, config.path)) ?? "");
  // A workflow that was there before has already met the repository's linters.
  const ignores = workflow.outcome === "kept" ? [] : await planActionlint(root, rules);

  for (const { path, outcome, content } of [...action, config, workflow, ...ignores]) {
    if (outcome === "created" || outcome === "updated") await replaceFile(root, path, content);
  }
  return {
    config: listed(config),
    workflow: listed(workflow),
    action: action.map(listed),
    ignores: ignores.map(listed),
    previous,
  };
}

async function planAction(
  root: string,
  rules: HouseRules,
  presentConfig: string,
): Promise<{ action: Planned[]; previous: ActionVersion | null }> {
  const scriptPath = existsSync(join(root, FIRST_ACTION_PATH)) ? FIRST_ACTION_PATH : ACTION_PATH;
  const schemaPath = presentConfig.includes(basename(FIRST_SCHEMA_PATH)) ? FIRST_SCHEMA_PATH : SCHEMA_PATH;
  const schema = await packagedFile(SCHEMA_PATH);
  const files = [
    [METADATA_PATH, withHeader(await metadataFor(scriptPath), rules)],
    [scriptPath, await packagedFile(ACTION_PATH)],
    [schemaPath, schemaPath === SCHEMA_PATH ? schemaWithHeader(schema) : schema],
  ] as const;
  for (const [path] of files) refuseDetours(root, path);

  const installed = await readIfThere(root, scriptPath);
  const previous =
    installed === undefined ? null : await actionVersion(installed, ticketVersionOf(presentConfig));
  const ifDifferent = previous?.state === "newer" ? "kept" : "updated";
  const action = await Promise.all(files.map(([path, content]) => plan(root, path, content, ifDifferent)));
  return { action, previous };
}

function ticketVersionOf(configText: string): number {
  const file = parseFile(Buffer.from(configText));
  return versionFor(file.ok ? withDefaults(file.settings) : {});
}

async function planActionlint(root: string, rules: HouseRules): Promise<Planned[]> {
  if (!rules.linters.has("actionlint")) return [];
  const path = ACTIONLINT_CONFIGS.find((name) => existsSync(join(root, name))) ?? ACTIONLINT_CONFIGS[0];
  if (isDetour(root, path)) return [{ path, content: "", outcome: "kept" }];
  const present = await readIfThere(root, path);
  const content = withWorkflowIgnored(present ?? "", rules);
  if (content === null) return [{ path, content: "", outcome: "kept" }];
  if (present === undefined) return [{ path, content: withHeader(content, rules), outcome: "created" }];
  return [{ path, content, outcome: content === present ? "unchanged" : "updated" }];
}

export function asYaml(path: string): string {
  return path.replace(/\.yml$/, ".yaml");
}

/** Plans a file that belongs to the repository once it exists, as either .yml or .yaml. */
async function planOwned(root: string, path: string, content: string): Promise<Planned> {
  const usual = await plan(root, path, content, "kept");
  const other = await plan(root, asYaml(path), content, "kept");
  return usual.outcome === "created" && other.outcome !== "created" ? other : usual;
}

async function plan(
  root: string,
  path: string,
  content: string,
  ifDifferent: "kept" | "updated",
): Promise<Planned> {
  const present = await readIfThere(root, path);
  if (present === undefined) return { path, content, outcome: "created" };
  // git may have changed the line ends.
  return { path, content, outcome: present.replaceAll("\r\n", "\n") === content ? "unchanged" : ifDifferent };
}

function listed({ path, outcome }: Planned): InstalledFile {
  return { path, outcome };
}
