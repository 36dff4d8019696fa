import { text } from "node:stream/consumers";
import { type ApplicationFunction, createNodeMiddleware } from "probot";
import { expect, test, vi } from "vitest";
import type { SlicewiseOptions } from "../../src/index.ts";
import { Keys } from "../../src/store/tables/keys.ts";
import { payload } from "../app/harness.ts";
import { listen, newSlicewise, plainProbot, startGitHub, variables } from "./host.ts";

const TOKEN = "5c1e9a7b3d0f4e6a8b2c";
const opened = payload({ action: "opened", pull_request: { number: 1, head: { ref: "topic" } } });

/** Slicewise comes first, so that it has every chance to take what is the other app's. */
async function startHost(options: SlicewiseOptions = {}) {
  const site = await startGitHub();
  const logged: string[] = [];
  const write = (...parts: unknown[]) =>
    void logged.push(
      parts.map((part) => (part instanceof Error ? part.stack : JSON.stringify(part))).join(" "),
    );
  const log: any = { child: () => log, debug() {}, info: write, warn: write, error: write };
  const probot = plainProbot(site.github.app, { baseUrl: site.github.apiUrl, log });
  const slicewise = newSlicewise(options);
  const heard: string[] = [];
  const other: ApplicationFunction = (app, { addHandler }) => {
    app.on("issue_comment", ({ name }) => void heard.push(name));
    app.on("star", () => Promise.reject(new Error("No stars.")));
    app.onError(({ message }) => void heard.push(message));
    addHandler(async (request, response) => {
      if (!["/dashboards", "/metrics", "/healthz"].includes(request.url ?? "")) return false;
      response.end(`other ${await text(request)}`);
      return true;
    });
  };
  const middleware = await createNodeMiddleware((app, given) => app.load([slicewise, other], given), {
    probot,
  });
  const origin = await listen(
    (request, response) => void middleware(request, response, () => response.writeHead(404).end("host")),
  );

  async function ask(path: string, init?: RequestInit) {
    const reply = await fetch(`${origin}${path}`, init);
    return `${reply.status} ${await reply.text()}`;
  }
  async function deliver(event: string, fields: object) {
    const body = JSON.stringify(fields);
    const headers = {
      "content-type": "application/json",
      "x-github-event": event,
      "x-github-delivery": "guid",
      "x-hub-signature-256": await probot.webhooks.sign(body),
    };
    return ask(probot.webhookPath, { method: "POST", body, headers });
  }
  return { ...site, slicewise, heard, logged, ask, deliver, webhookUrl: `${origin}${probot.webhookPath}` };
}

test("both apps get a delivery, and Slicewise gates the pull request", async () => {
  const { github, slicewise, webhookUrl, raiseBlocker, gate, heard, ask } = await startHost();
  github.setWebhookUrl(webhookUrl);
  await raiseBlocker();
  await github.deliveriesIdle();
  await slicewise.idle();

  expect(await gate()).toBe("failure");
  expect(heard).toContain("issue_comment");
  expect(await ask("/metrics")).toMatch(/^slicewise_webhook_seconds_count\{status="200"\} [1-9]/m);
});

test("Slicewise answers its own routes, and leaves the rest, their errors and the globals alone", async () => {
  const { Request, Response } = globalThis;
  const { ask, deliver, heard } = await startHost({ env: { SLICEWISE_DASHBOARD_TOKEN: TOKEN } });

  expect([await ask("/healthz"), await ask("/readyz/?from=probe")]).toEqual(["200 ok\n", "200 ok\n"]);
  expect(await ask("/healthz", { method: "HEAD" })).toBe("200 ");
  expect(await ask("/dashboard")).toMatch(/^401 .*<form/s);
  expect(await ask("/dashboards", { method: "POST", body: "body" })).toBe("200 other body");
  expect(await ask("/metrics", { method: "POST", body: "body" })).toBe("200 other body");
  expect(await ask("/elsewhere")).toBe("404 host");
  expect(await deliver("star", payload({}))).toBe('500 {"error":"Error: No stars."}');
  expect(heard).toEqual(["No stars."]);
  expect([globalThis.Request, globalThis.Response]).toEqual([Request, Response]);
});

test("a prefix frees the paths of the probes for another app", async () => {
  const { ask } = await startHost({ monitoringPrefix: "/slicewise" });
  expect([await ask("/healthz"), await ask("/slicewise/healthz")]).toEqual(["200 other ", "200 ok\n"]);
});

test("a delivery that cannot be stored gets a 500, and neither the reply nor the log has the secret", async () => {
  const { deliver, logged } = await startHost({ env: { SLICEWISE_METRICS_TOKEN: TOKEN } });
  vi.spyOn(Keys.prototype, "want").mockRejectedValueOnce(new Error(`disk full ${TOKEN}`));

  expect(await deliver("pull_request", opened)).toBe(
    `500 {"error":"DeliveryNotStored: The delivery was not stored. The server's log says why."}`,
  );
  expect(logged.filter((line) => line.includes("disk full"))).toEqual([expect.stringContaining("[hidden]")]);
  expect(logged.join()).not.toContain(TOKEN);
});

test("a start on an empty store says so, in case the real one is lost", async () => {
  const env = variables();
  const first = await startHost({ env });
  await first.deliver("pull_request", opened);
  await first.slicewise.close();
  expect(first.logged.join()).toMatch(/The store is empty.*slicewise backup --restore/);
  expect((await startHost({ env })).logged.join()).not.toContain("The store is empty");
});

test("closing refuses deliveries and probes, and frees the data file", async () => {
  const env = variables();
  const { slicewise, deliver, ask } = await startHost({ env });
  await slicewise.close();

  expect(await deliver("pull_request", opened)).toMatch(/^503 .*shutting down/);
  expect(await ask("/readyz")).toMatch(/^503 .*shutting down/);
  expect(await (await startHost({ env })).ask("/readyz")).toBe("200 ok\n");
});
