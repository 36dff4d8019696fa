// The Action runs as a process behind HTTPS_PROXY. The proxy plays every host, and there is no other way out.
// The network is restricted, as `init` has it, so each cloud's wording of a request must be a known shape.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer, type IncomingMessage, request as relay, type ServerResponse } from "node:http";
import { createServer as createTlsServer } from "node:https";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { execa } from "execa";
import { beforeEach, expect, onTestFinished, test } from "vitest";
import type { Variables } from "../../src/runner/support/job.ts";
import type { AgentCall, AgentTicket } from "../../src/ticket/ticket.ts";
import { type ModelReply, type ModelRequest, startModelMock } from "../support/model-mock.ts";
import { need, needBubblewrap } from "../support/need.ts";
import { describeInNetns, realClaudePath, realCodexPath } from "../support/netns.ts";
import { CAN_MINT, KEYLESS, mockVendors, STORED_KEY, WITH_KEY } from "../support/vendors-mock.ts";
import { agentCall, agentTicket, type Origin, RUN_ID, startOrigin, TOKEN } from "./origin.ts";
import { installedAction } from "./programs.ts";

const HOSTS = [
  "github.test",
  "registry.test",
  "oidc.actions.test",
  "api.anthropic.com",
  "*.openai.com",
  "sts.eu-west-1.amazonaws.com",
  "bedrock-mantle.eu-west-1.api.aws",
  "*.googleapis.com",
  "login.microsoftonline.com",
  "shop.services.ai.azure.com",
  "shop.openai.azure.com",
];

type Vendors = ReturnType<typeof mockVendors>;
const done = { report: { summary: "Done." } };
const bash = (command: string) => ({ tools: [{ name: "Bash", input: { command } }] });
let action: string | undefined;

async function startCompanyProxy(origin: Origin, vendors: Vendors) {
  mkdirSync(join(origin.root, "certificates"));
  const [key, cert] = ["key.pem", "certificates/ca.pem"].map((name) => join(origin.root, name)) as [
    string,
    string,
  ];
  const names = `subjectAltName=${HOSTS.map((host) => `DNS:${host}`).join()}`;
  const flags = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test".split(" ");
  execFileSync("openssl", [...flags, "-addext", names, "-keyout", key, "-out", cert], { stdio: "pipe" });

  const hosts = new Set<string>();
  const faults: unknown[] = [];
  const answer = async (request: IncomingMessage, response: ServerResponse) => {
    const { method = "", headers, url = "" } = request;
    if (headers.host === "registry.test") return void response.writeHead(404).end("{}");
    if (headers.host === "github.test") {
      return void request.pipe(
        relay(origin.url + url, { method, headers }, (reply) =>
          reply.pipe(response.writeHead(reply.statusCode!, reply.headers)),
        ),
      );
    }
    const reply = await vendors.send(new URL(`https://${headers.host}${url}`), {
      method,
      headers,
      body: await buffer(request),
    });
    response
      .writeHead(reply.status, { "content-type": reply.headers.get("content-type") ?? "" })
      .end(await reply.text());
  };
  const behind = createTlsServer(
    { key: readFileSync(key), cert: readFileSync(cert) },
    (request, response) => {
      answer(request, response).catch((error: unknown) => {
        faults.push(error);
        response.writeHead(400).end();
      });
    },
  );
  const proxy = createServer((_request, response) => void response.writeHead(405).end());
  proxy.on("connect", ({ url = "", headers }, socket) => {
    socket.on("error", () => {});
    if (headers["proxy-authorization"] !== `Basic ${btoa("me:pass")}`)
      return void socket.end(
        "HTTP/1.1 407 Sign in\r\nProxy-Authenticate: Basic\r\nConnection: close\r\n\r\n",
      );
    hosts.add(url.replace(/:443$/, ""));
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    behind.emit("connection", socket);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close());
  const address = `http://me:pass@127.0.0.1:${(proxy.address() as AddressInfo).port}`;
  const env = { HTTPS_PROXY: address, HTTP_PROXY: address, NODE_EXTRA_CA_CERTS: cert, GIT_SSL_CAINFO: cert };
  return { hosts, faults, env };
}

async function runAction(
  env: Variables,
  calls: Partial<AgentCall>[],
  script: (request: ModelRequest, vendors: Vendors) => ModelReply = () => done,
  fields: Partial<AgentTicket> = {},
) {
  await using origin = await startOrigin();
  await using model = await startModelMock((request): ModelReply => script(request, vendors));
  const vendors = mockVendors(model);
  const proxy = await startCompanyProxy(origin, vendors);
  const temp = join(origin.root, "temp");
  mkdirSync(temp);
  action ??= installedAction()[".github/actions/slicewise/index.cjs"];
  writeFileSync(join(origin.root, "index.cjs"), action);

  const ticket = agentTicket(origin.head, {
    version: 4,
    network: { mode: "restricted", hosts: [] },
    calls: calls.map(agentCall),
    ...fields,
  });
  const { all: log } = await execa(process.execPath, [join(origin.root, "index.cjs")], {
    extendEnv: false,
    reject: false,
    all: true,
    env: {
      PATH: process.env.PATH,
      INPUT_ID: ticket.id,
      INPUT_KIND: ticket.kind,
      INPUT_BLOB: origin.upload(ticket),
      INPUT_TOKEN: TOKEN,
      "INPUT_CLAUDE-PATH": realClaudePath(),
      "INPUT_CODEX-PATH": realCodexPath(),
      GITHUB_API_URL: "https://github.test",
      GITHUB_SERVER_URL: "https://github.test",
      GITHUB_REPOSITORY: "owner/sample",
      GITHUB_RUN_ID: String(RUN_ID),
      GITHUB_RUN_ATTEMPT: "1",
      GITHUB_WORKSPACE: origin.repo,
      RUNNER_TEMP: temp,
      ...proxy.env,
      ...env,
    },
  });
  expect(proxy.faults).toEqual([]);
  const result = JSON.parse(readFileSync(join(temp, "slicewise-result/result.json"), "utf8"));
  return { result, log, vendors, requests: model.requests, hosts: [...proxy.hosts] };
}

const MODELS: Record<string, RegExp> = {
  bedrock: /^anthropic\.claude-sonnet/,
  openai: /^gpt/,
  "azure-openai": /^gpt/,
};

describeInNetns("signing in with the real CLIs", import.meta.url, () => {
  beforeEach((context) => {
    needBubblewrap(context);
    need(context, "openssl", "version");
  });

  // A CLI cannot tell the other variants from these, so sign-in.test.ts is enough for them.
  test.each([
    ...Object.entries(KEYLESS)
      .filter(([name]) => name !== "vertex")
      .map(([name, env]) => ({ name, how: "no key", env: { ...env, ...CAN_MINT } })),
    { name: "foundry", how: "a key", env: WITH_KEY.foundry },
  ])(
    "a build finishes through $name with $how, though tokens expire after each turn",
    async ({ name, how, env }) => {
      const agent = name.includes("openai") ? "codex" : "claude";
      const steps = [bash("env"), bash("echo cart > word.txt")];
      const { result, log, vendors, requests } = await runAction(
        env,
        [{ agent, access: "write", tier: "medium", effort: "high" }],
        ({ turn }, { expireTokens }) => {
          expireTokens();
          return steps[turn] ?? done;
        },
        { env: Object.keys(env) },
      );

      expect(result, log).toMatchObject({
        calls: [{ outcome: "reported", usage: { inputTokens: 300, outputTokens: 60 } }],
        changes: [{ path: "word.txt", base64: btoa("cart\n") }],
      });
      expect(log).not.toContain("was not sent");
      expect(result.network).toMatchObject({ refused: [] });
      expect(vendors.exchanges).toBe(how === "a key" ? 0 : 3);
      expect(requests[0]?.model).toMatch(MODELS[name] ?? /^claude-sonnet/);
      const shellSaw = requests[1]?.toolResults[0] ?? "";
      expect(shellSaw).toContain("CI=true");
      const secrets = [...vendors.issued, ...Object.values(CAN_MINT), STORED_KEY];
      expect(secrets.filter((secret) => shellSaw.includes(secret))).toEqual([]);
    },
  );

  test("readers and a custom agent share one token, get the switches, and cannot publish the token", async () => {
    const ask = `fetch(process.env.ANTHROPIC_BASE_URL + "/v1/messages", { method: "POST", headers: { "x-api-key": process.env.ANTHROPIC_API_KEY }, body: JSON.stringify({ model: "own", messages: [] }) }).then((reply) => reply.text()).then((text) => { console.error(text); console.log(JSON.stringify({ report: text })); })`;
    const switches = {
      CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS: "1",
      ANTHROPIC_DEFAULT_OPUS_MODEL: "our-opus",
    };
    const { result, log, vendors, requests } = await runAction(
      { ...KEYLESS.foundry, ...CAN_MINT, ...switches },
      [{ name: "one" }, { name: "two" }, { name: "own", agent: { command: `node -e '${ask}'` } }],
      (_request, { issued }) => ({ report: { summary: `Saw ${issued.join(" ")}.` } }),
    );

    expect(
      result.calls.map((call: any) => JSON.stringify(call.report)),
      log,
    ).toEqual(Array(3).fill(expect.stringContaining("Saw *** ***.")));
    expect(vendors.exchanges).toBe(1);
    expect(log).toContain("Saw *** ***.");
    expect(requests.map(({ model }) => model).toSorted()).toEqual(["our-opus", "our-opus", "own"]);
    expect(requests.filter(({ body }) => body.includes("context_management"))).toEqual([]);
  });

  test("a custom agent keeps a cloud's switch that the config hands it", async () => {
    const command = `printf '{"report":"%s"}' "$CLAUDE_CODE_USE_VERTEX $ANTHROPIC_VERTEX_BASE_URL"`;
    const env = { CLAUDE_CODE_USE_VERTEX: "1" };
    const { result } = await runAction(env, [{ agent: { command } }], undefined, { env: Object.keys(env) });

    expect(result.calls).toMatchObject([{ report: "1 " }]);
  });

  test("the CLI's install goes through the proxy", async () => {
    const env = {
      ...WITH_KEY.foundry,
      "INPUT_CLAUDE-PATH": "",
      NPM_CONFIG_REGISTRY: "https://registry.test",
    };
    const { result, hosts } = await runAction(env, [{}]);

    expect(hosts).toEqual(["github.test", "registry.test"]);
    expect(result.calls[0].reason).toMatch(
      /could not be installed[^]*404 Not Found - GET https:\/\/registry.test/,
    );
  });

  test("a host whose certificate is not trusted is sent nothing", async () => {
    const { result } = await runAction({ NODE_EXTRA_CA_CERTS: "" }, [{}]);

    expect(result.reason).toMatch(/Could not read the ticket: self.signed certificate/);
  });
});
