import { describe } from "vitest";
import { RELEASES } from "./fixtures.ts";
import { describeUpgrades } from "./stores.ts";

describe.for(RELEASES)("%s, from its data file", (release) => {
  describeUpgrades(release, "db");
});
describe.for(RELEASES)("%s, from its backup in SQLite", (release) => {
  describeUpgrades(release, "backup");
});
