/** The real gh as a witness: what it asks of GitHub, the stand-in must answer. */

import { expect, test } from "vitest";
import { need } from "../support/need.ts";
import { openTerminal } from "../support/terminal.ts";
import { startHub } from "./hub.ts";

test("gh writes and reads issues, pull requests and workflows", async (context) => {
  need(context, "gh", "--version");
  const { gitUrl, maintainer, openPull, sent } = await startHub();
  const { type } = await openTerminal(gitUrl, maintainer.token ?? "");

  await type("gh label create bug; gh label create urgent");
  await type("gh issue create --title Broken --body Badly --label bug");
  await type("gh issue edit 1 --add-label urgent --remove-label bug");
  expect(sent("issues.labeled").map(({ label }) => label.name)).toEqual(["bug", "urgent"]);
  expect(await type("gh issue list")).toMatch(/^1\tOPEN\tBroken\turgent\t/);
  await type("gh issue comment 1 --body Indeed");
  expect(await type("gh issue view 1")).toMatch(/author:\tmaintainer.*comments:\t1.*Badly/s);
  expect(await type("gh issue view 1 --comments")).toContain("Indeed");

  await openPull();
  expect(await type("gh pr view 2")).toMatch(/title:\tA change.*additions:\t1/s);

  await type("gh workflow disable work.yml");
  expect(await type("gh api 'repos/{owner}/{repo}/actions/workflows/work.yml' --jq .state")).toBe(
    "disabled_manually",
  );
  await type("gh workflow enable work.yml");
  expect(await type("gh workflow list")).toMatch(/^Work\tactive/);
});
