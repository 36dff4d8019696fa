// A custom agent: one JSON object in, one JSON object out. See docs/use/agents.md.
// This one calls no model. It follows a script that solves the three *-task.md in sample-repo/.
import { json } from "node:stream/consumers";
import { respond } from "./agent/respond.mjs";

try {
  console.log(JSON.stringify(await respond(await json(process.stdin))));
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
