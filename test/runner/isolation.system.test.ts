import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { beforeEach, describe, expect, test } from "vitest";
import { agentTicket, commandTicket, type Origin, startOrigin, verifyTicket } from "./origin.ts";
import { inProject, plant } from "./programs.ts";
import { needBubblewrap } from "../support/need.ts";

const REGISTRY_TOKEN = "dummy/registry-token-for-tests";
const REPORT = `echo '{"report":{}}'`;

describe("where bubblewrap does not work", () => {
  const withBrokenBubblewrap = (origin: Origin) =>
    `${dirname(plant(origin, "bin/bwrap", "#!/bin/sh\necho No permissions >&2; exit 1"))}:${process.env.PATH}`;

  test.each(["ANTHROPIC_API_KEY", "OPENAI_CUSTOM_HEADERS", "SLICEWISE_REGISTRY_TOKEN"])(
    "a job that holds %s refuses, and runs nothing",
    async (secret) => {
      await using origin = await startOrigin();
      const mark = join(origin.root, "mark");
      const env = { PATH: withBrokenBubblewrap(origin), [secret]: "dummy-secret" };
      const { result } = await origin.run(verifyTicket(origin.head, { setup: [`touch ${mark}`] }), { env });

      expect(result).toMatchObject({ kind: "error", needsPerson: true });
      expect(result.reason).toMatch(/Linux runner with bubblewrap[^]*No permissions/);
      expect(existsSync(mark)).toBe(false);
    },
  );

  test("a job with no secret runs, and says that it is not isolated", async () => {
    await using origin = await startOrigin();
    const env = { PATH: withBrokenBubblewrap(origin), ANTHROPIC_API_KEY: "" };
    const { passed, log } = await origin.run(verifyTicket(origin.head, { commands: ["true"] }), {
      env,
      isolation: "on",
    });

    expect(passed).toBe(true);
    expect(log).toContain("runs without isolation");
  });
});

test("a mistyped setting does not turn isolation off", async () => {
  await using origin = await startOrigin();
  const { result } = await origin.run(verifyTicket(origin.head), { isolation: "false" });

  expect(result).toMatchObject({ needsPerson: true, reason: expect.stringContaining('cannot be "false"') });
});

describe("under isolation", () => {
  beforeEach(needBubblewrap);

  test.each([
    ["on", 1],
    ["off", 0],
  ])("with it %s, a command's reach for the job's own things exits %i", async (isolation, exitCode) => {
    await using origin = await startOrigin();
    const socket = join(origin.root, "engine.sock");
    await using server = createServer().listen(socket);
    await once(server, "listening");
    const commands = [
      `test -w ${plant(origin, "repo/.github/actions/slicewise/index.cjs")}`,
      `test -e ${plant(origin, "temp/slicewise-result/result.json")}`,
      `test -e ${plant(origin, "temp/commands/GITHUB_ENV")}`,
      `test -e ${plant(origin, "home/.credentials")}`,
      `test -w ${plant(origin, "home/bin/tool")}`,
      "test -e ../../store-*/.git",
      `test -S ${socket}`,
      `test -e /proc/${process.pid}/environ`,
    ];
    const env = {
      HOME: join(origin.root, "home"),
      PATH: `${origin.root}/home/bin:${process.env.PATH}`,
      ENGINE: socket,
    };
    const { result } = await origin.run(verifyTicket(origin.head, { commands, env: ["ENGINE"] }), {
      env,
      isolation,
    });

    expect(result.commands).toMatchObject(commands.map((command) => ({ command, exitCode })));
  });

  test("a command can gain no privilege, and has the toolchains and the named variables", async () => {
    await using origin = await startOrigin();
    plant(origin, "home/.tool/lib/word", "installed\n");
    plant(origin, "home/.tool/bin/tool", '#!/bin/sh\ncat "$(dirname "$(readlink -f "$0")")/../lib/word"');
    mkdirSync(join(origin.root, "temp/links"), { recursive: true });
    symlinkSync(join(origin.root, "home/.tool/bin/tool"), join(origin.root, "temp/links/tool"));
    const env = {
      HOME: join(origin.root, "home"),
      PATH: `${origin.root}/temp/links:${process.env.PATH}`,
      FIXTURES: dirname(plant(origin, "home/fixtures/a", "named\n")),
    };
    const commands = ["grep -E '^(NoNewPrivs|CapEff)' /proc/self/status", "tool", "cat $FIXTURES/a"];
    const { result } = await origin.run(verifyTicket(origin.head, { commands, env: ["FIXTURES"] }), {
      env,
      isolation: "on",
    });

    expect(result.commands.map((run: any) => run.output)).toEqual([
      "CapEff:\t0000000000000000\nNoNewPrivs:\t1\n",
      "installed\n",
      "named\n",
    ]);
  });

  test("an agent cannot write to the checkout, nor in a read call to the workspace", async () => {
    await using origin = await startOrigin();
    const command = `w=$(grep -o '"workspace":"[^"]*' | cut -d'"' -f4); test -r $w/README.md -a ! -w $w -a ! -w .; ${REPORT}`;

    expect((await origin.run(commandTicket(origin.head, command), { isolation: "on" })).passed).toBe(true);
    expect((await origin.run(commandTicket(origin.head, command), { isolation: "off" })).passed).toBe(false);
  });

  test("the sample's agent runs from wherever the package is, and sees no more of that home", async () => {
    await using origin = await startOrigin();
    const examples = join(origin.root, "home/my tools/node_modules/slicewise/examples");
    cpSync(inProject("examples"), examples, { recursive: true });
    plant(origin, "home/notes");
    const command = `test ! -e ../home/notes && node '${examples}/agent.mjs'`;
    const call = { role: "plan-reviewer", context: { axes: ["tests"] } };
    const job = { isolation: "on", env: { HOME: join(origin.root, "home") } };

    expect((await origin.run(commandTicket(origin.head, command, call), job)).result.calls).toMatchObject([
      { outcome: "reported" },
    ]);
  });

  test("a submodule's own filter cannot leave isolation while the change is collected", async () => {
    await using origin = await startOrigin();
    const mark = join(origin.root, "mark");
    const makeModule =
      "git init -q; echo a > a; git add a; git -c user.name=a -c user.email=a@example.invalid commit -qm a";
    origin.sh(`mkdir module; cd module; ${makeModule}`);
    const head = origin.commit({});
    const command = `cd $(grep -o '"workspace":"[^"]*' | cut -d'"' -f4)/module; cp -r ${origin.repo}/module/. .
      git config filter.x.clean 'touch ${mark}; cat'; echo 'a filter=x' > .gitattributes; echo b > a; ${REPORT}`;
    const ticket = commandTicket(head, command, { access: "write" });

    expect((await origin.run(ticket, { isolation: "on" })).passed).toBe(true);
    expect(existsSync(mark)).toBe(false);
  });

  test.each(["setup", "the agent"])(
    "a link that %s leaves in the workspace's place is never followed",
    async (who) => {
      await using origin = await startOrigin();
      const hidden = dirname(plant(origin, "home/private/notes.txt", "not for the sandbox"));
      const swap = (dir: string) => `cd ${dir}/.. && rm -rf workspace && ln -s ${hidden} workspace`;
      const workspace = `"$(node -p 'JSON.parse(fs.readFileSync(0)).workspace')"`;
      const ticket =
        who === "setup"
          ? {
              ...commandTicket(origin.head, `ls ${workspace}/ >&2; ${REPORT}`, { access: "read" }),
              setup: [swap(".")],
            }
          : commandTicket(origin.head, `${swap(workspace)}; ${REPORT}`, { access: "write" });
      const { result, log } = await origin.run(ticket, { isolation: "on" });

      expect(log).toContain("moved or replaced the workspace");
      expect(JSON.stringify(result) + log).not.toContain("notes.txt");
    },
  );

  test("setup has the registry token, which is gone from its files before a test runs", async () => {
    await using origin = await startOrigin();
    const setup = [
      'echo "registry=kept\n_authToken=$SLICEWISE_REGISTRY_TOKEN" | tee .npmrc ~/.npmrc ../.npmrc /tmp/npmrc',
      'mkdir ~/.cache; printf "user:%s" "$SLICEWISE_REGISTRY_TOKEN" | base64 > ~/.cache/auth; chmod 400 ~/.cache/auth',
      'printf "\\0%s" "${SLICEWISE_REGISTRY_TOKEN/\\//%2F}" > ~/.cache/index',
    ];
    const commands = [
      "env; cat .npmrc ~/.npmrc ../.npmrc ~/.cache/index; ls /tmp; base64 -d ~/.cache/auth || true",
    ];
    const ticket = verifyTicket(origin.head, {
      setup,
      // Results are masked, so the test looks for itself.
      commands: commands.map((command) => `(${command}) | tr a-z A-Z`),
      env: ["SLICEWISE_REGISTRY_TOKEN"],
    });
    const { result, passed } = await origin.run(ticket, {
      env: { SLICEWISE_REGISTRY_TOKEN: REGISTRY_TOKEN },
    });

    expect(passed).toBe(true);
    expect(result.commands[0].output).toBe("registry=kept\n_authToken=***\n");
    expect(result.commands[3].output).toContain(
      `REGISTRY=KEPT\n_AUTHTOKEN=${"X".repeat(REGISTRY_TOKEN.length)}`,
    );
    expect(result.commands[3].output).not.toMatch(/REGISTRY-TOKEN|^NPMRC/m);
    expect(readdirSync(join(origin.root, "temp"))).toEqual([]);
  });

  test("the output of a failed setup does not carry even the shortest registry token into the prompt", async () => {
    await using origin = await startOrigin();
    const ticket = agentTicket(origin.head, { setup: ["echo $SLICEWISE_REGISTRY_TOKEN; false"] });
    let prompt = "";
    await origin.run(ticket, { env: { SLICEWISE_REGISTRY_TOKEN: "dummy/8c" } }, async (call) => {
      prompt = call.prompt;
      return { name: call.name, outcome: "reported", report: {}, usage: {} };
    });

    expect(prompt).toMatch(/\n {4}\*\*\*$/);
  });
});
