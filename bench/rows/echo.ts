import { atMost, type Figure } from "../rig/figures.ts";
import { Repository } from "../rig/repository.ts";
import { Rig, SELF } from "../rig/rig.ts";

/** Counts the requests after each event that cannot change a verdict, and after one that does. */
export async function countEchoes(): Promise<{ idle: Record<string, number>; finding: number }> {
  await using rig = await Rig.start({ time: "manual" });
  const repository = await Repository.create(rig);
  const { at, maintainer } = repository;
  const [pull, issue] = [await repository.openPull(), await repository.openIssue()];
  await rig.rest();
  const [app, ci] = [repository.as(SELF), repository.as("ci[bot]")];
  const onPull = { ...at, issue_number: pull };
  const check = { ...at, head_sha: repository.headOf(pull), conclusion: "success" as const };

  const asTheApp = {
    "our own comment": () => app.issues.createComment({ ...onPull, body: "BLOCKER: only an example" }),
    "our own check": () => app.checks.create({ ...check, name: "example" }),
    "our own label": () => app.issues.addLabels({ ...onPull, labels: ["sw:needs-you"] }),
  };
  const asOthers = {
    "another App's check": () => ci.checks.create({ ...check, name: "test" }),
    "a label that is not ours": () => maintainer.issues.addLabels({ ...onPull, labels: ["bug"] }),
    "a comment on an issue that is no task": () => repository.comment(issue, "I see this too."),
    "a push to a branch with no pull request": () => repository.push("idea"),
  };

  const idle: Record<string, number> = {};
  // Acting as the App takes one request in its name, which is the event and not an answer to it.
  for (const [name, act] of Object.entries(asTheApp)) idle[name] = (await rig.requestsFor(act)).length - 1;
  for (const [name, act] of Object.entries(asOthers)) idle[name] = (await rig.requestsFor(act)).length;

  const finding = await rig.requestsFor(async () => {
    await repository.comment(pull, "BLOCKER: it loses words");
  });
  await rig.wait(1000);
  await repository.retitle(pull, "Add a good word");
  await rig.rest();
  idle["a repeated delivery"] = (await rig.requestsFor(async () => rig.github.redeliver())).length;
  return { idle, finding: finding.length };
}

export async function echo(): Promise<Figure[]> {
  const { idle, finding } = await countEchoes();
  const value = Object.values(idle).reduce((sum, count) => sum + count);
  return [
    {
      measure: `${Object.keys(idle).length} kinds of event that cannot change a verdict`,
      unit: "requests",
      value,
      baseline: { value: finding, of: "a first BLOCKER" },
      target: atMost(0, value),
    },
  ];
}
