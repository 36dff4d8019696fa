import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { settingPatches } from "../../src/cli/doctor/patches.ts";
import { jobsIn } from "../../src/cli/doctor/workflow.ts";
import { type Config, DEFAULT_CONFIG } from "../../src/core/config/schema.ts";

const TEMPLATE = readFileSync(new URL("../../templates/slicewise.yml", import.meta.url), "utf8");
const fixesFor = (workflow: string, settings: Partial<Config>) =>
  settingPatches(jobsIn(workflow), { ...DEFAULT_CONFIG, ...settings }).map(({ fix }) => fix);

test.each([
  ["${{ secrets.SHOP }}", { env: ["SHOP", "TZ"], secrets: ["OLD"] }, ["secrets: [OLD, SHOP]"]],
  ["https://a:${{ vars.A || secrets['B'] }}@b.test", { env: ["SHOP"] }, ["secrets: [SHOP]"]],
  ["${{ secrets.SHOP }}", { env: ["SHOP"], secrets: ["SHOP"] }, []],
  ["${{ secrets.SHOP }}", { env: ["ANTHROPIC_API_KEY"] }, []],
  ["${{ vars.FOLDER }}/secrets.json", { env: ["SHOP"] }, []],
])("with SHOP set to %s and the config %j, the advice is %j", (value, settings, advice) => {
  const fixes = fixesFor(`${TEMPLATE}env:\n  SHOP: ${value}\n`, settings);
  expect(fixes.map((fix) => fix?.split("\n").at(-1))).toEqual(advice);
});

test("a workflow that lacks the transcripts' step gets the template's, once they are asked for", () => {
  const older = TEMPLATE.replace(/^ +- name: Upload any transcripts\n(?: {8}.*\n)+/m, "");
  const [fix] = fixesFor(older, { transcripts: true });
  const step = fix?.replace(/^.*\n/, "").replace(/^\+/gm, "");

  expect(step).toContain("name: slicewise-transcripts");
  expect(TEMPLATE.replace(/ # v[\d.]+$/gm, "")).toContain(step);
  expect([fixesFor(older, {}), fixesFor(TEMPLATE, { transcripts: true })]).toEqual([[], []]);
});
