/** Samples of what is said about the lines that no test needs. */

import * as untested from "../../../src/core/messages/untested.ts";
import type { Reason, UntestedLines } from "../../../src/core/model/untested.ts";
import { chapter } from "./catalogue.ts";
import { HEAD, OLD_HEAD } from "./fixtures.ts";

const at = (reason: Reason, path: string, first: number, last = first): UntestedLines => ({
  reason,
  commit: HEAD,
  path,
  range: { first, last },
  isRemoved: false,
});
const of = (...lines: UntestedLines[]) => ({ repositoryUrl: "https://github.com/acme/pantry", lines });

export const UNTESTED = [
  chapter(untested, {
    allNeeded: [[of()]],
    untestedItems: [
      [of(at("unneeded", "app/(shop)/[id] #1.js", 4))],
      [
        of(
          at("unneeded", "src/units.js", 12, 23),
          { ...at("unneeded", "src/cli.js", 7, 8), commit: OLD_HEAD, isRemoved: true },
          ...[1, 2, 3, 4, 5].map((step) => at("no-time", "src/shopping.js", step * 10, step * 11)),
          at("unclear", "src/recipe.js", 3),
          { ...at("unclear", "src/tables.js", 1), range: null },
        ),
      ],
    ],
  }),
];
