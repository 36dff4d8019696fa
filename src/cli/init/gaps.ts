/** What CI has and a kept file lacks. `init` never edits such a file, so it prints the lines to add. */

import { stringify } from "yaml";
import type { Config } from "../../core/config/schema.ts";
import { servicesOf } from "../../core/config/services.ts";
import { variablesOf } from "../../core/config/variables.ts";
import type { Folder } from "../detect/guess/guess.ts";
import { checkoutAdvice, needsOf } from "../detect/guess/needs.ts";
import type { RepositoryGuess } from "../detect/repository.ts";
import { jobsIn } from "../doctor/workflow.ts";
import { CONFIG_PATH, WORKFLOW_PATH } from "../support/installation.ts";
import { portsOf, renderSteps } from "./render.ts";

const AS_IN_CI = "CI's checkout has that";

export function configGaps(
  tree: Folder,
  { checkout, variables, services }: RepositoryGuess,
  config: Config,
): string[] {
  const { history = AS_IN_CI, submodules = AS_IN_CI, lfs = AS_IN_CI } = needsOf(tree).reasons;
  const advice = checkoutAdvice({ checkout, reasons: { history, submodules, lfs } }, config.checkout);
  const env = Object.keys(variables).filter((name) => !variablesOf(config).includes(name));
  const ports = servicesOf(config).map(({ port }) => port);
  const unnamed = Object.entries(portsOf(services)).filter(([, { port }]) => !ports.includes(port));
  return [
    ...advice.map(({ lack, fix }) => `${lack} ${fix}`),
    ...toAdd(`If the commands need CI's variables, add their names to ${CONFIG_PATH}`, "env", env),
    ...toAdd(
      `If the workflow starts CI's services, add their ports to ${CONFIG_PATH}`,
      "services",
      Object.fromEntries(unnamed),
    ),
  ];
}

/** Toolchain steps matter only to commands that have just been written, since older ones have what they need. */
export function workflowGaps(text: string, guess: RepositoryGuess, hasNewCommands: boolean): string[] {
  const jobs = jobsIn(text);
  // An unrelated workflow of that name is to be replaced, and not patched.
  if (jobs.length === 0) return [];
  const lacking = (entries: object, has: (name: string) => boolean): object =>
    Object.fromEntries(Object.entries(entries).filter(([name]) => !has(name)));
  const services = lacking(guess.services, (name) => jobs.every((job) => job.services.includes(name)));
  const variables = lacking(guess.variables, (name) => jobs.every((job) => job.variables.includes(name)));
  const used = jobs.flatMap((job) => job.steps).map(({ uses }) => uses?.split("@")[0]);
  const steps = guess.steps.filter(({ uses, run = "" }) =>
    uses ? !used.includes(uses.split("@")[0]) : !text.includes(run),
  );
  const both = `both jobs of ${WORKFLOW_PATH}`;
  return [
    ...toAdd(`If the commands need CI's services, add them to ${both}`, "services", services),
    ...toAdd(
      `If the commands need CI's variables, set them on the step "Run the ticket" in ${both}`,
      "env",
      variables,
    ),
    ...(hasNewCommands && steps.length > 0
      ? [`The new commands need these toolchain steps in ${both}:\n${renderSteps(steps)}`]
      : []),
  ];
}

function toAdd(lead: string, key: string, value: object): string[] {
  return Object.keys(value).length === 0
    ? []
    : [`${lead}:\n${stringify({ [key]: value }, { lineWidth: 0 })}`];
}
