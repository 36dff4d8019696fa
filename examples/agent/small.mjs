import { findLine } from "./workspace.mjs";

/** The script for small-task.md and question-task.md. */

export const SMALL_TITLE = "Say which recipe is missing";
export const QUESTION_TITLE = "Can a recipe use ounces?";

const COMMAND = "node --test test/missing.test.js";

const NO_PLAN = {
  goal: "",
  requirements: [],
  validation: [],
  assumptions: [],
  approach: "",
  examples: [],
  alternatives: [],
  components: [],
  risks: [],
  criteria: [],
  slices: [],
  questions: [],
};

export function smallPlan() {
  return {
    ...NO_PLAN,
    goal: "A cook who mistypes a recipe's path is told so in plain words.",
    requirements: ["A missing recipe gets an error that names its path."],
    cases: [
      {
        id: "V1",
        text: "Must fail, and name the path: recipes/cake.txt.",
        criterion: "C1",
        command: null,
        fixture: null,
      },
    ],
    approach: "readRecipe checks that the file exists before it reads it.",
    criteria: [
      {
        id: "C1",
        given: "no file at recipes/cake.txt",
        when: "it is scaled",
        outcome: "the error says that there is no recipe at recipes/cake.txt",
        shouldNot: "print ENOENT",
        command: COMMAND,
      },
    ],
    slices: [
      {
        id: "s1",
        title: SMALL_TITLE,
        behaviour: "A missing recipe gets an error that names its path.",
        entryPoint: "pantry scale RECIPE SERVINGS",
        scope: ["src/cli.js", "test/missing.test.js"],
        mustNotChange: ["The output for a recipe that exists"],
        criteria: ["C1"],
        testFiles: ["test/missing.test.js"],
        provingCommand: COMMAND,
        exemption: null,
        checklist: ["Test a missing file", "Check for it in readRecipe"],
        blockedBy: [],
        integration: [],
        tier: null,
        issue: null,
      },
    ],
  };
}

/** The answer to "what happens if the path is a folder?", or null for any other comment or code. */
export async function answerAboutFolders(question, workspace) {
  const line = await findLine(workspace, "src/cli.js", /existsSync\(file\)/);
  if (!line || !/\b(?:folder|directory)\b.*\?/i.test(question)) return null;
  return {
    answer:
      "A folder exists, so it passes the new check, and reading it then fails with Node's own `EISDIR` error. That is as it was before this change.",
    places: [{ path: "src/cli.js", line, note: "The check asks only whether something is at the path." }],
    isRequest: false,
  };
}

export async function answerAboutOunces({ earlierNoChange }, workspace) {
  const line = await findLine(workspace, "src/recipe.js", /const INGREDIENT/);
  const reason = `Yes. \`oz\` is not among the units at src/recipe.js:${line}, so it is read as part of the name, and \`8 oz butter\` doubles to \`16 oz butter\`. Nothing converts ounces to grams.`;
  const again = earlierNoChange ? " The agent is scripted, so your reply cannot change this answer." : "";
  return { ...NO_PLAN, noChange: { kind: "question", reason: reason + again } };
}
