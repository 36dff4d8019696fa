import { createHmac } from "node:crypto";
import { expect, onTestFinished, test } from "vitest";
import { listen } from "../../src/sandbox/listen.ts";
import { at, refusal, startHub } from "./hub.ts";

async function startReceiver(status = 200) {
  const deliveries: { headers: Headers; body: string }[] = [];
  const listener = await listen();
  onTestFinished(() => listener.close());
  listener.serve(async (request) => {
    deliveries.push({ headers: request.headers, body: await request.text() });
    return new Response(null, { status });
  });
  return {
    url: listener.origin,
    deliveries,
    header: (name: string) => deliveries.map(({ headers }) => headers.get(name)),
  };
}

test("the App is sent its own events, signed, and no others", async () => {
  const { url, deliveries, header } = await startReceiver();
  const { app, standIn, sent } = await startHub({}, { webhookUrl: url });
  await app.issues.create({ ...at, title: "Mine", labels: ["new"] });
  await standIn.idle();
  expect(sent("label.created")).toHaveLength(1);
  expect(header("x-github-event")).toEqual(["issues", "issues"]);
  const signature = (body: string) =>
    `sha256=${createHmac("sha256", standIn.app.webhookSecret).update(body).digest("hex")}`;
  expect(header("x-hub-signature-256")).toEqual(deliveries.map(({ body }) => signature(body)));
  expect(JSON.parse(deliveries[0]?.body ?? "").installation.id).toBe(standIn.app.installationId);
});

test("a lost or failed delivery comes again only on request, with its GUID", async () => {
  const { url, header } = await startReceiver(500);
  const { standIn, openIssue } = await startHub();
  await openIssue("Lost");
  standIn.setWebhookUrl(url);
  await openIssue("Failed");
  await standIn.idle();
  const [guid, ...others] = header("x-github-delivery");
  expect(others).toEqual([]);
  standIn.redeliver();
  await standIn.deliveriesIdle();
  expect(header("x-github-delivery")).toEqual([guid, guid]);
});

test("a fault comes before a request takes effect, or after", async () => {
  const { app, standIn } = await startHub();
  for (const fault of [
    { when: "before", status: 502 },
    { when: "after", status: 502 },
    { when: "after", status: 0 },
  ] as const) {
    standIn.intercept(({ who, route }) =>
      who === "slicewise[bot]" && route === "/repos/{owner}/{repo}/issues" ? fault : undefined,
    );
    expect(await refusal(app.issues.create({ ...at, title: `${fault.when} ${fault.status}` }))).toMatch(
      /^50/,
    );
  }
  standIn.intercept(undefined);
  expect((await app.issues.listForRepo(at)).data.map(({ title }) => title)).toEqual(["after 0", "after 502"]);
});

test("lists lag, while a direct read does not", async () => {
  const { app, clock, openPull } = await startHub({}, { listLagMs: 2000 });
  const pull = await openPull();
  const seen = async () => [
    (await app.pulls.list(at)).data.length,
    (await app.graphql<any>('{ repository(owner: "acme", name: "shop") { pullRequests { totalCount } } }'))
      .repository.pullRequests.totalCount,
    (await app.pulls.get(pull.at)).data.mergeable,
  ];
  expect(await seen()).toEqual([0, 0, null]);
  clock.ms += 2000;
  expect(await seen()).toEqual([1, 1, true]);
});

test("an unchanged reply is a 304", async () => {
  const { app, openIssue } = await startHub();
  const headers = { "if-none-match": (await app.issues.listForRepo(at)).headers.etag };
  expect(await refusal(app.issues.listForRepo({ ...at, headers }))).toMatch(/^304/);
  await openIssue();
  expect((await app.issues.listForRepo({ ...at, headers })).data).toHaveLength(1);
});

test("an unknown route fails loudly", async () => {
  const { app, contract } = await startHub();
  expect(await refusal(app.repos.listReleases(at))).toMatch(/^501.*GET \/repos\/acme\/shop\/releases/);
  expect(contract.violations.splice(0)).toHaveLength(1);
});
