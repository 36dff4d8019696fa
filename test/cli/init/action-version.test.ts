import { expect, test } from "vitest";
import { actionVersion, compareActions } from "../../../src/cli/support/action-version.ts";
import { ACTION_PATH, packagedFile } from "../../../src/cli/support/installation.ts";
import { RESULT_VERSION } from "../../../src/ticket/result.ts";
import { TICKET_VERSION } from "../../../src/ticket/ticket.ts";

const action = (version: string, ticket = 2, result = 2, body = "run();\n") =>
  `// Slicewise Action ${version} (ticket ${ticket}, result ${result}).\n${body}`;

test.for([
  ["the same file", action("1.10.0"), "current", true],
  ["the same file with CRLF", action("1.10.0").replaceAll("\n", "\r\n"), "current", true],
  ["another build", action("1.10.0", 2, 2, "walk();\n"), "older", true],
  ["a licence header", `// Copyright\n${action("1.10.0")}`, "older", true],
  ["an earlier version", action("1.9.3"), "older", true],
  ["earlier tickets", action("1.10.0", 1, 2), "older", true],
  ["tickets from before the first release", action("0.0.1", 0, 2), "too-old", false],
  ["earlier results", action("1.9.0", 2, 1), "too-old", false],
  ["no stamp", "run();\n", "too-old", false],
  ["an empty file", "", "too-old", false],
  ["a later version", action("2.0.0-rc.1"), "newer", true],
  ["later tickets", action("1.10.0", 3, 2), "newer", false],
] as const)("an installed Action with %s", ([, installed, state, isUsable]) => {
  expect(compareActions(installed, action("1.10.0"))).toMatchObject({ state, isUsable });
});

test("an Action of earlier tickets is too old only for a config that needs the later ones", () => {
  expect(compareActions(action("1.10.0", 1), action("1.10.0"), 2)).toMatchObject({
    isUsable: false,
    summary: expect.stringContaining("too old for what the config sets"),
    fix: expect.stringContaining("slicewise init"),
  });
});

test("the built Action states the formats that the server speaks", async () => {
  const built = await packagedFile(ACTION_PATH);

  expect(built.split("\n", 1)[0]).toContain(`(ticket ${TICKET_VERSION}, result ${RESULT_VERSION})`);
  expect(await actionVersion(Buffer.from(built))).toMatchObject({ state: "current", fix: null });
});

test("an Action from before the cloud sign-ins is too old only for a workflow that chooses one", () => {
  const judge = (ticket: number, signIn?: string) =>
    compareActions(action("1.10.0", ticket), action("1.10.0", 4), 1, signIn);

  expect(judge(3, "Vertex AI")).toMatchObject({
    isUsable: false,
    summary: expect.stringContaining("Vertex AI"),
  });
  expect(judge(4, "Vertex AI").state).toBe("current");
  expect(judge(3).summary).toMatch(/still works, but it would refuse `secrets`/);
});
