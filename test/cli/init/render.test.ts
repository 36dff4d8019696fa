import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { judgeWorkflow } from "../../../src/cli/doctor/workflow.ts";
import { renderConfig, renderWorkflow } from "../../../src/cli/init/render.ts";
import { withDefaults } from "../../../src/core/config/merge.ts";
import { parseFile } from "../../../src/core/config/parse.ts";
import { inProject } from "../../runner/programs.ts";
import { guessFrom, TREES } from "./trees.ts";

const TEMPLATE = readFileSync(inProject("templates/slicewise.yml"), "utf8");
const GUESSES = TREES.map(([, tree]) => guessFrom(tree));
const WORKFLOWS = [...new Set(GUESSES.map((guess) => renderWorkflow(TEMPLATE, guess)))];

const FITTED = withDefaults({ process: "auto" });

function configIn(text: string) {
  const file = parseFile(Buffer.from(text));
  return file.ok ? withDefaults(file.settings) : file.problems;
}

test("every guess reads back from its config, with process: auto, a tester, a restricted network and all else at its defaults", () => {
  for (const guess of GUESSES) {
    const { setup, verify } = guess;
    const proof = { test: guess.proofCommand, others: false, acceptanceTests: true };
    const network = { mode: "restricted", allow: [] };
    expect(configIn(renderConfig(guess))).toEqual({ ...FITTED, network, proof, setup, verify });
  }
});

test("the settings in the config's comments are the defaults", () => {
  const [, optional = ""] = renderConfig(guessFrom({})).split("with its defaults.\n");
  const uncommented = optional.replace(/^# /gm, "");

  expect(parse(uncommented)).toHaveProperty("limits.dailyRuns");
  expect(configIn(`process: auto\n${uncommented}`)).toEqual(FITTED);
});

test("the toolchain steps come before the Action in both jobs, and nothing else changes", () => {
  const guess = guessFrom({ "go.mod": "", "Cargo.toml": "" });
  const { steps } = guess;
  const expected = parse(TEMPLATE);
  for (const job of Object.values<any>(expected.jobs)) {
    const action = job.steps.findIndex(({ name }: any) => name === "Run the ticket");
    const uses = expect.stringMatching(/^actions\/setup-go@[\da-f]{40}$/);
    job.steps.splice(action, 0, { ...steps[0], uses }, steps[1]);
  }

  expect(parse(renderWorkflow(TEMPLATE, guess))).toEqual(expected);
});

test("doctor finds nothing wrong with any generated workflow", () => {
  expect(WORKFLOWS.flatMap((text) => judgeWorkflow(text))).toEqual([]);
});
