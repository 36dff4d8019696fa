import { z } from "zod";
import { type Context, REPO } from "../client/context.ts";
import { nullOn } from "../client/failures.ts";

/** A branch as REST shows it. Anyone who can read it sees the checks that its classic protection requires. */
export const branchSchema = z.object({
  name: z.string(),
  commit: z.object({ sha: z.string() }),
  protected: z.boolean(),
  protection: z
    .object({
      enabled: z.boolean().optional(),
      required_status_checks: z
        .object({
          enforcement_level: z.string().optional(),
          contexts: z.array(z.string()).default([]),
          checks: z.array(z.object({ context: z.string(), app_id: z.int().nullish() })).optional(),
        })
        .nullish(),
    })
    .nullish(),
});

export type Branch = z.infer<typeof branchSchema>;

export interface RequiredCheck {
  readonly context: string;
  /** The App that must report the check, or null if any source will do. */
  readonly appId: number | null;
}

/** GitHub redirects from a branch's former name, so the branch that comes back may have another. */
export function followBranch({ api, at }: Context, branch: string): Promise<Branch | null> {
  return nullOn([404], api.get(branchSchema, `${REPO}/branches/{branch}`, { ...at, branch }));
}

export async function readNewName(context: Context, branch: string): Promise<string | null> {
  const name = (await followBranch(context, branch))?.name;
  return name === undefined || name === branch ? null : name;
}

export function classicChecksOf(branch: Branch | null): RequiredCheck[] {
  const required = branch?.protection?.required_status_checks;
  if (!required || required.enforcement_level === "off") return [];
  const listed = required.checks ?? required.contexts.map((context) => ({ context, app_id: null }));
  // Classic protection writes "any source" as -1.
  return listed.map(({ context, app_id: id }) => ({ context, appId: id && id > 0 ? id : null }));
}
