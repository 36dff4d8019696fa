import { describe } from "vitest";
import { sharedPostgres } from "../support/postgres.ts";
import { describeContract } from "./contract.ts";

const postgres = sharedPostgres();

describe("in PostgreSQL", () => {
  describeContract(async (context) => (await postgres(context)).createDatabase());
});
