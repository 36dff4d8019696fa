import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer, type Server } from "node:https";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { SYSTEM_WIRE, type Wire } from "../../src/runner/network/wire.ts";
import { type Origin, startOrigin, verifyTicket } from "../../test/runner/origin.ts";
import { atMost, type Figure, percentile, range } from "../rig/figures.ts";

const PACKAGES = 300;
const FILES_EACH = 20;
const FILE_BYTES = 8 * 1024;
const DOWNLOAD_MB = 500;
const ROUNDS = 5;
const HOST = "registry.test";

/** Serves every package over HTTPS, each with the same sources, and one large file. */
async function startRegistry({ root }: Origin): Promise<Server> {
  const [key, cert] = [join(root, "key.pem"), join(root, "cert.pem")];
  const request = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", `/CN=${HOST}`];
  execFileSync("openssl", [...request, "-keyout", key, "-out", cert], { stdio: "ignore" });

  mkdirSync(join(root, "package"));
  const source = readFileSync("package-lock.json");
  for (const index of range(FILES_EACH))
    writeFileSync(
      join(root, `package/f${index}.js`),
      source.subarray(index * FILE_BYTES, (index + 1) * FILE_BYTES),
    );
  const tarballs = new Map(
    range(PACKAGES).map((index) => {
      writeFileSync(
        join(root, "package/package.json"),
        JSON.stringify({ name: `p${index}`, version: "1.0.0" }),
      );
      return [`/p${index}.tgz`, execFileSync("tar", ["-cz", "-C", root, "package"])];
    }),
  );
  const large = Buffer.alloc(DOWNLOAD_MB * 1_000_000);

  const server = createServer(
    { key: readFileSync(key), cert: readFileSync(cert) },
    ({ url = "", headers }, reply) => {
      const name = url.slice(1);
      const versions = {
        "1.0.0": { name, version: "1.0.0", dist: { tarball: `https://${headers.host}${url}.tgz` } },
      };
      reply.end(url === "/large" ? large : (tarballs.get(url) ?? JSON.stringify({ name, versions })));
    },
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server;
}

/** Runs the commands in an isolated job, and times each by the job's log. */
async function timeCommands(origin: Origin, port: number, isRestricted: boolean): Promise<number[]> {
  const url = isRestricted ? `https://${HOST}` : `https://127.0.0.1:${port}`;
  const commands = [
    "true",
    `npm install --registry ${url} --no-strict-ssl --no-audit --no-fund --no-update-notifier`,
    `curl --silent --fail --insecure --output /dev/null ${url}/large`,
  ];
  const network = isRestricted ? { mode: "restricted" as const, hosts: [HOST] } : undefined;
  const wire: Wire = {
    resolve: () => Promise.resolve(["203.0.113.7"]),
    dial: () => SYSTEM_WIRE.dial("127.0.0.1", port),
  };

  const seconds: number[] = [];
  let start = 0;
  const log = (line: string): void => {
    if (line.startsWith("[verify] $ ")) start = performance.now();
    if (line.startsWith("[verify] exit code")) seconds.push((performance.now() - start) / 1000);
  };
  const ticket = verifyTicket(origin.head, { version: 4, network, commands, timeoutMinutes: 10 });
  const { result, passed } = await origin.run(ticket, { isolation: "on", log }, undefined, wire);
  if (!passed || seconds.length !== commands.length) throw new Error(JSON.stringify(result));
  return seconds;
}

/** What the restriction costs, beside the same isolated job with an open network. */
export async function network(): Promise<Figure[]> {
  const dependencies = Object.fromEntries(range(PACKAGES).map((index) => [`p${index}`, "1.0.0"]));
  const origin = await startOrigin({ "package.json": JSON.stringify({ dependencies }) });
  const registry = await startRegistry(origin);
  const { port } = registry.address() as AddressInfo;
  const [open, restricted]: [number[][], number[][]] = [[], []];
  try {
    for (const round of range(ROUNDS)) {
      for (const isRestricted of round % 2 ? [true, false] : [false, true])
        (isRestricted ? restricted : open).push(await timeCommands(origin, port, isRestricted));
    }
  } finally {
    registry.close().closeAllConnections();
    await origin[Symbol.asyncDispose]();
  }

  const figure = (
    index: number,
    what: string,
    targetFor?: (value: number, base: number) => Figure["target"],
  ): Figure => {
    const median = (rounds: number[][]): number =>
      percentile(
        0.5,
        rounds.map((times) => times[index] ?? Number.NaN),
      );
    const [value, base] = [median(restricted), median(open)];
    const target = targetFor?.(value, base);
    const measure = `${what} under \`restricted\`, median of ${ROUNDS}`;
    return { measure, unit: "s", value, baseline: { value: base, of: "open" }, ...(target && { target }) };
  };
  return [
    figure(0, "An empty command", (value, base) => atMost(1, value - base, " s more")),
    figure(1, `\`npm install\` of ${PACKAGES} packages`, (value, base) => atMost(1.1, value / base, "×")),
    figure(2, `A download of ${DOWNLOAD_MB} MB`),
  ];
}
