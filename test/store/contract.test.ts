import { describe } from "vitest";
import { describeContract } from "./contract.ts";
import { temporaryFile } from "./fixtures.ts";

describe("in a file", () => {
  describeContract(temporaryFile);
});
