import { occasion } from "../ledger/names.ts";
import { inline, prose } from "../markdown/write/defuse.ts";
import type { Question } from "../model/plan.ts";
import type { Progress } from "../turn/progress.ts";
import { blocks, count, link, mention, section, table, toCopy } from "./format.ts";
import { cuttable, fitted } from "./room.ts";

export const POSTING_QUESTIONS: Progress = { headline: "Posting the questions" };

export function awaitingAnswer(url: string): Progress {
  const advice = `Reply to ${link("the questions", url)}, or comment \`/sw answer\` to take the recommended options.`;
  return { headline: "Waiting for an answer", ask: { occasion: occasion.questions, advice, askedAt: url } };
}

export function questions(input: { labeller: string; goal: string; questions: readonly Question[] }): string {
  const asked = input.questions.map(({ question, options }, index) =>
    blocks(
      `### ${index + 1}. ${inline(question)}`,
      table(
        ["", "Option", "For example", "Trade-off"],
        options.map(({ answer, example, tradeOff }, position) => [
          `${index + 1}${"abcd"[position]}`,
          position === 0 ? `${inline(answer)} **(recommended)**` : inline(answer),
          inline(example),
          inline(tradeOff),
        ]),
      ),
    ),
  );
  return fitted([
    `## ${count(input.questions.length, "question")} before the plan`,
    `${mention(input.labeller)} the plan depends on your answer. This is the only round of questions. To take what is recommended:`,
    toCopy("/sw answer"),
    "Or reply in your own words, such as `1b`. Add any cases that must pass or fail, and `research: deep` for a closer look at the code.",
    section("The goal, as understood", prose(input.goal, 2000)),
    ...asked.map((text, index) => cuttable(`question ${index + 1}`, text)),
  ]);
}
