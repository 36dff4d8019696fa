import type { Figure } from "../rig/figures.ts";
import { Repository } from "../rig/repository.ts";
import { type AppRequest, Rig } from "../rig/rig.ts";

/** A pull request with findings from two writers is woken by a change of title, which no verdict rests on. */
export async function countRejudging(): Promise<{ warm: AppRequest[]; cold: AppRequest[] }> {
  await using rig = await Rig.start({ time: "manual" });
  const repository = await Repository.create(rig);
  const pull = await repository.openPull();
  await repository.openThread(pull, "BLOCKER: it loses words");
  await repository.developer.issues.createComment({
    ...repository.at,
    issue_number: pull,
    body: "nit: typo",
  });
  await rig.rest();
  await rig.wait(2000);

  await rig.server.close();
  await rig.startServer();
  const cold = await rig.requestsFor(() => repository.retitle(pull, "Add a good word"));
  await rig.wait(2000);
  const warm = await rig.requestsFor(() => repository.retitle(pull, "Add a better word"));
  return { warm, cold };
}

export async function rejudge(): Promise<Figure[]> {
  const { warm, cold } = await countRejudging();
  return [
    {
      measure: "Re-judging an unchanged pull request",
      unit: "requests",
      value: warm.length,
      baseline: { value: cold.length, of: "with cold caches" },
      target: { text: "1 read, no write", isMet: warm.length === 1 && !warm[0]?.isWrite },
    },
  ];
}
