/** Today's schemas read the JSON that each release kept beside its ledgers, and drop none of it. */

import { expect, test } from "vitest";
import { temporaryFile, temporaryStore } from "../store/fixtures.ts";
import { fillStore, momentsOf, RELEASES, rowsOf } from "./fixtures.ts";

const SOURCES = RELEASES.flatMap((release) =>
  momentsOf(release).map((moment) => ({ release, moment, from: "db" as const })),
);

test.for(SOURCES)("$release $moment keeps its marks, footprints and lessons", async (source) => {
  const url = temporaryFile();
  await fillStore(source, url);
  const store = await temporaryStore(url);

  expect(rowsOf(source, "sweeps")).not.toEqual([]);
  for (const { repository, marks } of rowsOf(source, "sweeps")) {
    expect(await store.sweeps.marks(repository)).toEqual(JSON.parse(marks));
  }
  for (const { repository, number, paths } of rowsOf(source, "footprints")) {
    const footprints = await store.footprints.ofOthers({ repository, number: 0 });
    expect(footprints).toContainEqual({ task: number, paths: JSON.parse(paths) });
  }
  for (const { repository, lesson } of rowsOf(source, "lessons")) {
    expect(await store.lessons.newest(repository)).toContainEqual(JSON.parse(lesson));
  }
});

test.for(["db", "backup"] as const)("a task that 0.1.0 landed is guarded, from its %s", async (from) => {
  async function guardedAt(moment: string) {
    const [source, url] = [{ release: "0.1.0", moment, from }, temporaryFile()];
    await fillStore(source, url);
    return (await temporaryStore(url)).guardedTests.at(rowsOf(source, "ledger")[0].repository, null);
  }
  expect(await guardedAt("task/sheet")).toEqual([]);
  expect(await guardedAt("task/done")).toContainEqual(
    expect.objectContaining({ path: "test/apple.sh", task: 1, criterion: "C1", acceptedBy: "maintainer" }),
  );
});
