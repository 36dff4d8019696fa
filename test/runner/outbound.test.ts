// Only loopback is dialled here. sign-in.system.test.ts runs whole jobs behind a proxy, where there is no network.
import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { messageOf } from "../../src/runner/support/job.ts";
import { proxyFor, send, tunnel } from "../../src/runner/support/outbound.ts";

const HTTPS_PROXY = "http://proxy.test:3128";

async function serve(listener: RequestListener = () => {}) {
  const server = createServer(listener);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { server, url: new URL(`http://127.0.0.1:${(server.address() as AddressInfo).port}`) };
}

const get = (url: URL, signal = new AbortController().signal) =>
  send(url, { method: "GET", headers: {}, signal }, {});

test.each([
  ["https://api.example.com", {}, true],
  ["http://api.example.com", {}, false],
  ["http://api.example.com", { http_proxy: "proxy.test:3128" }, true],
  ["https://api.example.com", { HTTPS_PROXY: "http://other.test", https_proxy: HTTPS_PROXY }, true],
  ["https://api.example.com", { NO_PROXY: "*" }, false],
  ["https://api.example.com", { NO_PROXY: "other.test, Example.com" }, false],
  ["https://api.example.com", { NO_PROXY: "other.test", no_proxy: ".example.com" }, false],
  ["https://api.example.com", { NO_PROXY: "*.example.com:443" }, false],
  ["https://api.example.com", { NO_PROXY: "ample.com,example.com:8443,10.0.0.0/8,,." }, true],
  ["https://10.1.2.3", { NO_PROXY: "10.0.0.0/8" }, false],
  ["https://11.1.2.3", { NO_PROXY: "10.0.0.0/8,11.0.0.0/99,fd00::/8" }, true],
  ["https://api.example.com", { HTTPS_PROXY: "socks5://proxy.test" }, false],
  ["https://api.example.com", { HTTPS_PROXY: "http://me:a#b@proxy.test" }, false],
  ["https://api.example.com", { HTTPS_PROXY: "", ALL_PROXY: "socks5://proxy.test" }, false],
  ["https://localhost:8443", {}, false],
  ["https://127.0.0.2", {}, false],
  ["https://[::1]", {}, false],
])("%s with %j goes through the proxy: %s", (target, env, isProxied) => {
  expect(proxyFor(new URL(target), { HTTPS_PROXY, ...env })?.origin).toBe(
    isProxied ? HTTPS_PROXY : undefined,
  );
});

test("a SOCKS proxy is passed by, and named only if there is no direct way", async () => {
  const { server, url } = await serve((_request, response) => void response.end("direct"));
  // This address leads to the same server, but does not count as loopback.
  const target = new URL(`http://0.0.0.0:${url.port}`);
  const outgoing = { method: "GET", headers: {}, signal: new AbortController().signal } as const;
  const ask = () => send(target, outgoing, { HTTP_PROXY: "socks5://me:hush@proxy.test" });
  expect(await (await ask()).text()).toBe("direct");

  await once(server.close(), "close");
  expect(await ask().catch(messageOf)).toMatch(
    /^HTTP_PROXY is not an http or https URL, so [\d.:]+ was tried directly \(connect ECONNREFUSED [\d.:]+\)$/,
  );
});

test("a refused tunnel names the proxy, the host and the status, and not the password", async () => {
  const { server, url } = await serve();
  let authorization = "";
  server.on("connect", (request, socket) => {
    authorization = request.headers["proxy-authorization"] ?? "";
    socket.end("HTTP/1.1 407 No\r\n\r\n");
  });
  const proxy = new URL(`http://me:p%40ss@${url.host}`);

  expect(await tunnel(proxy, "model.test", 443).catch(messageOf)).toBe(
    `The proxy ${url.host} refused a connection to model.test:443 (407). Put its user and password in its URL, or add the host to NO_PROXY.`,
  );
  expect(authorization).toBe(`Basic ${btoa("me:p@ss")}`);
});

test("a reply streams, and fails its reader if it is cut or abandoned", async () => {
  const { server, url } = await serve((_request, response) => void response.write("first"));
  const abandon = new AbortController();
  const [cut, abandoned] = [await get(url), await get(url, abandon.signal)];
  const reader = cut.body!.getReader();
  expect(Buffer.from((await reader.read()).value).toString()).toBe("first");

  abandon.abort();
  await expect(abandoned.text()).rejects.toThrow(/aborted/);
  server.closeAllConnections();
  await expect(reader.read()).rejects.toThrow(/aborted/);
});

test.each(["http:", "https:"])("a closed port rejects a request over %s", async (protocol) => {
  const { server, url } = await serve();
  await once(server.close(), "close");

  await expect(get(new URL(`${protocol}//${url.host}`))).rejects.toThrow("ECONNREFUSED");
});
