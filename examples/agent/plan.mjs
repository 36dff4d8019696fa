import { readFile } from "node:fs/promises";
import { BUG, LESSON } from "./bug.mjs";
import { assumptionAfter, QUESTION } from "./question.mjs";
import { answerAboutFolders, answerAboutOunces, QUESTION_TITLE, SMALL_TITLE, smallPlan } from "./small.mjs";
import { findLine } from "./workspace.mjs";

const TASK_TITLE = "Read fractions, and make a shopping list";

const LANDMARKS = [
  { path: "src/cli.js", pattern: /function run/, note: "Every command starts here." },
  {
    path: "src/quantity.js",
    pattern: /function parseQuantity/,
    note: "The only place that reads a quantity.",
  },
  { path: "src/recipe.js", pattern: /function parseRecipe/, note: "Turns a file's text into ingredients." },
  { path: "test/scale.test.js", pattern: /^test\(/, note: "The style of test to follow." },
];

export async function scout({ question, conversation }, workspace) {
  const overview = await survey(workspace);
  if (!conversation) return overview;
  const answer = `The agent is scripted, and has no answer to that. In general: ${overview.answer}`;
  return (await answerAboutFolders(question, workspace)) ?? { ...overview, answer };
}

async function survey(workspace) {
  const places = [];
  for (const { path, pattern, note } of LANDMARKS) {
    const line = await findLine(workspace, path, pattern);
    if (line) places.push({ path, line, note });
  }
  const answer =
    places.length === LANDMARKS.length
      ? "`run` picks a command, `parseRecipe` reads the file, and `parseQuantity` reads each amount. Run one test file with `node --test test/NAME.test.js`."
      : "This is not the sample repository, which is the only one that the scripted agent knows.";
  return { answer, places };
}

export async function plan(context, workspace) {
  const { request, requestedChanges, mayAsk, interview } = context;
  const title = request.title.trim();
  if (title === QUESTION_TITLE) return answerAboutOunces(context, workspace);
  if (title === SMALL_TITLE) return owningUp(smallPlan(), requestedChanges);
  if (title !== TASK_TITLE) {
    throw new Error(
      `The scripted agent can plan only the sample tasks, such as "${TASK_TITLE}". For any other, set agent in .github/slicewise.yml to claude or to a command of your own.`,
    );
  }
  const scripted = JSON.parse(await readFile(new URL("plan.json", import.meta.url), "utf8"));
  scripted.assumptions.push(assumptionAfter(interview));
  return owningUp({ ...scripted, questions: mayAsk ? [QUESTION] : [] }, requestedChanges);
}

function owningUp(scripted, requestedChanges) {
  if (requestedChanges.length === 0) return scripted;
  const admission = "The requested changes are not in this plan: the agent is scripted, and has no other.";
  return { ...scripted, assumptions: [...scripted.assumptions, admission] };
}

export function reviewPlan({ axes }) {
  return { vote: "ACCEPT", summary: `The script has no objection on ${axes.join(", ")}.`, findings: [] };
}

export function scribe({ request, built, setbacks }) {
  return {
    summary: built.map(({ summary }) => summary).join(" ") || "No slice has been built.",
    lessons: setbacks.some(({ what }) => what.includes(BUG.title)) ? [LESSON] : [],
    howToTry:
      request.title.trim() === SMALL_TITLE
        ? "Run `node bin/pantry.js scale recipes/cake.txt 4`."
        : "Run `node bin/pantry.js shop recipes/pancakes.txt recipes/bread.txt`. The flour is on one line, as 1.25 kg.",
  };
}
