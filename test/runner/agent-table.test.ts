// The files that cannot import the table of agents are held to it here. Each failure says what to add.
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { AGENT_NAMES, AGENTS } from "../../src/ticket/agents.ts";
import { secretNamesOf, VENDORS } from "../../src/ticket/vendors.ts";

const read = (path: string) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");

const { inputs } = parse(read("templates/action.yml"));
const agentStep = Object.values<any>(parse(read("templates/slicewise.yml")).jobs)
  .flatMap((job) => job.steps)
  .find((step) => step.with?.kind === "agent");

/** The Action also reads these secrets, but only from a workflow to which a repository has added them. */
const NOT_IN_THE_TEMPLATE = ["CODEX_API_KEY"];

const secretsOf = (name: keyof typeof AGENTS) =>
  secretNamesOf(VENDORS[AGENTS[name].vendor]).filter((secret) => !NOT_IN_THE_TEMPLATE.includes(secret));

describe.each(AGENT_NAMES)("%s", (name) => {
  const agent = AGENTS[name];

  test("the Action has an input for an installed copy", () => {
    const description = `The path of an installed ${agent.title}. If empty, the Action installs the version it was tested with.`;
    expect(
      inputs[agent.pathInput],
      `Under \`inputs\` in templates/action.yml, add:\n  ${agent.pathInput}:\n    description: ${description}\n    default: ""\n`,
    ).toEqual({ description, default: "" });
  });

  test("the workflow passes that input, and the vendor's address and secrets", () => {
    const { urlVariable } = VENDORS[agent.vendor];
    const wanted = [
      ["with", agent.pathInput, `\${{ vars.${agent.pathVariable} }}`],
      ["env", urlVariable, `\${{ vars.${urlVariable} }}`],
      ...secretsOf(name).map((secret) => ["env", secret, `\${{ secrets.${secret} }}`]),
    ];
    for (const [section = "", key = "", value] of wanted) {
      const fix = `Under \`${section}\` of the agent job's "${agentStep.name}" in templates/slicewise.yml, add:\n${key}: ${value}\n`;
      expect.soft(agentStep[section][key], fix).toBe(value);
    }
  });

  test("the config's published schema offers it", () => {
    expect(
      JSON.stringify(
        JSON.parse(read("schema/slicewise.schema.json")).anyOf.map((form: any) => form.properties?.agent),
      ),
      "Run: npm run build && node dist/cli/main.js config schema > schema/slicewise.schema.json && npm run format\n",
    ).toContain(`"const":"${name}"`);
  });

  test("the tests run the version that the Action installs", () => {
    expect(
      JSON.parse(read("test/tools/package.json")).dependencies[agent.package],
      `Run: npm install --prefix test/tools --save-exact ${agent.package}@${agent.version}\n`,
    ).toBe(agent.version);
  });

  test("the manual gives its version and models", () => {
    const models = Object.values(agent.models).map((model) => `\`${model}\``);
    const row = `| \`${name}\` | ${agent.title} ${agent.version} | ${models.join(", ")} |`;
    const fix = `In the table of built-in agents in docs/use/agents.md, put:\n${row}\n`;
    expect(read("docs/use/agents.md").includes(row), fix).toBe(true);
  });
});

test("the templates name no input or secret that the table lacks", () => {
  const known = AGENT_NAMES.flatMap((name) => [
    AGENTS[name].pathInput,
    VENDORS[AGENTS[name].vendor].urlVariable,
    ...secretsOf(name),
    ...(VENDORS[AGENTS[name].vendor].switches ?? []),
  ]);
  const paths = Object.keys({ ...inputs, ...agentStep.with }).filter((input) => input.endsWith("-path"));

  expect(
    [...paths, ...Object.keys(agentStep.env)].filter((name) => !known.includes(name)),
    "Remove these from templates/, or add them to src/ticket/agents.ts or vendors.ts",
  ).toEqual([]);
});
