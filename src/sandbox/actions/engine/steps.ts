import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { runBuiltInAction } from "./built-in-actions.ts";
import { interpolate, interpolateAll, type Variables } from "../../../expressions/evaluate.ts";
import { setsUpMachine } from "./set-up-steps.ts";
import { runProgram, type StepPlace } from "./step-process.ts";
import { parseAction, type Step } from "./workflow-file.ts";

const SHELLS = {
  unspecified: ["bash", "-e"],
  bash: ["bash", "--noprofile", "--norc", "-eo", "pipefail"],
  sh: ["sh", "-e"],
} as const;

/** Runs one step, and throws if it fails. */
export async function runStep(step: Step, place: StepPlace): Promise<void> {
  if (setsUpMachine(step)) {
    return place.log.write(
      "Skipped: the stand-in installs nothing, and uses the programs on this machine's PATH.",
    );
  }
  if (step.uses === undefined) return runScript(step, place);
  const inputs = interpolateAll(step.with, place.contexts);
  const run = step.uses.startsWith("./") ? runLocalAction : runBuiltInAction;
  return run(step.uses, inputs, place);
}

async function runScript(step: Step, place: StepPlace): Promise<void> {
  const script = join(place.stepDir, "script.sh");
  await writeFile(script, interpolate(step.run ?? "", place.contexts));
  const [shell, ...flags] = SHELLS[step.shell ?? "unspecified"];
  const cwd = resolve(place.workspace, interpolate(step["working-directory"] ?? "", place.contexts));
  await runProgram(place, shell, [...flags, script], { cwd });
}

async function runLocalAction(uses: string, given: Variables, place: StepPlace): Promise<void> {
  const dir = resolve(place.workspace, uses);
  const file = ["action.yml", "action.yaml"].find((name) => existsSync(join(dir, name)));
  if (!file) throw new Error(`There is no action.yml in ${uses}. Commit it, and run actions/checkout first.`);
  const action = parseAction(`${uses}/${file}`, await readFile(join(dir, file), "utf8"));

  // An action's defaults cannot read secrets. A hosted runner does not enforce `required`.
  const { secrets: _secrets, ...contexts } = place.contexts;
  const defaults = Object.entries(action.inputs).map(
    ([name, input]) => [name, interpolate(input.default ?? "", contexts)] as const,
  );
  const env = Object.fromEntries(
    [...defaults, ...Object.entries(given)].map(([name, value]) => [
      `INPUT_${name.replaceAll(" ", "_").toUpperCase()}`,
      value,
    ]),
  );
  await runProgram(place, process.execPath, [join(dir, action.runs.main)], { env });
}
