export const ROLES = [
  "scout",
  "planner",
  "plan-reviewer",
  "builder",
  "fixer",
  "reviewer",
  "auditor",
  "scribe",
] as const;

export type Role = (typeof ROLES)[number];

/** What the config's `roles` can name. The tester has settings of its own, but its call is a builder's. */
export const PARTS = [...ROLES, "tester"] as const;

export type Part = (typeof PARTS)[number];

/** The model tiers, cheapest first. */
export const TIERS = ["small", "medium", "large"] as const;

export type Tier = (typeof TIERS)[number];
