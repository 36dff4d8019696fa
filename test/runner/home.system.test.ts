import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { beforeEach, describe, expect, test } from "vitest";
import { cacheProblem } from "../../src/ticket/caches.ts";
import { commandTicket, type Origin, RUN_ID, startOrigin, TOKEN, verifyTicket } from "./origin.ts";
import { installedAction, outputsOf, plant } from "./programs.ts";
import { needBubblewrap } from "../support/need.ts";

beforeEach(needBubblewrap);

const isolated = (origin: Origin, env: Record<string, string> = {}) => ({
  isolation: "on",
  env: { HOME: join(origin.root, "home"), ...env },
});

async function listen(path: string) {
  const server = createServer((socket) => socket.end("engine")).listen(path);
  await once(server, "listening");
  return server;
}

test("a write that the next command would not find fails where it happens", async () => {
  await using origin = await startOrigin();
  const commands = ["mkdir /cache", "mkdir -p /home/runner/.m2", "touch a ~/a /tmp/a /dev/shm/a"];
  const { result } = await origin.run(verifyTicket(origin.head, { commands }), isolated(origin));

  const refusal = expect.stringContaining("Read-only file system");
  expect(outputsOf(result)).toEqual([refusal, refusal, ""]);
});

test("a program that asks the password file for its home is told HOME", async () => {
  await using origin = await startOrigin();
  const commands = ["node -p 'os.userInfo().homedir === process.env.HOME'"];
  const { result } = await origin.run(verifyTicket(origin.head, { commands }), isolated(origin));

  expect(outputsOf(result)).toEqual(["true\n"]);
});

test("rustup gets a folder that it can add to, with the installed toolchains read-only in it", async () => {
  await using origin = await startOrigin();
  plant(origin, "home/.rustup/toolchains/stable/version", "1.95\n");
  plant(origin, "home/.rustup/settings.toml", 'default_toolchain = "stable"\n');
  const commands = [
    "cd $RUSTUP_HOME; mkdir toolchains/nightly; cat settings.toml toolchains/stable/version",
    "test ! -w $RUSTUP_HOME/toolchains/stable/version && ls $RUSTUP_HOME/toolchains",
  ];
  const { result } = await origin.run(verifyTicket(origin.head, { commands }), isolated(origin));

  expect(outputsOf(result)).toEqual([
    'auto_self_update = "disable"\ndefault_toolchain = "stable"\n1.95\n',
    "nightly\nstable\n",
  ]);
});

test.each([
  [".npmrc", "//npm.example.com/:_authToken=hunter2"],
  [".npmrc", "registry=https://me:hunter2@npm.example.com/"],
  [".npmrc", "# hunter2=true"],
  [".m2/settings.xml", "<settings><password>\n hunter2\n</password></settings>"],
  [".m2/settings.xml", "<settings><url>https://me:hunter2@maven.example.com</url></settings>"],
  [".m2/settings.xml", "<settings><!-- hunter2 --></settings>"],
])("a %s that holds %j stays behind, and the log says so", async (file, content) => {
  await using origin = await startOrigin();
  plant(origin, `home/${file}`, content);
  const job = isolated(origin, { NPM_CONFIG_USERCONFIG: join(origin.root, "home/.npmrc") });
  const { passed, log } = await origin.run(
    verifyTicket(origin.head, { commands: [`test ! -e ~/${file}`] }),
    job,
  );

  expect(passed).toBe(true);
  expect(log).toContain(`${file}, since it may hold a credential`);
});

describe("caches", () => {
  test.each(["on", "off"])("with isolation %s, the head and the base each get a copy", async (isolation) => {
    await using origin = await startOrigin();
    const original = plant(origin, "temp/setup-uv-cache/wheel", "restored\n");
    const command = "cd ${UV_CACHE_DIR:-~/.cache/uv}; cat wheel; echo changed > wheel";
    const ticket = verifyTicket(origin.head, {
      caches: ["~/.cache/uv/", "~/.npm"],
      proof: { base: origin.head, testFiles: [], command },
    });
    const job = { ...isolated(origin, { UV_CACHE_DIR: dirname(original) }), isolation };
    const { result, log } = await origin.run(ticket, job);

    expect(outputsOf(result)).toEqual(["restored\n", "restored\n"]);
    expect(readFileSync(original, "utf8")).toBe("restored\n");
    expect(log).toContain("Cache ~/.npm: a miss.");
  });

  test("a copy has no socket, and only the links that stay inside it", async () => {
    await using origin = await startOrigin();
    const inside = plant(origin, "home/.npm/archive/a", "inside\n");
    const cache = join(origin.root, "home/.npm");
    symlinkSync(dirname(inside), join(cache, "absolute"));
    symlinkSync(plant(origin, "home/.ssh/id"), join(cache, "out"));
    symlinkSync("..", join(cache, "up"));
    symlinkSync(join(origin.root, "home/.ssh"), join(origin.root, "home/linked"));
    await using _server = await listen(join(cache, "socket"));
    const commands = ["ls ~/.npm; readlink ~/.npm/absolute; cat ~/.npm/absolute/a; test ! -e ~/linked"];
    const ticket = verifyTicket(origin.head, { caches: ["~/.npm", "~/.npm/archive", "~/linked"], commands });
    const { result, passed, log } = await origin.run(ticket, isolated(origin));

    expect([outputsOf(result), passed]).toEqual([["absolute\narchive\narchive\ninside\n"], true]);
    expect(log).toMatch(/Cache ~\/linked: a miss. .* is a link/);
  });

  test("a folder of credentials is refused before anything runs, with the folder to name instead", async () => {
    await using origin = await startOrigin();
    const { result } = await origin.run(verifyTicket(origin.head, { caches: ["~/.m2"] }), isolated(origin));

    expect(result).toMatchObject({ needsPerson: true, reason: expect.stringContaining("~/.m2/repository") });
  });

  test("only folders of downloads may be named", () => {
    const refused = ["~/.ssh", "~/.config/gh", "~/.cargo/", "~/.cache", "~/work", "~", "~/a/../.ssh", "/etc"];
    const allowed = ["~/.m2/repository", "~/.cargo/registry", "~/.cache/pip", "~/.local/share/pnpm/store"];

    expect([...refused, ...allowed].filter(cacheProblem)).toEqual(refused);
  });
});

describe("Docker", () => {
  const connect = (path: string) => `node -e 'net.connect(process.argv[1]).pipe(process.stdout)' ${path}`;

  test("with the setting, setup and the commands reach the daemon, and share their folders with it", async () => {
    await using origin = await startOrigin();
    const socket = join(origin.root, "engine.sock");
    await using _server = await listen(socket);
    const call = connect("${DOCKER_HOST#unix://}");
    const ticket = verifyTicket(origin.head, { docker: true, setup: [call], commands: [call, "mktemp"] });
    const { result, log } = await origin.run(ticket, isolated(origin, { DOCKER_HOST: `unix://${socket}` }));

    expect(log).toContain("run isolated");
    expect(outputsOf(result)).toEqual(["engine", "engine", expect.stringContaining(`${origin.root}/temp/`)]);
  });

  test.each(["engine.sock", "home/.engine/engine.sock"])(
    "without it, or in an agent's job, %s is out of reach",
    async (path) => {
      await using origin = await startOrigin();
      const PATH = `${dirname(plant(origin, "home/.engine/bin/tool"))}:${process.env.PATH}`;
      const socket = join(origin.root, path);
      await using _server = await listen(socket);
      const job = isolated(origin, { PATH, DOCKER_HOST: `unix://${socket}` });
      const agent = { ...commandTicket(origin.head, "true"), docker: true, setup: [connect(socket)] };

      for (const ticket of [verifyTicket(origin.head, { commands: [connect(socket)] }), agent]) {
        expect((await origin.run(ticket, job)).log).toMatch(/connect (ENOENT|ECONNREFUSED|EACCES)/);
      }
    },
  );

  test.each(["SLICEWISE_REGISTRY_TOKEN", "SLICEWISE_SUBMODULE_TOKEN"])(
    "a job that holds %s refuses it, unless a person turned isolation off",
    async (secret) => {
      await using origin = await startOrigin();
      const ticket = verifyTicket(origin.head, { docker: true, commands: ["true"] });
      const job = isolated(origin, { [secret]: "dummy-secret", DOCKER_HOST: `unix://${origin.root}/none` });

      expect((await origin.run(ticket, job)).result).toMatchObject({
        needsPerson: true,
        reason: expect.stringContaining("`docker: true`"),
      });
      expect((await origin.run(ticket, { ...job, isolation: "off" })).passed).toBe(true);
    },
  );
});

describe("clean-up", () => {
  test("starts only when the result is saved", async () => {
    await using origin = await startOrigin();
    const listings: string[][] = [];
    const list = async () => void listings.push(readdirSync(join(origin.root, "temp")));
    await origin.run(verifyTicket(origin.head), { save: list });
    await list();

    expect(listings).toEqual([[expect.stringMatching(/^slicewise-/)], []]);
  });

  test("removes read-only folders, without root's powers", async () => {
    await using origin = await startOrigin();
    const action = plant(origin, "index.cjs", installedAction()[".github/actions/slicewise/index.cjs"]);
    const ticket = verifyTicket(origin.head, { commands: ["mkdir -p ~/go/mod/a; chmod -R a-w ~/go"] });
    const env = {
      PATH: process.env.PATH,
      INPUT_ID: ticket.id,
      INPUT_KIND: ticket.kind,
      INPUT_BLOB: origin.upload(ticket),
      INPUT_TOKEN: TOKEN,
      INPUT_ISOLATION: "with-secrets",
      GITHUB_API_URL: origin.url,
      GITHUB_SERVER_URL: origin.url,
      GITHUB_REPOSITORY: "owner/sample",
      GITHUB_RUN_ID: String(RUN_ID),
      GITHUB_RUN_ATTEMPT: "1",
      GITHUB_WORKSPACE: origin.repo,
      RUNNER_TEMP: join(origin.root, "temp"),
    };
    const powerless = ["--dev-bind", "/", "/", "--cap-drop", "ALL"];
    await execa("bwrap", [...powerless, process.execPath, action], { env, extendEnv: false });

    expect(readdirSync(env.RUNNER_TEMP)).toEqual(["slicewise-result"]);
    expect(existsSync(join(env.RUNNER_TEMP, "slicewise-result/result.json"))).toBe(true);
  });
});
