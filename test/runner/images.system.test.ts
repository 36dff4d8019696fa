import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { needBubblewrap } from "../support/need.ts";
import { agentCall, agentTicket, commandTicket, startOrigin } from "./origin.ts";

const images = ["image-1.png", "image-2.jpg"].map((file) => ({ file, base64: btoa(`bytes of ${file}`) }));

test("a custom agent gets the images as files, which are no part of its change", async () => {
  await using origin = await startOrigin();
  origin.commit({
    "agent.cjs": `const fs = require("node:fs");
      const { prompt, images } = JSON.parse(fs.readFileSync(0, "utf8"));
      console.log(JSON.stringify({ report: { prompt, seen: images.map((path) => fs.readFileSync(path, "utf8")) } }));`,
  });
  const { result } = await origin.run({
    ...commandTicket(origin.head, "node agent.cjs", { access: "write" }),
    images,
  });

  expect(result).toMatchObject({ hasImages: true, changes: [] });
  expect(result.calls[0].report).toEqual({
    prompt: expect.stringMatching(/## Image files[^]*\/image-1\.png\n.*\/image-2\.jpg$/),
    seen: ["bytes of image-1.png", "bytes of image-2.jpg"],
  });
});

test("under isolation an agent can read an image, and cannot change it", async (context) => {
  needBubblewrap(context);
  await using origin = await startOrigin();
  const command = `path=$(tr '"' '\\n' | grep '^/.*image-1.png$'); echo changed > "$path" || true; echo "{\\"report\\":\\"$(cat "$path")\\"}"`;
  const ticket = { ...commandTicket(origin.head, command, { access: "write" }), images };
  const { result } = await origin.run(ticket, { isolation: "on" });

  expect(result.calls[0]).toMatchObject({ report: "bytes of image-1.png" });
});

test.each([
  ["claude", /^--add-dir=\/.*\/images$/m],
  ["codex", /^--image=\/.*\/image-1\.png\n--image=\/.*\/image-2\.jpg\n--\w/m],
])("the program of %s is told where they are", async (agent, flags) => {
  await using origin = await startOrigin();
  const [program, noted] = [join(origin.root, "program"), join(origin.root, "flags")];
  writeFileSync(program, `#!/bin/sh\nprintf '%s\\n' "$@" > ${noted}`, { mode: 0o755 });
  const env = { ANTHROPIC_API_KEY: "dummy", OPENAI_API_KEY: "dummy" };
  const ticket = agentTicket(origin.head, { calls: [agentCall({ agent })], images });
  await origin.run(ticket, { env, agentPaths: { [agent]: program }, isolation: "off" });

  expect(readFileSync(noted, "utf8")).toMatch(flags);
});

test("an image's name cannot lead out of its folder", async () => {
  await using origin = await startOrigin();
  const { result } = await origin.run({
    ...commandTicket(origin.head, "true"),
    images: [{ file: "../a.png", base64: "" }],
  });
  expect(result).toMatchObject({ kind: "error", reason: expect.stringContaining("The ticket is malformed") });
});
