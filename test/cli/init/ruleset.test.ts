import { execa } from "execa";
import { expect, test } from "vitest";
import { gateRuleset, rulesetCommand } from "../../../src/cli/support/ruleset.ts";

/** What gh would be given: its arguments on one line, then the body. */
async function sent(command: string) {
  const { stdout } = await execa("sh", ["-c", `gh() { echo "$@"; cat; }\n${command}`]);
  const [args, ...body] = stdout.split("\n");
  return { args, body: body.join("\n") };
}

test("the command sends the ruleset, also when it is copied with its indentation", async () => {
  const command = rulesetCommand({ repository: "ana/shop", appId: 42 });
  const { args, body } = await sent(command.replace(/^/gm, "    "));

  expect(args).toBe("api repos/ana/shop/rulesets --method POST --input - --silent");
  expect(JSON.parse(body)).toEqual(gateRuleset(42));
  expect(gateRuleset(42)).toMatchObject({
    bypass_actors: [{ actor_type: "RepositoryRole", actor_id: 5, bypass_mode: "always" }],
    rules: [
      { parameters: { required_status_checks: [{ context: "slicewise / gate", integration_id: 42 }] } },
    ],
  });
});

test("without the App's id, the command cannot create a rule that any writer could satisfy", async () => {
  const { args, body } = await sent(rulesetCommand({}));

  expect(args).toContain("repos/{owner}/{repo}/rulesets");
  expect(body).toContain('"integration_id":YOUR_APP_ID');
  expect(() => JSON.parse(body)).toThrow(SyntaxError);
});
