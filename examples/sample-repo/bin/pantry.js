#!/usr/bin/env node
import { run } from "../src/cli.js";

try {
  console.log(run(process.argv.slice(2)));
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
