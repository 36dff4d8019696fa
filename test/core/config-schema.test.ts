import { readFileSync } from "node:fs";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { configJsonSchema } from "../../src/core/config/json-schema.ts";
import { parseFile } from "../../src/core/config/parse.ts";
import { DEFAULT_CONFIG } from "../../src/core/config/schema.ts";

const committed = JSON.parse(
  readFileSync(new URL("../../schema/slicewise.schema.json", import.meta.url), "utf8"),
);
const validate = new Ajv({ strict: true }).compile(committed);

test("the committed JSON Schema is current", () => {
  const fix =
    "Run: npm run build && node dist/cli/main.js config schema > schema/slicewise.schema.json && npm run format";
  expect(committed, fix).toEqual(configJsonSchema());
});

test.each([
  [stringify(DEFAULT_CONFIG), true],
  ["", true],
  ["verify:\ngate:\nroles:\n  scout:", true],
  ["verify: npm test\nsetup: [true, ~]\nmodels: { large: 4.1 }", true],
  ["agent: Codex\ngate: { others: minor }\nreview: { auto: Yes, rounds: UNLIMITED }", true],
  ["roles: { reviewer: { agent: { command: ./mine }, tier: Large, effort: high } }", true],
  ["_extends: acme/settings:teams/web.yaml", true],
  ["_extends: https://github.com/acme/settings", false],
  ["_extends: acme/..", false],
  ["verfy: [x]", false],
  ["roles: { tester: {} }", true],
  ["roles: { judge: {} }", false],
  ["agent: {}", false],
  ["merge: automatic", false],
  ["env: [A=1]", false],
  ["base: release/2.x\ncheckout: { history: Full, lfs: yes }\ncaches: [~/.npm, ~/go/pkg/mod/]", true],
  ["base: refs/heads/develop", false],
  ["base: two words", false],
  ["limits: { runMinutes: 351 }", false],
  ["limits: { checkMinutes: 481 }", false],
  ["review: { bots: All }", false],
  ["gate: { bots: { cursor: Never }, paths: { docs/: blocker } }", true],
  ["gate: { bots: { all: BLOCKER } }", false],
  ["gate: { paths: { docs/: } }", false],
  ["review: { reviewers: 2 }", false],
  ["limits: { parallel: 0 }", false],
])("an editor and the parser agree on %j", (text, isValid) => {
  expect([validate(parse(text)), parseFile(Buffer.from(text)).ok]).toEqual([isValid, isValid]);
});

test.each([
  ["base: slicewise/7/task", "not one of Slicewise's own"],
  ["caches: [/etc]", "under the runner's home"],
  ["caches: [~/../other]", "under the runner's home"],
  ["caches: [~/.m2]", "~/.m2/repository"],
])("the parser alone refuses %j", (text, fix) => {
  expect(JSON.stringify(parseFile(Buffer.from(text)))).toContain(fix);
});
