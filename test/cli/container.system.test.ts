// No test builds the image or starts a container: docs/run/install.md says what was run by hand.
import { once } from "node:events";
import { copyFileSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { inProject } from "../runner/programs.ts";
import { need, PATH } from "../support/need.ts";

const read = (path: string) => readFileSync(inProject(path), "utf8");

/** What the last stage gives to an instruction. */
function instruction(name: string): string {
  const stage =
    read("Dockerfile")
      .split(/^FROM /m)
      .at(-1) ?? "";
  return new RegExp(`^${name} (.*)`, "m").exec(stage.replaceAll("\\\n", ""))?.[1] ?? "";
}

test("dockerfile-utils finds nothing in the Dockerfile", async () => {
  const linter = inProject("test/tools/node_modules/.bin/dockerfile-utils");

  expect(await execa(linter, ["lint", inProject("Dockerfile")], { all: true })).toMatchObject({ all: "" });
});

test("the server is not root, and its working folder is a volume that it owns", () => {
  expect(instruction("USER")).toBe("1000:1000");
  expect(instruction("VOLUME")).toBe(instruction("WORKDIR"));
  expect(instruction("RUN")).toContain(`install -d -o 1000 -g 1000 -m 700 ${instruction("VOLUME")}`);
});

test("the build sees only what is listed, which is all that the server reads", () => {
  const [first, ...rest] = read(".dockerignore").match(/^[^#\n].*/gm) ?? [];
  const listed = rest.map((line) => line.replace(/^!/, ""));
  const packaged: string[] = JSON.parse(read("package.json")).files;

  expect(first).toBe("*");
  expect(listed.filter((path) => !existsSync(inProject(path)))).toEqual([]);
  expect(packaged.filter((path) => !listed.includes(path))).toEqual(["dist", "examples"]);
});

test("the health check passes only while /healthz answers 200", async () => {
  let status = 200;
  const server = createServer(({ url }, reply) => reply.writeHead(url === "/healthz" ? status : 404).end());
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const env = { PORT: String((server.address() as AddressInfo).port) };
  const [, ...args] = JSON.parse(instruction("HEALTHCHECK").replace(/.*CMD /, ""));
  const check = async () => (await execa(process.execPath, args, { env, reject: false })).exitCode;

  expect(await check()).toBe(0);
  status = 503;
  expect(await check()).toBe(1);
});

test("Compose wants a password, gives it to both services, and publishes only the server, on loopback", async (context) => {
  need(context, "docker-compose", "version");
  const cwd = mkdtempSync(join(tmpdir(), "slicewise-compose-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  copyFileSync(inProject("compose.yaml"), join(cwd, "compose.yaml"));
  const options = { cwd, env: { PATH, HOME: cwd }, extendEnv: false };
  const resolve = () => execa("docker-compose", ["config", "--format=json"], options);

  await expect(resolve()).rejects.toThrow("Put a password for the database in .env");
  writeFileSync(join(cwd, ".env"), "POSTGRES_PASSWORD=a/b@c\nLOG_FORMAT=json\nHOST=localhost\n");
  const { slicewise, postgres } = JSON.parse((await resolve()).stdout).services;

  expect(slicewise).toMatchObject({
    environment: { PGPASSWORD: "a/b@c", LOG_FORMAT: "json", HOST: "0.0.0.0" },
    ports: [{ host_ip: "127.0.0.1", target: Number(instruction("EXPOSE")) }],
    volumes: [{ type: "volume", target: instruction("VOLUME") }],
  });
  expect(postgres.environment.POSTGRES_PASSWORD).toBe("a/b@c");
  expect(postgres).not.toHaveProperty("ports");
});
