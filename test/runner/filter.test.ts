import { once } from "node:events";
import { type AddressInfo, connect, createServer } from "node:net";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { isForbidden } from "../../src/runner/network/addresses.ts";
import { createFilter } from "../../src/runner/network/filter.ts";
import { createRouter, type Rules } from "../../src/runner/network/router.ts";
import { covers } from "../../src/ticket/network.ts";
import { PUBLIC_ADDRESS, serve, startInternet } from "./internet.ts";

const words = (list: string) => list.trim().split(/\s+/);

test.for(
  words(`
    0.0.0.0 127.0.0.1 127.255.0.9 169.254.169.254 169.254.170.2 168.63.129.16 100.100.100.200 192.0.0.192
    224.0.0.1 255.255.255.255 :: ::1 fe80::1 fd00::7%eth0 ff02::1 fd00:ec2::254 fd20:ce::254
    ::127.0.0.1 ::ffff:127.0.0.1 ::ffff:a9fe:a9fe ::ffff:0:7f00:1 64:ff9b::a9fe:a9fe 64:ff9b:1::1 2002:7f00:1::
    2002:a83f:8110::1 2001:0:1::1 example.com 0x7f.1`),
)("no host may lead to %s", (address) => expect(isForbidden(address)).toBe(true));

test.for(
  words(`
    203.0.113.7 10.0.0.7 172.16.0.7 192.168.0.7 100.64.0.7 168.63.129.17 2001:db8::7 fd12::7
    ::ffff:10.0.0.7 64:ff9b::cb00:7107 2002:cb00:7107::`),
)("a host may lead to %s", (address) => expect(isForbidden(address)).toBe(false));

async function startFilter(hosts: string[], more: Partial<Rules> = {}, addresses = {}) {
  const internet = await startInternet(addresses);
  const refused: string[] = [];
  const router = createRouter({
    wire: internet.wire,
    env: {},
    ports: [],
    objection: (destination) => (covers(hosts, destination) ? null : "unlisted"),
    onRefused: (host, why) => refused.push(`${host} ${why}`),
    onOpened: (_host, socket) => onTestFinished(() => void socket.destroy()),
    ...more,
  });
  const server = createServer({ allowHalfOpen: true }, createFilter(router));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const send = (bytes: string) => {
    const socket = connect((server.address() as AddressInfo).port, "127.0.0.1");
    socket.write(bytes);
    return text(socket);
  };
  return { ...internet, refused, send };
}

const get = (url: string, host = "x") => `GET ${url} HTTP/1.1\r\nHost: ${host}\r\nConnection: close\r\n\r\n`;
const tunnel = (target: string) => `CONNECT ${target} HTTP/1.1\r\n\r\n${get("/inside", target)}`;

test("a listed host is resolved once, and that address is dialled", async () => {
  const filter = await startFilter(["listed.test"]);
  expect(await filter.send(tunnel("Listed.test.:443"))).toMatch(/^HTTP\/1.1 200 [^]*Hello from/);
  expect([filter.names, filter.dialled]).toEqual([["listed.test"], [`${PUBLIC_ADDRESS}:443`]]);
});

test("a plain request cannot name another site than the one that was checked", async () => {
  const filter = await startFilter(["listed.test"]);
  expect(await filter.send(get("http://listed.test/a?b", "other.test"))).toContain("Hello from listed.test");
  expect(filter.requests).toEqual(["GET listed.test/a?b"]);
});

test("plain requests share a connection, and each is checked", async () => {
  const filter = await startFilter(["listed.test"]);
  for (const host of ["listed.test", "listed.test", "other.test"]) await filter.send(get(`http://${host}/`));
  expect([filter.requests.length, filter.dialled.length, filter.refused]).toEqual([
    2,
    1,
    ["other.test unlisted"],
  ]);
});

test("a client that keeps its connection reaches no second host by it", async () => {
  const filter = await startFilter(["listed.test"]);
  const replies = await filter.send(
    get("http://listed.test/").replace("close", "keep-alive") + get("http://other.test/", "listed.test"),
  );
  expect(replies).toMatch(/^HTTP\/1.1 200 [^]*HTTP\/1.1 403 /);
  expect(filter.requests).toEqual(["GET listed.test/"]);
});

test("a body stays a body", async () => {
  const filter = await startFilter(["listed.test"]);
  const inner = get("http://other.test/");
  const head = get("http://listed.test/").replace(
    "close",
    "close, transfer-encoding\r\nTransfer-Encoding: chunked",
  );
  await filter.send(`${head}${inner.length.toString(16)}\r\n${inner}\r\n0\r\n\r\n`);
  expect(filter.requests).toEqual([`GET listed.test/ ${inner.trim()}`]);
});

test.for([
  [tunnel("other.test:443"), "other.test unlisted"],
  [get("http://other.test/"), "other.test unlisted"],
  [get("http://listed.test@other.test/", "listed.test"), "other.test unlisted"],
  [tunnel("listed.test:22"), "listed.test:22 unlisted"],
  [tunnel(`${PUBLIC_ADDRESS}:443`), `${PUBLIC_ADDRESS} unlisted`],
] as const)("%j is refused with the reason, and not even looked up", async ([request, refusal]) => {
  const filter = await startFilter(["listed.test"]);
  expect(await filter.send(request)).toMatch(/^HTTP\/1.1 403 Refused by Slicewise[^]*`network.allow`/);
  expect([filter.refused, filter.names, filter.dialled]).toEqual([[refusal], [], []]);
});

test.for(["inward.test", "127.0.0.3", "[::ffff:7f00:1]", "0x7f.2", "app.localhost"])(
  "%s is refused even where every host is allowed",
  async (host) => {
    const filter = await startFilter([], { objection: () => null }, { "inward.test": ["127.0.0.1", "::1"] });
    for (const request of [tunnel(`${host}:443`), get(`http://${host}/`)])
      expect(await filter.send(request)).toMatch(/^HTTP\/1.1 403 [^]*the runner itself/);
    expect(filter.dialled).toEqual([]);
  },
);

test("of a name's addresses, only those that are allowed are dialled", async () => {
  const filter = await startFilter(["mixed.test"], {}, { "mixed.test": ["127.0.0.1", PUBLIC_ADDRESS] });
  await filter.send(tunnel("mixed.test:443"));
  expect(filter.dialled).toEqual([`${PUBLIC_ADDRESS}:443`]);
});

test("of the runner's own ports, only the named ones are reached", async () => {
  const [named, other] = [await startInternet(), await startInternet()];
  const filter = await startFilter([], { ports: [named.port], objection: () => null });
  expect(await filter.send(get(`http://localhost:${named.port}/`))).toContain("Hello");
  expect(await filter.send(get(`http://localhost:${other.port}/`))).toMatch(/^HTTP\/1.1 403/);
  expect(other.requests).toEqual([]);
});

test.for([
  get("/"),
  get("https://listed.test/"),
  get("http://listed.test/").replace("GET", "TRACE"),
  tunnel("listed.test"),
  tunnel("other.test@listed.test:443"),
  "\x16\x03\x01",
])("%j is a bad request", async (request) => {
  const filter = await startFilter(["listed.test"]);
  expect(await filter.send(request)).toMatch(/^HTTP\/1.1 400/);
  expect(filter.dialled).toEqual([]);
});

test("a host that cannot be reached is no refusal", async () => {
  const wire = {
    resolve: () => Promise.reject(new Error("ENOTFOUND")),
    dial: () => Promise.reject(new Error()),
  };
  const filter = await startFilter(["listed.test"], { wire });
  for (const request of [tunnel("listed.test:443"), get("http://listed.test/")])
    expect(await filter.send(request)).toMatch(/^HTTP\/1.1 502 [^]*could not reach listed.test: ENOTFOUND/);
  expect(filter.refused).toEqual([]);
});

test("the job's own proxy carries what is listed, with its password, unless NO_PROXY names the host", async () => {
  const asked: string[] = [];
  const company = await serve(({ url, headers }, response) => {
    asked.push(`${url} ${headers["proxy-authorization"]}`);
    response.end("plain");
  });
  company.server.on("connect", ({ url, headers }, socket) => {
    asked.push(`${url} ${headers["proxy-authorization"]}`);
    socket.resume().end("HTTP/1.1 200 OK\r\n\r\ntunnelled");
  });
  const proxy = `http://ci:hunter2@127.0.0.1:${company.port}`;
  const env = { HTTPS_PROXY: proxy, http_proxy: proxy, NO_PROXY: "inner.test" };
  const filter = await startFilter(["listed.test", "inner.test", "[::ffff:7f00:1]"], { env });

  expect(await filter.send(tunnel("listed.test:443"))).toMatch(/tunnelled$/);
  expect(await filter.send(get("http://listed.test/a"))).toMatch(/plain$/);
  expect(await filter.send(tunnel("inner.test:443"))).toContain("Hello");
  expect(await filter.send(tunnel("other.test:443"))).toMatch(/^HTTP\/1.1 403/);
  expect(await filter.send(tunnel("[::ffff:7f00:1]:443"))).toMatch(/^HTTP\/1.1 403/);
  const password = `Basic ${btoa("ci:hunter2")}`;
  expect(asked).toEqual([`listed.test:443 ${password}`, `http://listed.test/a ${password}`]);
  expect(filter.names).toEqual(["inner.test"]);
});
