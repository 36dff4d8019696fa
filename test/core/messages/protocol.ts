import * as integration from "../../../src/core/messages/integration.ts";
import * as remarks from "../../../src/core/messages/remarks.ts";
import * as subIssues from "../../../src/core/messages/sub-issues.ts";
import { chapter } from "./catalogue.ts";
import * as the from "./fixtures.ts";

const late = {
  severity: "IMPORTANT",
  title: "A quantity of 1/0 is read as Infinity",
  detail: "Nothing checks the denominator.",
  path: "src/quantity.js",
  line: 12,
} as const;
const checklist = ["Test a fraction", "Read it in parseQuantity"];
const plan = {
  integrationPoints: [
    { owner: "s2", consumers: ["s3"], contract: "shoppingList(recipes) gives one line an item." },
  ],
  slices: [{ ...the.s3, integration: ["Units are lower case."] }],
};

export const SLICES = [
  chapter(integration, {
    integrationLines: [[plan], [plan, "s3"]],
    looseContract: [
      [{ slice: "s3", other: "s2", isMissing: false }],
      [{ slice: "s3", other: "s9", isMissing: true }],
    ],
  }),
  chapter(subIssues, {
    workItems: [[checklist, [1]]],
    itemsLeftOpen: [[checklist, [2]]],
    editIsNotBuilt: [[{ by: "maintainer", slice: "s2" }]],
    editForPlanner: [[{ slice: "s2", part: "title", text: "Add the list command" }]],
    linksAreNotFollowed: [["maintainer", "s3", { added: [12, null], removed: ["s2"] }]],
    linksForPlanner: [["s3", { added: ["s1", 12], removed: ["s2"] }]],
  }),
  chapter(remarks, {
    lateFindings: [[[late]]],
    lateItems: [[[late]]],
    reviewersNotes: [[["The parser would be simpler as a table."]]],
    capsules: [[[{ commit: the.HEAD, report: the.built }]]],
  }),
];
