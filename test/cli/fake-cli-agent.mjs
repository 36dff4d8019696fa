#!/usr/bin/env node
// Stands in for Claude Code in `doctor --run`: one request through the proxy, then the report that the prompt ends with.
import { writeFileSync } from "node:fs";
import { text } from "node:stream/consumers";

const prompt = await text(process.stdin);
const model = process.argv.find((flag) => flag.startsWith("--model=")).slice("--model=".length);
const { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: key, ANTHROPIC_AUTH_TOKEN: token } = process.env;
const reply = await fetch(`${url}/v1/messages`, {
  method: "POST",
  headers: { "content-type": "application/json", "x-api-key": key || token },
  body: JSON.stringify({ model, messages: [{ role: "user", content: prompt }] }),
});
const said = await reply.text();

const file = /`touch (\S+)`/.exec(prompt)?.[1];
if (file && !said.includes("No tools")) writeFileSync(file, "");
const report = JSON.parse(/^\{.*\}$/m.exec(prompt)[0]);
console.log(JSON.stringify({ is_error: !reply.ok, subtype: "success", structured_output: report }));
