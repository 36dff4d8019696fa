import * as guarded from "../../../src/core/messages/guarded-tests.ts";
import { chapter } from "./catalogue.ts";

const proof = {
  path: "test/units.test.js",
  task: 12,
  criterion: "C3",
  outcome: "500 g and 1 kg make 1.5 kg.",
  command: "npm test",
  acceptedBy: "maintainer",
};
const tests = [
  proof,
  { ...proof, task: 4, criterion: "C1", outcome: "Grams are read.", acceptedBy: "colleague" },
];
const file = { path: proof.path, how: "loses 2 assertions", isOnlyMoved: false };
const guarding = { weakening: { basis: "", files: [file], isComplete: true }, tests };

export const GUARDED_TESTS = [
  chapter(guarded, {
    movedTo: [["test/metric.test.js"]],
    note: [[guarding], [{ weakening: null, tests: [] }]],
    inTitle: [[guarding]],
    blocker: [[file, tests]],
    rewrittenAsPlanned: [
      [
        {
          ...guarding,
          weakening: { ...guarding.weakening, files: [{ ...file, how: "rewrites 1 assertion" }] },
        },
      ],
    ],
    namedInFailure: [[[proof]]],
    sameCommandFails: [[[proof]]],
  }),
];
