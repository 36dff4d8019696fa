import { createHmac } from "node:crypto";
import { once } from "node:events";
import { request } from "node:http";
import { Hono } from "hono";
import { Probot } from "probot";
import { expect, onTestFinished, test, vi } from "vitest";
import { listen as openPort } from "../../src/app/http/server.ts";
import { createWebhookRoute } from "../../src/app/http/webhook.ts";
import { handleEvents } from "../../src/app/intake/handlers.ts";
import type { Delivery } from "../../src/app/intake/routing.ts";
import { Keys } from "../../src/store/tables/keys.ts";
import { latch, payload, startService } from "./harness.ts";

const secret = "3f9a1c7e5b2d8f604a1e";
const opened = JSON.stringify(
  payload({ action: "opened", pull_request: { number: 4, head: { ref: "naïve" } } }),
);

function headersFor(body: string, key = secret) {
  return {
    "content-type": "application/json",
    "x-github-event": "pull_request",
    "x-github-delivery": "guid",
    "x-hub-signature-256": `sha256=${createHmac("sha256", key).update(body).digest("hex")}`,
  };
}

async function listen() {
  const app = await startService();
  const probot = await new Probot({ githubToken: "unused", secret, logLevel: "fatal" }).ready();
  const report = vi.fn();
  const receive = vi.fn((delivery: Delivery) => app.service.receive(delivery));
  handleEvents(probot, { receive, report, isClosing: () => false });
  const webhook = createWebhookRoute({ receiver: probot, warn() {} });
  const options = { host: "127.0.0.1", port: 0, routes: new Hono(), webhook };
  const server = await openPort(options);
  const url = `${server.origin}/api/github/webhooks`;
  let closed: Promise<void> | undefined;
  const close = () => (closed ??= server.close());
  onTestFinished(close);
  const post = (body: string, headers: Record<string, string> = headersFor(body)) =>
    fetch(url, { method: "POST", body, headers });
  return { app, url, options, close, post, report, receive };
}

test("a delivery is acknowledged once stored, and its work outlives the process", async () => {
  const { app, post } = await listen();
  await app.service.close();
  expect((await post(opened)).status).toBe(200);
  expect(app.takeDecided()).toEqual([]);
  await app.restart();
  expect(app.takeDecided()).toEqual([4]);
});

test("a delivery that cannot be stored is not acknowledged, and its redelivery counts", async () => {
  const { app, post, report } = await listen();
  const want = vi.spyOn(Keys.prototype, "want").mockRejectedValueOnce(new Error("disk full"));
  onTestFinished(() => want.mockRestore());
  const refused = await post(opened);
  expect(refused.status).toBe(500);
  expect(await refused.text()).not.toContain("disk full");
  expect(report).toHaveBeenCalledExactlyOnceWith(
    new Error("disk full"),
    "storing the pull_request delivery guid",
  );

  expect((await post(opened)).status).toBe(200);
  await app.service.idle();
  expect(app.takeDecided()).toEqual([4]);
});

test("shutting down still answers a delivery that is being stored", async () => {
  const { post, receive, close } = await listen();
  const disk = latch();
  receive.mockReturnValue(disk.opened);
  const reply = post(opened);
  await vi.waitFor(() => expect(receive).toHaveBeenCalled(), 30_000);
  const closed = close();
  disk.open();
  await closed;
  expect((await reply).status).toBe(200);
});

test.each([
  ["another secret", opened, headersFor(opened, "development"), "signature does not match"],
  ["a changed body", opened.replace("4", "5"), headersFor(opened), "signature does not match"],
  [
    "a malformed signature",
    opened,
    { ...headersFor(opened), "x-hub-signature-256": "x" },
    "signature does not match",
  ],
  ["no body", "", headersFor(""), "signature does not match"],
  ["no signature", opened, { "x-github-event": "push", "x-github-delivery": "guid" }, "X-Hub-Signature-256"],
  ["a form for a body", "payload=1", headersFor("payload=1"), "application/json"],
])("a delivery with %s is refused", async (_, body, headers, reason) => {
  const { post, receive } = await listen();
  const reply = await post(body, headers);
  expect([reply.status, await reply.text()]).toEqual([400, expect.stringContaining(reason)]);
  expect(receive).not.toHaveBeenCalled();
});

test("a payload of the wrong shape is refused, naming what it lacks", async () => {
  const { post } = await listen();
  const reply = await post(JSON.stringify(payload({})));
  expect([reply.status, await reply.text()]).toEqual([400, expect.stringContaining("pull_request")]);
});

test.each(["null", "5"])("a body of %s is refused as a payload of the wrong shape", async (body) => {
  const { post, report } = await listen();
  const reply = await post(body);
  expect([reply.status, await reply.text()]).toEqual([400, expect.stringContaining("Unexpected payload")]);
  expect(report).toHaveBeenCalledOnce();
});

test.each(["ping", "star", "__proto__"])(
  "a %s event, which nobody handles, is acknowledged",
  async (event) => {
    const { post, receive } = await listen();
    const reply = await post(opened, { ...headersFor(opened), "x-github-event": event });
    expect([reply.status, await reply.text()]).toEqual([200, "ok\n"]);
    expect(receive).not.toHaveBeenCalled();
  },
);

test.each([
  ["says so", { "content-length": `${25 * 2 ** 20 + 1}` }, 1],
  ["does not", {}, 25 * 2 ** 20 + 1],
])("a body over 25 MB that %s is refused before it ends", async (_, length, bytes) => {
  const { url } = await listen();
  const upload = request(url, { method: "POST", headers: { ...headersFor(""), ...length } });
  upload.write(Buffer.alloc(bytes));
  const [reply] = await once(upload, "response");
  upload.on("error", () => {}).destroy();
  expect(reply.statusCode).toBe(413);
});

test("any other request is told where webhooks go", async () => {
  const { url } = await listen();
  const reply = await fetch(new URL("/", url), { method: "POST" });
  expect([reply.status, await reply.text()]).toEqual([404, expect.stringContaining("/api/github/webhooks")]);
});

test("the webhook path may end in a slash or a query", async () => {
  const { url } = await listen();
  const reply = await fetch(`${url}/?via=proxy`, {
    method: "POST",
    body: opened,
    headers: headersFor(opened),
  });
  expect(reply.status).toBe(200);
});

test("a request with no body keeps its connection after a 404", async () => {
  const { url } = await listen();
  expect((await fetch(url)).headers.get("connection")).toBe("keep-alive");
});

test("a port that is taken is explained", async () => {
  const { url, options } = await listen();
  await expect(openPort({ ...options, port: Number(new URL(url).port) })).rejects.toThrow(
    /another HOST or PORT/,
  );
});
