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
