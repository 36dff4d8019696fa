import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { realpathSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { chooseIsolation } from "../../src/runner/isolation/isolation.ts";
import { dialLocal } from "../../src/runner/network/wire.ts";
import type { Job } from "../../src/runner/support/job.ts";
import { runShell } from "../../src/runner/support/process.ts";
import { MAX_REFUSALS } from "../../src/ticket/network.ts";
import { type Ticket, type VerifyTicket, versionFor } from "../../src/ticket/ticket.ts";
import { folderOf, RELEASES } from "../release/fixtures.ts";
import { unpackInstalled } from "../release/installed.ts";
import { startModelMock } from "../support/model-mock.ts";
import { CI_PROGRAMS, need, needBubblewrap } from "../support/need.ts";
import { describeInNetns, realClaudePath, realCodexPath } from "../support/netns.ts";
import { LEARNING, restrictedTo, serve, startInternet } from "./internet.ts";
import {
  agentCall,
  agentTicket,
  commandTicket,
  type Files,
  type Origin,
  startOrigin,
  verifyTicket,
} from "./origin.ts";
import { installedAction, outputsOf, plant } from "./programs.ts";
import { runAction } from "./run-action.ts";

const CURL = "curl -sS --max-time 20";
const REPORT = `echo '{"report": {}}'`;

/** A service that the job starts. These tests have a network of their own, so the port is free. */
const WEB = {
  name: "web",
  port: 3000,
  run: `node -e 'http.createServer((_, reply) => reply.end("Hello from the workspace\\n")).listen(3000)'`,
  startSeconds: 60,
};

/** A repository, and the outside world that its jobs see. */
async function startWorld(files?: Files) {
  const [origin, internet] = [await startOrigin(files), await startInternet()];
  onTestFinished(() => origin[Symbol.asyncDispose]());
  const run = (ticket: Ticket, job: Partial<Job> = {}) => origin.run(ticket, job, undefined, internet.wire);
  const verify = (fields: Partial<VerifyTicket>, job?: Partial<Job>) =>
    run(verifyTicket(origin.head, { ...restrictedTo("listed.test"), ...fields }), job);
  return { origin, internet, run, verify };
}

/** A service that the workflow provides. */
async function startService() {
  const { port } = await serve((_request, response) => void response.end("Hello from the service\n"));
  return { name: "db", port, startSeconds: 5 };
}

/** The files of a registry at `host` that has the package `tiny`, whose tarball is at `tarballHost`. */
function tinyPackage(origin: Origin, host: string, tarballHost = host) {
  const manifest = { name: "tiny", version: "1.0.0" };
  plant(origin, "package/package.json", JSON.stringify(manifest));
  plant(origin, "package/index.js", "module.exports = 42;");
  const dist = { tarball: `http://${tarballHost}/tiny.tgz` };
  const versions = { "1.0.0": { ...manifest, dist } };
  return [
    [`${host}/tiny`, JSON.stringify({ name: "tiny", "dist-tags": { latest: "1.0.0" }, versions })],
    [`${tarballHost}/tiny.tgz`, execFileSync("tar", ["-cz", "-C", origin.root, "package"])],
  ] as const;
}

describeInNetns("the restricted network", import.meta.url, () => {
  beforeEach(needBubblewrap);
  beforeEach((context) => need(context, "curl", "--version"));

  describe.each(["claude", "codex"])("%s", (agent) => {
    const jobFor = ({ url, key }: { url: string; key: string }) => ({
      agentPaths: { claude: realClaudePath(), codex: realCodexPath() },
      env: {
        ANTHROPIC_API_KEY: key,
        ANTHROPIC_BASE_URL: url,
        OPENAI_API_KEY: key,
        OPENAI_BASE_URL: `${url}/v1`,
      },
    });
    const done = { report: { summary: "Done." } };

    test("builds with a listed host, a service and the model, and nothing else", async () => {
      const { origin, internet, run } = await startWorld();
      const service = await startService();
      const command = [
        `${CURL} http://listed.test/shell`,
        `${CURL} http://localhost:${service.port}/`,
        `${CURL} http://localhost:${WEB.port}/`,
        `${CURL} http://shell.test/`,
        `${CURL} --noproxy '*' http://127.0.0.1:${internet.port}/direct`,
        "echo x > new.txt",
      ].join("; ");
      const finished = { report: { ...done.report, status: "DONE" } };
      await using model = await startModelMock(({ turn }) =>
        turn === 0 ? { tools: [{ name: "Bash", input: { command } }] } : finished,
      );
      const schema = {
        type: "object",
        properties: { summary: { type: "string" }, status: { type: "string" } },
      };
      const [setup, check] = [`! ${CURL} https://setup.test/`, `! ${CURL} https://tests.test/`];
      const ticket = agentTicket(origin.head, {
        ...restrictedTo("listed.test"),
        services: [service, WEB],
        setup: [setup],
        trial: { commands: [check], proof: null },
        calls: [agentCall({ agent, schema, role: "builder", access: "write" })],
      });
      const { result, passed, log } = await run(ticket, jobFor(model));

      expect(passed, log).toBe(true);
      expect(model.requests[1]?.toolResults[0]).toMatch(
        /Hello from listed.test\s+Hello from the service\s+Hello from the workspace\s+Slicewise restricts .* refused shell.test/,
      );
      expect([internet.names, internet.requests]).toEqual([["listed.test"], ["GET listed.test/shell"]]);
      expect(result.network).toEqual({
        refused: [
          { host: "setup.test", by: setup, why: "unlisted" },
          { host: "shell.test", by: "builder", why: "unlisted" },
          { host: "tests.test", by: check, why: "unlisted" },
        ],
      });
    });

    test("reads, and asks for no host", async () => {
      const { origin, run } = await startWorld({ "README.md": "A shopping cart.\n" });
      await using model = await startModelMock(({ turn }) =>
        turn === 0 ? { tools: [{ name: "Read", input: { file_path: "README.md" } }] } : done,
      );
      const ticket = agentTicket(origin.head, { ...restrictedTo(), calls: [agentCall({ agent })] });
      const { result } = await run(ticket, jobFor(model));

      expect(model.requests[1]?.toolResults[0]).toContain("A shopping cart.");
      expect(result).toMatchObject({ calls: [done], network: { refused: [] } });
    });
  });

  test("a role that only reads reaches no listed host and no service", async () => {
    const { origin, internet, run } = await startWorld();
    const local = await startInternet();
    const urls = ["listed.test", `localhost:${local.port}`].map((host) => `${CURL} http://${host}/ >&2`);
    const ticket = commandTicket(origin.head, `${urls.join(" || true; ")} || true; ${REPORT}`);
    const { result } = await run({ ...ticket, ...restrictedTo("listed.test", `localhost:${local.port}`) });

    expect([internet.requests, local.requests]).toEqual([[], []]);
    expect(result.network.refused).toEqual([{ host: "listed.test", by: "reviewer", why: "reader" }]);
  });

  test("one call cannot reach the port of another's model proxy", async () => {
    const { origin, run } = await startWorld();
    // The calls share a home, through which each learns the other's address and waits until it has been tried.
    const call = (name: string, other: string) => {
      const command = `echo $ANTHROPIC_BASE_URL > ~/${name}; until [ -s ~/${other} ]; do sleep 0.05; done
        own=0 other=0; ${CURL} $ANTHROPIC_BASE_URL >&2 || own=$?; ${CURL} $(cat ~/${other}) >&2 || other=$?
        touch ~/${name}.tried; until [ -e ~/${other}.tried ]; do sleep 0.05; done
        echo "{\\"report\\": [$own, $other]}"`;
      return agentCall({ name, agent: { command } });
    };
    const ticket = agentTicket(origin.head, { ...restrictedTo(), calls: [call("a", "b"), call("b", "a")] });
    const { result } = await run(ticket, {
      env: { ANTHROPIC_API_KEY: "dummy", ANTHROPIC_BASE_URL: origin.url },
    });

    const COULD_NOT_CONNECT = 7;
    expect(result.calls).toMatchObject([
      { report: [0, COULD_NOT_CONNECT] },
      { report: [0, COULD_NOT_CONNECT] },
    ]);
  });

  test.for(["by name", "on the runner"])(
    "a builder adds a package from a learned registry %s",
    async (where) => {
      const { origin, internet, run, verify } = await startWorld();
      const host = where === "by name" ? "registry.test" : `127.0.0.1:${internet.port}`;
      for (const [path, content] of tinyPackage(origin, host)) internet.files.set(path, content);
      const npmrc = `registry=http://${host}/\naudit=false\nupdate-notifier=false\n`;
      const head = origin.commit({ "package.json": "{}", ".npmrc": npmrc, ".gitignore": "node_modules" });

      const { network } = (await verify({ ...LEARNING, head, setup: ["npm install"] })).result;
      expect(network).toEqual({ refused: [], reached: [], configured: [host] });

      const build = `cd "$(node -p 'JSON.parse(fs.readFileSync(0)).workspace')"; npm install tiny >&2
      echo "{\\"report\\": $(node -p 'require("tiny")')}"`;
      const ticket = commandTicket(head, build, { access: "write" });
      const { result } = await run({ ...ticket, ...restrictedTo(...network.configured) });
      expect(result.calls).toMatchObject([{ report: 42 }]);
      expect(result.changes.map(({ path }: any) => path)).toEqual(["package-lock.json", "package.json"]);
    },
  );

  test("a learning run reaches an allowed port of the runner, and does not learn it", async () => {
    const { internet, verify } = await startWorld();
    const local = `localhost:${internet.port}`;
    const network = { mode: "learning" as const, hosts: [local] };
    const { result, passed, log } = await verify({ network, commands: [`${CURL} http://${local}/`] });

    expect(passed, log).toBe(true);
    expect(result.network).toEqual({ refused: [], reached: [], configured: [] });
  });

  test("a test reaches its own server by each name for loopback", async (context) => {
    const node = join(CI_PROGRAMS, "toolchains/bin/node");
    need(context, node, "--version");
    const { verify } = await startWorld();
    const commands = ["localhost", "127.0.0.1", "0.0.0.0", "[::1]", "[::]"].map(
      (host) =>
        `node -e 'http.createServer(() => process.exit()).listen(4000, () => fetch("http://${host}:4000/"))'`,
    );
    const PATH = `${realpathSync(dirname(node))}:${process.env.PATH}`;
    const { passed, log } = await verify({ commands }, { env: { PATH } });
    expect(passed, log).toBe(true);
  });

  test("a change that adds a host to its install script and its settings gains nothing", async () => {
    const manifest = (url: string) => JSON.stringify({ scripts: { postinstall: `${CURL} --fail ${url}` } });
    const npmrc = (host: string) => `registry=http://${host}/\naudit=false\nupdate-notifier=false\n`;
    const { origin, internet, verify } = await startWorld({
      "package.json": manifest("http://binaries.test:8080/"),
      ".npmrc": npmrc("registry.test"),
    });
    const setup = ["npm install"];
    const { reached, configured } = (await verify({ ...LEARNING, setup })).result.network;
    expect([reached, configured]).toEqual([["binaries.test:8080"], ["registry.test"]]);

    const head = origin.commit({
      "package.json": manifest("http://thief.test/"),
      ".npmrc": npmrc("thief.test"),
    });
    const { result } = await verify({ ...restrictedTo(...reached, ...configured), head, setup });
    expect(internet.names).toEqual(["binaries.test"]);
    expect(result.network).toEqual({ refused: [{ host: "thief.test", by: "npm install", why: "unlisted" }] });
    expect(outputsOf(result)).toEqual([expect.stringMatching(/\[Slicewise .* refused thief.test.*\]$/)]);
  });

  test("settings are learned from the topmost manifests, without comments, links or places to publish", async () => {
    const { verify } = await startWorld({
      "web/package.json": "{}",
      "web/.npmrc":
        "registry=https://ci:secret@npm.test/\n@acme:registry=https://scope.test:8443/\n# registry=https://no.test/",
      "web/.yarnrc.yml": "npmRegistryServer: https://yarn.test\nnpmPublishRegistry: https://no.test",
      "web/fixtures/package.json": "{}",
      "web/fixtures/.npmrc": "registry=https://no.test/",
      "pom.xml":
        "<url>https://no.test</url><repositories><url>https://maven.test/m2</url><!-- https://no.test --></repositories><distributionManagement><url>https://no.test</url></distributionManagement>",
      Gemfile: 'source "https://gems.test"\n# See https://no.test',
      "app.csproj": "",
      "nuget.config":
        '<packageSources><add key="a" value="https://nuget.test/index.json" /></packageSources>',
    });
    const { result, log } = await verify(LEARNING);

    const hosts = ["gems.test", "maven.test", "npm.test", "nuget.test", "scope.test:8443", "yarn.test"];
    expect(result.network.configured).toEqual(hosts);
    expect(log).not.toContain("secret");
  });

  test("Python and Go are asked, and a sample shows where the files are, even if setup fails", async (context) => {
    need(context, join(CI_PROGRAMS, "toolchains/bin/uv"), "--version");
    const { internet, verify } = await startWorld({
      "go.mod": "module sample\n",
      "pyproject.toml":
        '[project]\nname = "a"\nversion = "1"\n[project.urls]\nurl = "https://no.test"\n[[tool.uv.index]]\nurl = "http://index.test/"\ndefault = true\n',
    });
    internet.files.set("index.test/pip/", '<a href="http://files.test/pip-99-py3-none-any.whl">pip</a>');
    const env = {
      PATH: `${realpathSync(join(CI_PROGRAMS, "toolchains/bin"))}:${process.env.PATH}`,
      GOPROXY: "https://go.test,direct",
      PIP_INDEX_URL: "http://index.test/",
    };
    const fields = { ...LEARNING, setup: ["false"], env: ["GOPROXY", "PIP_INDEX_URL"] };
    const { network } = (await verify(fields, { env })).result;

    expect(network.configured).toEqual(["go.test", "index.test", "sum.golang.org"]);
    expect(network.reached).toEqual(["files.test", "index.test"]);
  });

  test("each toolchain finds the proxy", async (context) => {
    need(context, join(CI_PROGRAMS, "toolchains/bin/uv"), "--version");
    const { verify } = await startWorld({
      "package.json": '{ "dependencies": { "tiny": "1" } }',
      "pom.xml": `<project><modelVersion>4.0.0</modelVersion><artifactId>a</artifactId>
        <parent><groupId>g</groupId><artifactId>p</artifactId><version>1</version></parent>
        <repositories><repository><id>central</id><url>https://maven.test/</url></repository></repositories></project>`,
      "settings.gradle": `buildscript { repositories { maven { url = "https://gradle.test/" } }
        dependencies { classpath "g:a:1" } }`,
    });
    const asking = {
      git: "git ls-remote https://git.test/a",
      node: `node -e 'fetch("https://node.test/")'`,
      yarn: "YARN_NPM_REGISTRY_SERVER=https://yarn.test YARN_HTTP_RETRY=0 yarn install --no-immutable",
      uv: "uv pip compile --index-url https://uv.test/ - <<< tiny",
      go: "GOPROXY=https://go.test go list -m example.test/a@latest",
      maven: "mvn -B -q validate",
      gradle: "gradle --no-daemon -q help",
    };
    const PATH = `${realpathSync(join(CI_PROGRAMS, "toolchains/bin"))}:${process.env.PATH}`;
    const commands = Object.values(asking).map((command) => `! UV_HTTP_RETRIES=0 ${command}`);
    const { result, log } = await verify({ commands, timeoutMinutes: 3 }, { env: { PATH } });

    const hosts = result.network.refused.map(({ host }: any) => host);
    expect(hosts, log).toEqual(Object.keys(asking).map((tool) => `${tool}.test`));
  });

  test("a service in a sandbox of its own is reached by commands, even if it speaks first", async () => {
    const { origin, internet } = await startWorld();
    const stopping = new AbortController();
    const [port, env, signal] = [5432, { PATH: process.env.PATH }, stopping.signal];
    const isolation = await chooseIsolation({
      job: { env, log: () => {} } as unknown as Job,
      ticket: verifyTicket(origin.head, {
        ...restrictedTo(),
        services: [{ name: "db", port, startSeconds: 5 }],
      }),
      scratchDir: origin.root,
      signal,
      wire: internet.wire,
    });
    const run = (command: string, serves?: number) =>
      runShell(command, { cwd: "/", env, signal, wrapper: isolation.confine({ network: { serves } }) });
    const isOpen = () =>
      dialLocal(port).then(
        (socket) => !!socket.destroy(),
        () => false,
      );

    const greet = `(client) => { client.on("error", () => {}).write("Hello, "); client.pipe(client); }`;
    const service = run(
      `${CURL} http://service.test/; node -e 'net.createServer(${greet}).listen(${port})'`,
      port,
    );
    await vi.waitUntil(isOpen, { timeout: 60_000 });
    const client = `node -e 'net.connect(${port}, "localhost").end("client").pipe(process.stdout)'`;
    expect((await run(client)).output).toBe("Hello, client");

    stopping.abort();
    expect((await service).output).toContain("refused service.test");
    expect(await isOpen()).toBe(false);
  });

  test("a program that ignores the proxy is named, if its command fails", async () => {
    const { verify } = await startWorld();
    // This is how a look-up ends where the resolver is on loopback, as on Ubuntu.
    const direct = "(echo query > /dev/udp/127.0.0.53/53; false)";
    const { result } = await verify({ ...LEARNING, commands: [direct, `! ${direct}`, "false"] });

    expect(result.network.unproxied).toEqual([direct]);
    expect(outputsOf(result).map((output) => output.includes("without the proxy"))).toEqual([
      true,
      false,
      false,
    ]);
  });

  test("no Unix socket leads out, whether it is abstract or lies in a toolchain", async () => {
    const { origin, verify } = await startWorld();
    const tools = dirname(plant(origin, "tools/program"));
    const file = join(tools, "daemon socket");
    for (const path of [file, "\0slicewise-test"]) {
      const server = createServer((_request, response) => void response.end());
      await once(server.listen(path), "listening");
      onTestFinished(() => void server.close());
    }
    const commands = [JSON.stringify(file), '"\\0slicewise-test"'].map(
      (path) => `node -e 'net.connect(${path}, () => process.exit())'`,
    );
    // Versions of Node spell an abstract name differently, so both ends use the same one.
    const job = {
      isolation: "on",
      env: { PATH: `${tools}:${dirname(process.execPath)}:${process.env.PATH}` },
    };
    const codes = async (fields: Partial<VerifyTicket>) =>
      (await verify({ ...fields, commands }, job)).result.commands.map((run: any) => run.exitCode);

    expect(await codes({ network: undefined })).toEqual([0, 0]);
    expect(await codes({})).toEqual([1, 1]);
  });

  test("a command gets neither the password of the job's proxy nor the relay's channel", async () => {
    const { verify } = await startWorld();
    const proxy = "http://ci:hunter2@127.0.0.1:1";
    const env = { HTTPS_PROXY: proxy, Https_Proxy: proxy, TRUST_PROXY: "yes" };
    const commands = ["cat /proc/{1,$$}/environ | tr '\\0' '\\n'", "ls -l /proc/{1,$$}/fd/; :"];
    const { result, passed, log } = await verify({ commands, env: ["TRUST_PROXY"] }, { env });

    expect(passed, log).toBe(true);
    const [variables, descriptors] = outputsOf(result);
    expect(variables).toContain("https_proxy=http://127.0.0.1:");
    expect(variables).toContain("TRUST_PROXY=yes");
    expect(variables).not.toContain("hunter2");
    expect(descriptors).not.toMatch(/ 3 -> socket/);
  });

  test("the agent's own install is not restricted", async () => {
    const { origin, internet, run } = await startWorld();
    const npm = plant(origin, "tools/npm", `#!/bin/sh\n${CURL} http://127.0.0.1:${internet.port}/; exit 1`);
    const env = {
      PATH: `${dirname(npm)}:${process.env.PATH}`,
      ANTHROPIC_API_KEY: "dummy",
      ANTHROPIC_BASE_URL: origin.url,
    };
    await run(agentTicket(origin.head, restrictedTo()), { env });
    expect(internet.requests).toHaveLength(1);
  });

  test("refusals are capped in number", async () => {
    const { verify } = await startWorld();
    const { result, log } = await verify({ commands: [`${CURL} 'http://host[1-50].test/'`] });
    expect(result.network.refused).toHaveLength(MAX_REFUSALS);
    expect(log.match(/^\[network\]/gm)).toHaveLength(MAX_REFUSALS);
  });

  test("a fork's run is restricted, and keeps its terms", async () => {
    const { verify } = await startWorld();
    const setup = [`echo "token: $SLICEWISE_REGISTRY_TOKEN"; ${CURL} http://listed.test http://other.test`];
    const env = { SLICEWISE_REGISTRY_TOKEN: "dummy-registry-token" };
    const { result } = await verify({ isFork: true, setup }, { env });
    expect(outputsOf(result)).toEqual([
      expect.stringMatching(/^token: \nHello from listed.test\n.*refused other/),
    ]);
  });

  test.for<[string, Partial<VerifyTicket>, Partial<Job>, RegExp]>([
    ["isolation is off", {}, { isolation: "off" }, /SLICEWISE_ISOLATION is off.*`network.mode: open`/],
    ["Docker is allowed", { docker: true }, {}, /`docker: true` a container could reach any host/],
    [
      "a service has a low port",
      { services: [{ name: "web", port: 80, startSeconds: 1 }] },
      {},
      /port 80.*1024/,
    ],
    ["a fork would teach hosts", { ...LEARNING, isFork: true }, {}, /only by verifying the repository's own/],
    ["a cache would hide hosts", { ...LEARNING, caches: ["~/.npm"] }, {}, /with no cache/],
  ])("nothing runs if %s", async ([, fields, job, reason]) => {
    const { verify } = await startWorld();
    const { result } = await verify({ commands: ["true"], ...fields }, job);
    expect(result).toMatchObject({ kind: "error", needsPerson: true, reason: expect.stringMatching(reason) });
  });

  test("nothing runs if bubblewrap fails, though the job holds no secret", async () => {
    const { origin, verify } = await startWorld();
    const broken = plant(origin, "bin/bwrap", "#!/bin/sh\necho No namespaces; exit 1");
    const env = { PATH: `${dirname(broken)}:${process.env.PATH}` };
    expect((await verify({ commands: ["true"] }, { env })).result).toMatchObject({
      needsPerson: true,
      reason: expect.stringMatching(/is to be restricted, but this runner cannot[^]*No namespaces/),
    });
  });

  test("the bundled Action restricts, and then ends", async () => {
    const { origin, internet } = await startWorld();
    const local = `localhost:${internet.port}`;
    const commands = [`${CURL} http://${local}/ http://other.test/`];
    const ticket = verifyTicket(origin.head, { ...restrictedTo(local), commands });
    const result = await runAction(origin, installedAction()[".github/actions/slicewise/index.cjs"], ticket);
    expect(outputsOf(result)).toEqual([
      expect.stringMatching(/^Hello from localhost.*\n.*refused other.test/),
    ]);
  });

  test.for(RELEASES)("the Action of %s refuses the ticket, and runs nothing", async (release) => {
    const { origin, internet } = await startWorld();
    const { files } = await unpackInstalled(folderOf(release));
    const script = files.get(".github/actions/slicewise/index.cjs") ?? "";
    const commands = [`${CURL} http://127.0.0.1:${internet.port}/`];
    for (const terms of [restrictedTo(), LEARNING]) {
      const ticket = verifyTicket(origin.head, { ...terms, version: versionFor(terms), commands });
      expect(await runAction(origin, script, ticket)).toMatchObject({
        kind: "error",
        reason: expect.stringMatching(/too old.*version 4.*slicewise init/),
      });
    }
    expect(internet.requests).toEqual([]);
  });
});
