import { z } from "zod";
import { patternProblem } from "../change/patterns.ts";
import { KNOWN_REVIEW_BOTS } from "../gate/dialects/bots.ts";
import { ROLES, TIERS } from "../model/roles.ts";
import { SEVERITIES } from "../model/severity.ts";

const text = z.string().trim().min(1);
const list = z.array(text).default([]);
const variable = text.regex(/^[A-Za-z_]\w*$/, "Name one variable in each entry, without its value.");
const pattern = text.superRefine((value, context) => {
  const message = patternProblem(value);
  if (message) context.addIssue({ code: "custom", message });
});
const patterns = z.array(pattern).default([]);
const agent = z.union([z.literal("claude"), z.literal("codex"), z.strictObject({ command: text })]);

export const configSchema = z.strictObject({
  setup: list,
  verify: list,
  env: z.array(variable).default([]),
  agent: agent.default("claude"),
  models: z.partialRecord(z.enum(TIERS), text).default({}),
  roles: z
    .partialRecord(
      z.enum(ROLES),
      z.strictObject({ agent: agent.optional(), tier: z.enum(TIERS).optional(), effort: text.optional() }),
    )
    .default({}),
  research: z.enum(["quick", "standard", "deep"]).default("standard"),
  landing: z.enum(["task-branch", "trunk"]).default("task-branch"),
  merge: z.enum(["auto", "manual"]).default("auto"),
  gate: z
    .strictObject({
      slices: z.enum(SEVERITIES).default("MINOR"),
      others: z.enum(SEVERITIES).default("IMPORTANT"),
    })
    .prefault({}),
  review: z
    .strictObject({
      rounds: z.union([z.int().nonnegative(), z.literal("unlimited")]).default(3),
      reviewers: z.literal([1, 3]).default(3),
      auto: z.boolean().default(false),
      bots: z.array(text).default([...KNOWN_REVIEW_BOTS]),
    })
    .prefault({}),
  limits: z
    .strictObject({
      parallel: z.int().positive().default(3),
      sliceLines: z.int().positive().default(400),
      taskUsd: z.number().positive().default(25),
      dailyUsd: z.number().positive().default(50),
      taskRuns: z.int().positive().default(100),
      dailyRuns: z.int().positive().default(300),
    })
    .prefault({}),
  protected: patterns,
  generated: patterns,
});

export type Config = z.infer<typeof configSchema>;

export const DEFAULT_CONFIG: Config = configSchema.parse({});
