import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import type { Plan } from "../../src/core/model/plan.ts";
import type { RunExecutor } from "../../src/sandbox/executor.ts";
import { Jobs } from "../../test/support/story/jobs.ts";
import { Repository } from "./repository.ts";
import { type AppRequest, Rig, type RigOptions } from "./rig.ts";

const ROOMY = { parallel: 100, taskUsd: 1000, dailyUsd: 1000 };

export interface BuiltTask {
  /** These are the requests from the plan's acceptance until the landing awaits acceptance. */
  readonly requests: readonly AppRequest[];
  /** This time is read from `performance.now()`. */
  readonly acceptedAt: number;
}

export function isMerge({ method, route }: AppRequest): boolean {
  return method === "PUT" && route?.endsWith("/merge") === true;
}

/** Plays a task with the real runner and a scripted agent. After planning, each job lasts at least `jobMs`. */
export async function buildTask(plan: Plan, time: RigOptions["time"], jobMs = 0): Promise<BuiltTask> {
  let isBuilding = false;
  function executeRun(folder: string): RunExecutor {
    const jobs = new Jobs({ plan, script: {}, folder, onHold() {} });
    return async (request) => {
      await Promise.all([jobs.execute(request), setTimeout(isBuilding ? jobMs : 0)]);
    };
  }

  await using rig = await Rig.start({ time, executeRun });
  const repository = await Repository.create(rig, "words", ROOMY);
  const task = await repository.openIssue(["slicewise"]);
  await rig.finishRuns();
  await rig.wait(1000);

  isBuilding = true;
  const acceptedAt = performance.now();
  const requests = await rig.requestsFor(async () => {
    await repository.comment(task, "/uat accept");
    await rig.finishRuns();
  });
  const merged = requests.filter((request) => isMerge(request) && request.status === 200);
  assert.equal(merged.length, plan.slices.length, "Every slice should have merged.");
  return { requests, acceptedAt };
}
