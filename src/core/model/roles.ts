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

/** The model tiers, cheapest first. */
export const TIERS = ["small", "medium", "large"] as const;

export type Tier = (typeof TIERS)[number];
