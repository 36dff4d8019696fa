import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, realpathSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { execa } from "execa";
import { beforeEach, expect, type TestContext, test } from "vitest";
import type { VerifyTicket } from "../../src/ticket/ticket.ts";
import { startPostgres } from "../support/postgres.ts";
import { type Files, type Origin, startOrigin, verifyTicket } from "./origin.ts";
import { inProject, outputsOf, plant } from "./programs.ts";
import { CI_PROGRAMS, need, needBubblewrap } from "../support/need.ts";

const REGISTRY_TOKEN = "dummy-registry-token-for-tests";
const TOOLS = inProject("test/tools/node_modules");

beforeEach(needBubblewrap);

/** The folder of the toolchains that .ci/install-programs takes from conda-forge. */
function needToolchains(context: TestContext) {
  need(context, join(CI_PROGRAMS, "toolchains/bin/uv"), "--version");
  return realpathSync(join(CI_PROGRAMS, "toolchains"));
}

const pathWith = (...folders: string[]) => [...folders, process.env.PATH].join(":");

/** A folder for PATH. Both versions are in test/tools, so its .bin could hold either. */
function withPnpm(origin: Origin, version: 10 | 11) {
  const folder = join(origin.root, "temp/programs");
  mkdirSync(folder, { recursive: true });
  symlinkSync(
    join(TOOLS, version === 10 ? "pnpm/bin/pnpm.cjs" : "pnpm-11/bin/pnpm.mjs"),
    join(folder, "pnpm"),
  );
  return folder;
}

/** Fails unless every command passes at once, under isolation. Returns what the last one printed. */
async function verify(origin: Origin, fields: Partial<VerifyTicket>, env: Record<string, string> = {}) {
  const ticket = verifyTicket(origin.head, { ...fields, timeoutMinutes: 3 });
  const job = { isolation: "on", env: { HOME: join(origin.root, "home"), ...env } };
  const { result, passed, log } = await origin.run(ticket, job);

  expect(log).toContain("run isolated");
  expect(passed, log).toBe(true);
  expect(log).not.toMatch(/exit code [^0]/);
  return outputsOf(result).at(-1);
}

/** Serves files on loopback, to those who have the registry token. */
async function startRegistry() {
  const files = new Map<string, string | Buffer>();
  const server = createServer(({ headers, url = "" }, response) => {
    const [scheme, credential = ""] = headers.authorization?.split(" ") ?? [];
    const token = scheme === "Basic" ? atob(credential).split(":")[1] : credential;
    const file = files.get(decodeURIComponent(url));
    if (token !== REGISTRY_TOKEN) response.writeHead(401, { "www-authenticate": 'Basic realm="x"' }).end();
    else response.writeHead(file ? 200 : 404).end(file);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { host, files, [Symbol.dispose]: () => server.close().closeAllConnections() };
}

function tarball(origin: Origin, manifest: object, files: Record<string, string>) {
  for (const [name, text] of Object.entries({ ...files, "package.json": JSON.stringify(manifest) })) {
    plant(origin, `packed/package/${name}`, text);
  }
  return execFileSync("tar", ["cz", "package"], { cwd: join(origin.root, "packed") });
}

/** The private package @shop/total, and the file that setup-node writes for its registry. */
function publishTotal(origin: Origin, { host, files }: Awaited<ReturnType<typeof startRegistry>>) {
  const manifest = { name: "@shop/total", version: "1.0.0" };
  const packed = tarball(origin, manifest, { "index.js": "module.exports = 42;" });
  const shasum = createHash("sha1").update(packed).digest("hex");
  const versions = {
    "1.0.0": { ...manifest, dist: { shasum, tarball: `http://${host}/@shop/total/-/total-1.0.0.tgz` } },
  };
  const time = { "1.0.0": "2020-01-01T00:00:00Z" };
  files.set(
    "/@shop/total",
    JSON.stringify({ ...manifest, versions, time, "dist-tags": { latest: "1.0.0" } }),
  );
  files.set("/@shop/total/-/total-1.0.0.tgz", packed);
  return plant(
    origin,
    "temp/.npmrc",
    `//${host}/:_authToken=\${NODE_AUTH_TOKEN}\n@shop:registry=http://${host}/`,
  );
}

const SHOP: Files = {
  ".gitignore": "node_modules\n*lock*\n",
  "package.json": JSON.stringify({
    name: "shop",
    license: "MIT",
    dependencies: { "@shop/total": "1.0.0" },
    scripts: { test: `node -p "'total: ' + require('@shop/total')"` },
  }),
  "pnpm-workspace.yaml": "updateNotifier: false\n",
  ".yarnrc": "disable-self-update-check true\n",
};

test.for([
  ["npm", "npm install --no-audit --no-update-notifier", "npm test --no-update-notifier"],
  ["pnpm 10", "pnpm --version | grep ^10; pnpm install", "pnpm test"],
  ["pnpm 11", "pnpm --version | grep ^11; pnpm install", "pnpm test"],
  ["Yarn 1", "yarn --version | grep ^1; yarn install; ls ~/.cache/yarn", "yarn test"],
])(
  "%s installs from setup-node's private registry, and leaves no file",
  async ([name, install, run], context) => {
    using registry = await startRegistry();
    await using origin = await startOrigin(SHOP);
    const env = {
      PATH:
        name === "pnpm 11"
          ? pathWith(withPnpm(origin, 11), `${needToolchains(context)}/bin`)
          : pathWith(withPnpm(origin, 10), `${TOOLS}/yarn/bin`),
      PNPM_HOME: join(origin.root, "home/setup-pnpm"),
      NPM_CONFIG_USERCONFIG: publishTotal(origin, registry),
      SLICEWISE_REGISTRY_TOKEN: REGISTRY_TOKEN,
    };
    const setup = [`export NODE_AUTH_TOKEN=$SLICEWISE_REGISTRY_TOKEN; ${install}`];
    const commands = [`test -z "$(git status --porcelain)"; ! grep -rl ${REGISTRY_TOKEN} . ~`, `${run}`];

    expect(await verify(origin, { setup, commands }, env)).toContain("total: 42");
  },
);

test("pnpm installs offline from the store that pnpm/action-setup had put beside itself", async () => {
  await using origin = await startOrigin(SHOP);
  const env = { PATH: pathWith(withPnpm(origin, 10)), PNPM_HOME: join(origin.root, "home/setup-pnpm") };
  {
    using registry = await startRegistry();
    const ci = { ...env, HOME: origin.root, NPM_CONFIG_USERCONFIG: publishTotal(origin, registry) };
    const options = { cwd: origin.repo, env: { ...ci, NODE_AUTH_TOKEN: REGISTRY_TOKEN }, extendEnv: false };
    await execa("pnpm", ["install"], options);
    origin.sh("rm -r node_modules");
    origin.head = origin.commit({ ".npmrc": `@shop:registry=http://${registry.host}/` });
  }
  const fields = { caches: ["~/.local/share/pnpm/store"], setup: ["pnpm install --offline"] };

  expect(await verify(origin, { ...fields, commands: ["pnpm test"] }, env)).toContain("total: 42");
});

test("Yarn 4 finds in `verify` the packages that `setup` put in its global cache", async (context) => {
  using registry = await startRegistry();
  await using origin = await startOrigin(SHOP);
  publishTotal(origin, registry);
  origin.head = origin.commit({
    "yarn.lock": "",
    ".yarnrc.yml": `npmRegistryServer: http://${registry.host}
npmAuthToken: \${SLICEWISE_REGISTRY_TOKEN:-}
unsafeHttpWhitelist: [127.0.0.1]
enableTelemetry: false`,
  });
  const env = { PATH: pathWith(`${needToolchains(context)}/bin`), SLICEWISE_REGISTRY_TOKEN: REGISTRY_TOKEN };
  const fields = {
    setup: ["yarn install --no-immutable"],
    commands: ["ls ~/.yarn/berry/cache", "yarn test"],
  };

  expect(await verify(origin, fields, env)).toContain("total: 42");
});

test("`corepack enable` and `npm install --global` in `setup` put their programs on PATH", async (context) => {
  await using origin = await startOrigin();
  const manifest = { name: "greet", version: "1.0.0", bin: "greet.sh" };
  origin.head = origin.commit({
    "greet.tgz": tarball(origin, manifest, { "greet.sh": "#!/bin/sh\necho hello" }),
  });
  const setup = ["corepack enable", "npm install --global --offline --no-update-notifier ./greet.tgz"];
  const commands = ["readlink $(command -v pnpm); greet"];
  const env = { PATH: pathWith(`${needToolchains(context)}/bin`) };

  expect(await verify(origin, { setup, commands }, env)).toMatch(/corepack\/dist\/pnpm.js\nhello\n$/);
});

test("Maven signs in with setup-java's settings, and keeps its downloads for `verify`", async (context) => {
  const toolchains = needToolchains(context);
  using registry = await startRegistry();
  const parent = "<groupId>shop</groupId><artifactId>parent</artifactId><version>1</version>";
  const pom = (body: string) => `<project><modelVersion>4.0.0</modelVersion>${body}</project>`;
  registry.files.set("/shop/parent/1/parent-1.pom", pom(`${parent}<packaging>pom</packaging>`));
  await using origin = await startOrigin({
    "pom.xml": pom(`<parent>${parent}</parent><artifactId>cart</artifactId>
      <repositories><repository><id>central</id><url>http://${registry.host}</url></repository></repositories>`),
  });
  plant(
    origin,
    "home/.m2/settings.xml",
    `<settings xmlns="http://maven.apache.org/SETTINGS/1.0.0">
      <interactiveMode>false</interactiveMode>
      <servers><server>
        <id>central</id>
        <username>\${env.GITHUB_ACTOR}</username>
        <password>\${env.SLICEWISE_REGISTRY_TOKEN}</password>
      </server></servers>
    </settings>`,
  );
  plant(
    origin,
    "home/.m2/toolchains.xml",
    "<toolchains><toolchain><type>jdk</type></toolchain></toolchains>",
  );
  const fields = {
    setup: ["GITHUB_ACTOR=slicewise mvn validate"],
    commands: ["test -f ~/.m2/toolchains.xml", "mvn --offline validate"],
  };
  const env = {
    PATH: pathWith(`${toolchains}/bin`),
    JAVA_HOME: `${toolchains}/lib/jvm`,
    SLICEWISE_REGISTRY_TOKEN: REGISTRY_TOKEN,
  };

  expect(await verify(origin, fields, env)).toContain("BUILD SUCCESS");
});

test("Gradle compiles, with its own folder under HOME", async (context) => {
  const toolchains = needToolchains(context);
  await using origin = await startOrigin({
    "settings.gradle": "",
    "build.gradle": "plugins { id 'java' }",
    "src/main/java/Home.java":
      'class Home { public static void main(String[] a) { System.out.print(System.getProperty("user.home")); } }',
  });
  const commands = [
    'test -d ~/.gradle/caches; test "$(java -cp build/classes/java/main Home 2>&1)" = ~; echo same',
  ];
  const env = {
    PATH: pathWith(`${toolchains}/bin`),
    JAVA_HOME: `${toolchains}/lib/jvm`,
    GRADLE_USER_HOME: join(origin.root, "home/.gradle"),
  };

  expect(await verify(origin, { setup: ["gradle --offline classes"], commands }, env)).toBe("same\n");
});

test("uv keeps its environment for `verify`, and has a place for Pythons under setup-uv", async (context) => {
  need(context, "python3", "--version");
  await using origin = await startOrigin({
    "pyproject.toml": '[project]\nname = "shop"\nversion = "1"\nrequires-python = ">=3.8"\n',
  });
  const env = {
    PATH: pathWith(`${needToolchains(context)}/bin`),
    UV_CACHE_DIR: join(origin.root, "temp/setup-uv-cache"),
    UV_PYTHON_INSTALL_DIR: join(origin.root, "temp/uv-python-dir"),
  };
  const setup = ["uv sync --offline", "mkdir -p $(uv python dir)/cpython"];
  const commands = ["ls $(uv python dir); uv run --offline --no-sync python -c 'print(40 + 2)'"];

  expect(await verify(origin, { setup, commands }, env)).toBe("cpython\n42\n");
});

test("Go installs a program, and may follow the version in go.mod under setup-go", async (context) => {
  await using origin = await startOrigin({
    "go.mod": "module example.com/total\n\ngo 1.21\n",
    "main.go": "package main\n\nfunc main() { println(40 + 2) }\n",
  });
  const env = {
    PATH: pathWith(`${needToolchains(context)}/bin`),
    GOPATH: join(origin.root, "home/go"),
    GOTOOLCHAIN: "local",
  };
  const fields = { setup: ["go install ."], commands: ["total 2>&1; echo ${GOTOOLCHAIN:-unset}"] };

  expect(await verify(origin, fields, env)).toBe("42\nunset\n");
});

test("Bundler installs gems, though Ruby's own folders are read-only", async (context) => {
  need(context, "bundle", "--version");
  await using origin = await startOrigin({
    Gemfile: 'gem "total"\n',
    "total/exe/total": "puts 40 + 2\n",
    "total/total.gemspec": `Gem::Specification.new("total", "1.0") do |gem|
      gem.summary, gem.authors, gem.bindir, gem.executables = "Adds.", ["Shop"], "exe", ["total"]
    end`,
  });
  const setup = [
    "mkdir -p vendor/cache; gem build -C total -o ../vendor/cache/total-1.0.gem",
    "bundle install --local",
  ];

  expect(await verify(origin, { setup, commands: ["bundle exec total; total"] })).toBe("42\n42\n");
});

test("Composer installs a package", async (context) => {
  need(context, "composer", "--version");
  await using origin = await startOrigin({
    "composer.json": JSON.stringify({
      repositories: [{ type: "path", url: "total" }, { "packagist.org": false }],
      require: { "shop/total": "1.0.0" },
    }),
    "total/composer.json": JSON.stringify({
      name: "shop/total",
      version: "1.0.0",
      autoload: { files: ["a.php"] },
    }),
    "total/a.php": "<?php const TOTAL = 42;",
  });
  const commands = [`php -r 'require "vendor/autoload.php"; echo TOTAL;'`];

  expect(await verify(origin, { setup: ["composer install --no-interaction"], commands })).toBe("42");
});

// Playwright's own builds would have to be downloaded, so a script that starts Debian's stands in their place.
test.for(["setup", "a toolchain step"])(
  "Playwright drives a browser that %s installed",
  async (by, context) => {
    need(context, "chromium", "--version");
    await using origin = await startOrigin({
      "install.js": `const fs = require("node:fs");
      const path = require(process.env.PLAYWRIGHT).chromium.executablePath();
      fs.mkdirSync(require("node:path").dirname(path), { recursive: true });
      fs.writeFileSync(path, '#!/bin/sh\\nexec chromium "$@"', { mode: 0o755 });`,
      "page.js": `require(process.env.PLAYWRIGHT).chromium.launch({ channel: "chromium" }).then(async (browser) => {
      console.log(await (await browser.newPage()).evaluate("'total: ' + (40 + 2)"));
      await browser.close();
    });`,
    });
    const env = { PLAYWRIGHT: `${TOOLS}/playwright-core` };
    if (by !== "setup") {
      const step = { cwd: origin.repo, env: { ...env, HOME: join(origin.root, "home") } };
      execFileSync(process.execPath, ["install.js"], step);
    }
    const fields = by === "setup" ? { setup: ["node install.js"] } : { caches: ["~/.cache/ms-playwright"] };

    expect(await verify(origin, { ...fields, commands: ["node page.js"], env: ["PLAYWRIGHT"] }, env)).toBe(
      "total: 42\n",
    );
  },
);

test("a pnpm workspace whose tests need PostgreSQL passes verification under isolation", async (context) => {
  await using database = await startPostgres(context);
  await using origin = await startOrigin({
    "package.json": JSON.stringify({ private: true }),
    "pnpm-workspace.yaml": "packages: [packages/*]\nupdateNotifier: false\n",
    "packages/db/package.json": JSON.stringify({ name: "db", version: "1.0.0" }),
    "packages/db/index.js": `exports.query = (sql) =>
      require("node:child_process").execFileSync("psql", ["-Atc", sql, process.env.DATABASE_URL]).toString().trim();`,
    "packages/shop/package.json": JSON.stringify({
      name: "shop",
      dependencies: { db: "workspace:*" },
      scripts: { test: "node total.test.js" },
    }),
    "packages/shop/total.test.js": 'console.log("total:", require("db").query("select 40 + 2"));',
  });
  const ticket = verifyTicket(origin.head, {
    setup: ["pnpm install --offline --no-frozen-lockfile"],
    commands: ["pnpm --recursive test"],
    env: ["DATABASE_URL"],
  });
  const env = {
    PATH: pathWith(withPnpm(origin, 10)),
    DATABASE_URL: database.url,
  };
  const { result, passed, log } = await origin.run(ticket, { env, isolation: "on" });

  expect(log).toContain("run isolated");
  expect(result.commands.at(-1).output).toContain("total: 42");
  expect(passed).toBe(true);
});

test("a Python repository passes verification, red then green, under isolation", async (context) => {
  need(context, "python3", "--version");
  await using origin = await startOrigin({ "cart.py": "def total(prices):\n    return 0\n" });
  const head = origin.commit({
    "cart.py": "def total(prices):\n    return sum(prices)\n",
    "test_cart.py": [
      "import unittest, cart",
      "class Total(unittest.TestCase):",
      "    def test_sum(self):",
      "        self.assertEqual(cart.total([40, 2]), 42)",
    ].join("\n"),
  });
  const ticket = verifyTicket(head, {
    commands: ["python3 -m unittest"],
    proof: { base: origin.head, testFiles: ["test_cart.py"], command: "python3 -m unittest test_cart" },
  });
  const { result, passed, log } = await origin.run(ticket, { isolation: "on" });

  expect(log).toContain("run isolated");
  expect(result.commands[1]).toMatchObject({
    stage: "proof-base",
    output: expect.stringContaining("0 != 42"),
  });
  expect(passed).toBe(true);
});
