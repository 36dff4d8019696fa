import { expect, test } from "vitest";
import { z } from "zod";
import { eventSchema } from "../../../src/core/ledger/events.ts";
import * as stored from "../../../src/core/ledger/shapes.ts";
import { planSchema, questionSchema } from "../../../src/core/model/plan.ts";
import * as reports from "../../../src/core/model/reports.ts";
import { commandRunSchema } from "../../../src/ticket/result.ts";
import { planOf } from "../../support/story/toy-agent.ts";

/** Every field at every depth, in order. */
function fieldsOf(node: any, path = ""): string[] {
  return [
    ...Object.entries(node.properties ?? {}).flatMap(([key, value]) => [
      `${path}.${key}`,
      ...fieldsOf(value, `${path}.${key}`),
    ]),
    ...[node.items ?? [], node.anyOf ?? []].flat().flatMap((inner) => fieldsOf(inner, path)),
  ];
}

test.for([
  ["plan", planSchema, stored.plan],
  ["question", questionSchema, stored.question],
  ["scout's report", reports.scoutReport.extend({ question: z.string() }), stored.research],
  ["objection", reports.planObjection, stored.planObjection],
  ["worker's report", reports.workReport, stored.workReport],
  ["piece of evidence", reports.evidenceSchema, stored.evidence],
  ["scribe's report", reports.scribeReport, stored.writeUp],
  ["command's run", commandRunSchema, stored.commandRun],
] as const)("the ledger keeps every field of a %s, in order", ([, reported, kept]) => {
  const fields = fieldsOf(z.toJSONSchema(reported, { io: "input" }));
  expect(fieldsOf(z.toJSONSchema(kept)).filter((field) => fields.includes(field))).toEqual(fields);
});

test("no limit on what agents send applies to what is stored", () => {
  // A pair has exactly two items, which is its shape and no limit.
  const limits = JSON.stringify(z.toJSONSchema(eventSchema)).match(
    /"(pattern|m(in|ax)Length)"|"maxItems":(?!2\b)/g,
  );
  expect(limits).toBeNull();
});

test("the slice that follows s999 can be stored, and a new plan may name it", () => {
  const slice = { ...planOf("apple").slices[0], id: "s1000" };
  const event = { type: "fix-slice.added", slice, pull: 3, findings: [] };
  expect(eventSchema.parse(event)).toEqual(event);
  expect(planSchema.shape.slices.parse([slice])).toEqual([slice]);
});
