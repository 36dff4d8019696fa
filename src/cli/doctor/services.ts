/** Whether the config's services and the workflow's fit together. */

import type { Service } from "../../ticket/services.ts";
import { WORKFLOW_PATH } from "../support/installation.ts";
import { fail, type Verdict, warn } from "./verdict.ts";
import type { Job } from "./workflow-file.ts";

export function judgeServices(
  services: readonly Service[],
  jobs: readonly Pick<Job, "name" | "ports">[],
): Verdict[] {
  return services.flatMap(({ name, port, run }, index) => {
    const lacking = jobs.filter(({ ports }) => !ports.includes(port));
    if (run === undefined) {
      if (lacking.length === 0) return [];
      return warn(
        `The service ${name} has no \`run\`, and no container of the job ${lacking.map((job) => job.name).join(" or ")} publishes port ${port}. While it is down, runs are outages.`,
        `Unless a step starts it, add it under \`services:\` in both jobs of ${WORKFLOW_PATH}, or give it a \`run\`.`,
      );
    }
    const isShared = services.some((other, place) => other.port === port && (place < index || !other.run));
    if (!isShared && lacking.length === jobs.length) return [];
    return fail(
      `The service ${name} cannot start, since another has port ${port}.`,
      "Give it a port of its own, or remove its `run` if the workflow starts it.",
    );
  });
}
