import { describe } from "vitest";
import { sharedPostgres } from "../support/postgres.ts";
import { RELEASES } from "./fixtures.ts";
import { describeUpgrades } from "./stores.ts";

const postgres = sharedPostgres();

describe.for(RELEASES)("%s, from its data file", (release) => {
  describeUpgrades(release, "db");
});
describe.for(RELEASES)("%s, from its backup in SQLite", (release) => {
  describeUpgrades(release, "backup");
});
describe.for(RELEASES)("%s, from its backup in PostgreSQL", (release) => {
  describeUpgrades(release, "backup", async (context) => (await postgres(context)).createDatabase());
});
