import { z } from "zod";
import { statusOf } from "../../github/client/failures.ts";
import { messageOf } from "../support/message-of.ts";

/** With `warn` the thing works, but has a drawback. With `skip` the check does not apply, or cannot be made. */
export type Verdict =
  | { readonly status: "ok" | "skip"; readonly summary: string; readonly fix: null }
  | { readonly status: "warn" | "fail"; readonly summary: string; readonly fix: string };

export type Diagnosis = Verdict & {
  /** The subject is `App`, or a repository's full name. */
  readonly subject: string;
  readonly check: string;
};

export function ok(summary: string): Verdict {
  return { status: "ok", summary, fix: null };
}

export function skip(summary: string): Verdict {
  return { status: "skip", summary, fix: null };
}

export function warn(summary: string, fix: string): Verdict {
  return { status: "warn", summary, fix };
}

export function fail(summary: string, fix: string): Verdict {
  return { status: "fail", summary, fix };
}

export function orElse(problems: readonly Verdict[], otherwise: Verdict): readonly Verdict[] {
  return problems.length > 0 ? problems : [otherwise];
}

type Outcome = Verdict | readonly Verdict[];

/** A check that cannot be made has failed, and the others still run. */
export async function diagnose(
  subject: string,
  check: string,
  judge: () => Outcome | Promise<Outcome>,
): Promise<Diagnosis[]> {
  const verdicts = await Promise.resolve().then(judge).catch(uncheckable);
  return [verdicts].flat().map((verdict) => ({ subject, check, ...verdict }));
}

export function uncheckable(error: unknown): Verdict {
  if (error instanceof z.ZodError) {
    const summary = `GitHub's reply is not in the documented form: ${z.prettifyError(error)}`;
    return fail(summary, "Check GITHUB_API_URL, and any proxy between here and GitHub.");
  }
  const reason = messageOf(error);
  const fix =
    statusOf(error) === 403 && !/rate limit/i.test(reason)
      ? "Give the App the permissions in app.yml, and accept them for the installation."
      : "Run `slicewise doctor` again later.";
  return fail(`This could not be checked: ${reason}`, fix);
}
