import type { Ticket } from "../../ticket/ticket.ts";
import { type Job, NeedsPerson } from "../support/job.ts";
import { linesToMask, MIN_MASKED_LENGTH } from "../support/spellings.ts";

/** Makes the variables that the config marks secrets of the job. Throws if one cannot be masked. */
export function markSecrets(job: Job, { secrets = [] }: Ticket): void {
  const tooShort: string[] = [];
  for (const name of secrets) {
    const value = job.env[name]?.trim();
    if (!value) job.log(`The config lists ${name} under \`secrets\`, but this job has no value for it.`);
    else if (linesToMask(value).length === 0) tooShort.push(name);
    else job.marked?.add(value);
  }
  if (tooShort.length === 0) return;
  throw new NeedsPerson(
    `Nothing was run: the value of ${tooShort.join(" and of ")} has no line of ${MIN_MASKED_LENGTH} characters or more, so masking it would hide ordinary text. Give it a longer value. If it is no secret, list it under \`env\` instead of \`secrets\` in .github/slicewise.yml.`,
  );
}
