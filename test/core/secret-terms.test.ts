import { expect, test } from "vitest";
import { DEFAULT_CONFIG } from "../../src/core/config/schema.ts";
import {
  termsForBuilding,
  termsForFork,
  termsForReading,
  termsForVerifying,
} from "../../src/core/runs/terms.ts";

const config = { ...DEFAULT_CONFIG, env: ["TZ", "BOTH"], secrets: ["BOTH", "KEY"] };
const branches = { default: "main", base: "main" };

test("commands get each secret variable once, in a ticket that an older Action refuses", () => {
  const terms = { version: 4, env: ["TZ", "BOTH", "KEY"], secrets: ["BOTH", "KEY"] };
  expect([termsForBuilding(config, branches), termsForVerifying(config, branches)]).toMatchObject([
    terms,
    terms,
  ]);
});

test("a role that only reads gets none, though its job masks them", () => {
  expect(termsForReading(config, branches, false)).toMatchObject({
    version: 4,
    env: [],
    secrets: ["BOTH", "KEY"],
  });
});

test("an older Action refuses an agent's ticket rather than drop its transcripts, and still verifies", () => {
  const wanting = { ...DEFAULT_CONFIG, transcripts: true };
  expect([termsForReading(wanting, branches, false), termsForBuilding(wanting, branches)]).toMatchObject([
    { version: 4, transcripts: true },
    { version: 4, transcripts: true },
  ]);
  expect(termsForVerifying(wanting, branches).version).toBe(1);
});

test("a fork's code gets none", () => {
  expect(JSON.stringify(termsForFork(config, branches))).not.toMatch(/BOTH|KEY/);
});
