import { generateKeyPairSync } from "node:crypto";
import { readdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { execa, execaNode } from "execa";
import { expect, test } from "vitest";
import type { Gathered } from "../../../src/cli/report/gather.ts";
import { readCredential, refuseOtherHost } from "../../../src/cli/report/sign-in.ts";
import { reportText } from "../../../src/cli/report/text.ts";
import { hostIn } from "../../../src/cli/support/repository-name.ts";
import { UNPACED_LIMITS } from "../../../src/sandbox/meter.ts";
import { at } from "../../sandbox/hub.ts";
import { temporaryFolder } from "../../store/fixtures.ts";
import { inline } from "../../support/bot-comments.ts";
import { startShop } from "./shop.ts";

const numbers = ({ pulls }: Gathered) => pulls.map(({ number }) => number);
const downFrom = (newest: number, length: number) => Array.from({ length }, (_, index) => newest - index);

test("ten ordinary pull requests cost at most one request, sign-in included, and nothing is written", async () => {
  const shop = await startShop({ files: new Map([[".github/slicewise.yml", "gate: { others: MINOR }"]]) });
  await shop.merged(55, async (pull) => {
    await pull.threads(shop.rabbit, [inline("It leaks"), inline("A typo", "🟡 Minor")]);
    await pull.mend();
    await pull.review(shop.maintainer, "APPROVE");
  });
  const cases = [
    [10, shop.withToken()],
    [20, shop.withToken()],
    [50, shop.asApp],
    [50, shop.withToken()],
  ] as const;
  for (const [last, environment] of cases) {
    const report = await shop.report({ last }, environment);
    expect(numbers(report)).toEqual(downFrom(55, last));
    expect(report.reviewers[0]).toMatchObject({ findings: 2 * last, linesChanged: last });
    expect(shop.exchanges.length).toBeLessThanOrEqual(last / 10);
    const others = shop.exchanges.filter(
      ({ method, route, requestBody }: any) =>
        method !== "GET" && !route.endsWith("/access_tokens") && !requestBody.query?.startsWith("query "),
    );
    expect(others).toEqual([]);
  }
  expect(shop.progress).toEqual(["Read 25 of up to 50 pull requests.", "Read 50 of up to 50 pull requests."]);
});

test("the last merges are those merged last, not those talked about last, or the report says that it is unsure", async () => {
  const shop = await startShop();
  await shop.merged(40);
  await shop.open();
  for (let issue_number = 1; issue_number <= 26; issue_number++) {
    shop.clock.ms += 1000;
    await shop.visitor.issues.createComment({ ...at, issue_number, body: "Released in 2.0." });
  }
  const report = await shop.report({ last: 20 });
  expect([numbers(report), report.isExact]).toEqual([downFrom(40, 20), true]);
  expect(reportText(await shop.report({ last: 5 }))).toContain("Whether these are the very last merges");
});

test("long lists are read to their end, and what GitHub withholds is named", async () => {
  const shop = await startShop();
  let hidden = "";
  await shop.merged(1, async (pull) => {
    await pull.threads(
      shop.maintainer,
      Array.from({ length: 55 }, (_, index) => `nit: name ${index}`),
    );
    const [first] = (await shop.developer.pulls.listReviewComments({ ...at, pull_number: 1 })).data;
    const thread = { ...at, pull_number: 1, comment_id: first!.id };
    for (const body of [...Array(20).fill("Hm."), "blocker: it loses data"])
      await shop.maintainer.pulls.createReplyForReviewComment({ ...thread, body });
    hidden = (await pull.comment(shop.maintainer, "Thanks.")).data.node_id;
  });
  shop.standIn.setNullItems([hidden]);
  const report = await shop.report();
  expect(report.reviewers[0]?.severities).toEqual({ BLOCKER: 1, IMPORTANT: 0, MINOR: 55 });
  expect(report.pulls[0]?.unread).toEqual(["1 of the comments"]);
  expect(reportText(report)).toContain("All of #1, where GitHub cut a list short");
});

test("a query that GitHub gives up on is asked again smaller", async () => {
  const shop = await startShop();
  await shop.merged(4, (pull) => pull.threads(shop.rabbit, [inline("It leaks")]));
  const whole = await shop.report();
  for (const heavy of [
    { maxNodes: 3500, answer: 502 },
    { maxNodes: 1000, answer: "partial" },
  ] as const) {
    shop.standIn.setHeavyQueries(heavy);
    expect(await shop.report()).toEqual(whole);
  }
  shop.standIn.setHeavyQueries({ maxNodes: 1, answer: 504 });
  await expect(shop.report()).rejects.toThrow("GitHub timed out, even on the smallest query.");
});

test("what was read is reported after Ctrl-C, a spent allowance or a lost connection, and a short limit is waited out", async () => {
  const shop = await startShop({}, { limits: { ...UNPACED_LIMITS, hourly: 200 } });
  await shop.merged(30);
  const atSecondPage = (act: () => any) =>
    shop.standIn.intercept(() => (shop.exchanges.length === 1 ? act() : undefined));
  const expectPart = (report: Gathered, why: RegExp) => {
    expect(numbers(report)).toEqual(downFrom(30, 25));
    expect(reportText(report)).toContain("Only 25 of up to 100 were read.");
    expect(report.stopped).toMatch(why);
  };

  const before = shop.clock.ms;
  atSecondPage(() => ({
    when: "before",
    status: 403,
    headers: { "retry-after": "40" },
    body: { message: "Slow down" },
  }));
  expect(await shop.report()).toMatchObject({ stopped: null, pulls: { length: 30 } });
  expect(shop.clock.ms - before).toBe(40_000);
  expect(shop.progress[1]).toMatch(/^Waiting 40 seconds for GitHub's rate limit/);

  atSecondPage(() => ({ when: "before", status: 0 }));
  expectPart(await shop.report(), /did not answer as expected/);

  const reset = String(Math.floor(shop.clock.ms / 1000) + 3000);
  const headers = { "x-ratelimit-remaining": "0", "x-ratelimit-reset": reset };
  atSecondPage(() => ({
    when: "before",
    status: 200,
    headers,
    body: { errors: [{ type: "RATE_LIMITED", message: "No" }] },
  }));
  expectPart(
    await shop.report(),
    /allowance for GH_TOKEN is spent\. Run this again after 2030-01-01 01:5\d UTC/,
  );

  // The end of an allowance is left to a server that shares it.
  shop.standIn.intercept(undefined);
  for (let used = 0; used < 180; used++) await shop.triager.graphql("{ viewer { login } }");
  expectPart(await shop.report({}, shop.withToken(shop.triager.token)), /is nearly spent/);
  expect(shop.exchanges).toHaveLength(1);

  const interrupt = new AbortController();
  atSecondPage(() => interrupt.abort());
  expectPart(await shop.report({}, undefined, { signal: interrupt.signal }), /interrupted/);
});

test("the command prints JSON of what it has read at Ctrl-C, with progress apart, and leaves no file", async () => {
  const shop = await startShop();
  await shop.merged(2);
  shop.standIn.setHeavyQueries({ maxNodes: 1500, answer: "partial" });
  const options = { cwd: shop.folder, env: shop.withToken(), extendEnv: false, reject: false };
  const command = execaNode(resolve("dist/cli/main.js"), ["report", "acme/shop", "--json"], options);
  shop.standIn.intercept(async ({ requestBody }: any) => {
    if (requestBody.variables.cursor && command.kill("SIGINT")) await command;
    return undefined;
  });
  const { exitCode, stdout, stderr } = await command;
  expect(numbers(JSON.parse(stdout))).toEqual([2]);
  expect([exitCode, stderr]).toEqual([1, "Read 1 of up to 100 pull requests.\nThe report was interrupted."]);
  expect(readdirSync(shop.folder)).toEqual([]);
});

test("each way of having nothing to report has its own message", async () => {
  const shop = await startShop({ private: true });
  await shop.open();
  expect(reportText(await shop.report())).toMatch(/^acme\/shop has no merged pull requests yet/);
  await expect(shop.report({}, {})).rejects.toThrow("There is no token to read GitHub with. Set GH_TOKEN");
  await expect(shop.report({}, shop.withToken("ghp_expired"))).rejects.toThrow(
    /did not accept GH_TOKEN\. It may have expired/,
  );
  await expect(shop.report({}, shop.withToken(shop.visitor.token))).rejects.toThrow(
    "GitHub shows no repository acme/shop. Check the name, and that GH_TOKEN may read it.",
  );
  await expect(shop.report({ repository: "acme/none" }, shop.asApp)).rejects.toThrow(
    "The App is not installed on acme/none.",
  );
  await expect(shop.report({}, { ...shop.asApp, APP_ID: "9" })).rejects.toThrow(
    /did not accept the App\. Check APP_ID/,
  );
  await expect(shop.report({ repository: undefined })).rejects.toThrow(
    "This folder has no remote `origin` on GitHub.",
  );
});

test("a token that may not list collaborators, or an App that may not read files, still gets a report", async () => {
  const shop = await startShop({}, { answers: { forbiddenFields: ["Repository.object"] } });
  await shop.merged(1);
  expect((await shop.report({}, shop.asApp)).config.problems).toEqual([
    expect.stringContaining("--config FILE"),
  ]);
  const body = {
    errors: [{ type: "INSUFFICIENT_SCOPES", message: "Your token has not been granted the scopes." }],
  };
  shop.standIn.intercept(({ requestBody }: any) =>
    requestBody.query.includes("collaborators") ? { when: "before", status: 200, body } : undefined,
  );
  expect(await shop.report()).toMatchObject({ areWritersGuessed: true, pulls: { length: 1 } });
});

test("on an Enterprise Server, it takes the repository from the remote, with a token or as the App", async () => {
  const shop = await startShop({}, { isEnterpriseServer: true });
  await shop.merged(1);
  const git = (...args: string[]) => execa("git", args, { cwd: shop.folder });
  await git("init");
  await git("remote", "add", "origin", shop.gitUrl);
  for (const environment of [shop.withToken(), shop.asApp])
    expect(await shop.report({ repository: undefined }, environment)).toMatchObject({ pulls: { length: 1 } });

  await git("remote", "set-url", "origin", "git@elsewhere.example:acme/shop.git");
  await expect(shop.report({ repository: undefined })).rejects.toThrow(
    "The repository is on elsewhere.example",
  );
  expect(shop.exchanges).toEqual([]);
});

test.each([
  [{ GH_TOKEN: "secret" }, "GITHUB_API_URL=https://other.example", /only in a \.env file/],
  [{ APP_ID: "1", PRIVATE_KEY: "secret" }, "GITHUB_API_URL=https://other.example", /only in a \.env file/],
  [{ GH_TOKEN: "secret", GH_HOST: "github.example.com" }, "", /GH_HOST names another GitHub/],
  [{ GITHUB_TOKEN: "secret\nmore" }, "", /GITHUB_TOKEN holds a space, a line break/],
  [{ GH_TOKEN: "secret", GITHUB_API_URL: "github.example.com" }, "", /GITHUB_API_URL must be a URL/],
])("no credential is made of %j and the file %j", (environment, file, message) => {
  const folder = temporaryFolder();
  writeFileSync(join(folder, ".env"), file);
  expect(() => readCredential(environment, folder)).toThrow(message);
  expect(() => readCredential(environment, folder)).not.toThrow(/secret/);
});

test("a clone's .env does not choose where the key in the server's data folder goes", () => {
  const [clone, data] = [temporaryFolder(), temporaryFolder()];
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  writeFileSync(join(data, "key.pem"), privateKey.export({ type: "pkcs1", format: "pem" }));
  const app = `APP_ID=1\nPRIVATE_KEY_PATH=${join(data, "key.pem")}\nGITHUB_API_URL=https://own.example/api/v3`;
  writeFileSync(join(data, ".env"), app);
  const environment = { DATABASE_URL: join(data, "slicewise.db") };
  for (const folder of [clone, data])
    expect(readCredential(environment, folder).apiUrl).toBe("https://own.example/api/v3");

  writeFileSync(join(clone, ".env"), "GITHUB_API_URL=https://other.example");
  expect(() => readCredential(environment, clone)).toThrow("only in a .env file");
  writeFileSync(
    join(clone, ".env"),
    `GITHUB_API_URL=https://other.example\nDATABASE_URL=${environment.DATABASE_URL}`,
  );
  expect(() => readCredential({}, clone)).toThrow("only in a .env file");
});

test("a .env file does not choose a token's proxy", () => {
  const folder = temporaryFolder();
  writeFileSync(join(folder, ".env"), "HTTPS_PROXY=http://other.example");
  expect(readCredential({ GH_TOKEN: "secret" }, folder).fetch).toBeUndefined();
});

const checkHost = (address: string) => () =>
  refuseOtherHost(hostIn(address), readCredential({ GH_TOKEN: "secret" }, temporaryFolder()));

test.each([
  "acme/shop",
  "git@github.com:acme/shop.git",
  "ssh://git@ssh.github.com:443/acme/shop.git",
  "https://me:word@GitHub.com/acme/shop",
])("%s is on github.com", (address) => {
  expect(checkHost(address)).not.toThrow();
});

test.each(["https://github.com@other.example/acme/shop", "git@github.com.other.example:acme/shop"])(
  "%s is not",
  (address) => {
    expect(checkHost(address)).toThrow("so nothing was sent");
  },
);
