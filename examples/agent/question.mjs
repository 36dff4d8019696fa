/** The request adds up metric units and keeps weights from volumes. It says nothing of spoons. */
export const QUESTION = {
  question: "Should the shopping list add spoons and cups to millilitres?",
  options: [
    {
      answer: "Keep them apart",
      example: "2 tbsp milk and 500 ml milk stay on two lines",
      tradeOff: "Always right, but the shopper does the last sum",
    },
    {
      answer: "Convert them",
      example: "2 tbsp milk and 500 ml milk make 530 ml milk",
      tradeOff: "One line, but a cup differs by country, and 2 tsp yeast becomes 10 ml",
    },
  ],
};

const FIRST_OPTION = /^(?:1[.:)]?\s*)?(?:a|1|no|keep (?:them )?(?:apart|separate))?[.!]?$/i;

/** The script can build only the first option, and says so if it was not plainly chosen. */
export function assumptionAfter(interview) {
  const apart = "Spoons and cups are not added to millilitres";
  if (!interview) return `${apart}, since their size differs by country.`;
  return FIRST_OPTION.test(interview.answer.trim())
    ? `${apart}, as answered.`
    : `${apart}, even if the answer asks for it: the agent is scripted, and can build nothing else.`;
}
