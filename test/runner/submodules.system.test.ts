import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { ownRemote, submoduleRemote } from "../../src/runner/checkout/remote.ts";
import type { Job } from "../../src/runner/support/job.ts";
import { asking, HOLDS_NO_TOKEN, pin, scripted, startHost } from "./hosted.ts";
import { agentCall, agentTicket, verifyTicket } from "./origin.ts";

const WITH_SUBMODULES = asking({ submodules: true });
const verifying = (head: string, ...commands: string[]) =>
  verifyTicket(head, { ...WITH_SUBMODULES, commands });
const building = (head: string) =>
  agentTicket(head, { ...WITH_SUBMODULES, calls: [agentCall({ access: "write" })] });

/** Another host, which refuses every request and notes its Authorization header. */
async function startElsewhere() {
  const seen: (string | undefined)[] = [];
  const server = createServer((request, response) => {
    seen.push(request.headers.authorization);
    response.writeHead(401).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return { seen, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/lib.git` };
}

test("submodules are checked out at every depth, and no token is left behind", async () => {
  const host = await startHost();
  const inner = await (await host.repository("inner", { isPrivate: true })).commit("echo deep > file");
  const lib = await host.repository("lib");
  const pinned = await lib.commit(`echo pinned > file; ${pin("in", "git@127.0.0.1:acme/inner.git", inner)}`);
  await lib.commit("echo later > file");
  const head = await host.shop.commit(`${pin("vendor/lib", "../lib.git", pinned)}
    ${pin("unwanted", "../missing.git", pinned)}; git config -f .gitmodules submodule.unwanted.update none`);
  const ticket = verifying(
    head,
    "cat vendor/lib/file vendor/lib/in/file",
    "git submodule -q update --init --recursive 2>/dev/null; git status --porcelain",
    HOLDS_NO_TOKEN,
  );

  expect(await host.run(ticket, { SLICEWISE_SUBMODULE_TOKEN: `${host.token}\n` })).toMatchObject({
    passed: true,
    outputs: ["pinned\ndeep", "", ""],
  });
  expect((await host.run(ticket)).result).toMatchObject({
    needsPerson: true,
    reason: expect.stringMatching(/"vendor\/lib\/in".*Save a token.*SLICEWISE_SUBMODULE_TOKEN/),
  });
  expect((await host.run(ticket, { SLICEWISE_SUBMODULE_TOKEN: "ghp_expired" })).result).toMatchObject({
    needsPerson: true,
    reason: expect.stringContaining("SLICEWISE_SUBMODULE_TOKEN has not expired"),
  });
  const without = { ...verifying(head, "ls -A vendor/lib"), ...asking({}) };
  expect((await host.run(without)).outputs).toEqual([""]);
});

test("only the base says where a submodule comes from, at any depth", async () => {
  const [host, elsewhere] = [await startHost(), await startElsewhere()];
  const inner = await (await host.repository("inner")).commit("echo deep > file");
  const lib = await host.repository("lib");
  const old = await lib.commit(`echo old > file; ${pin("in", "../inner", inner)}`);
  const bumped = await lib.commit(`echo new > file; ${pin("in", elsewhere.url, inner)}`);
  const base = await host.shop.commit(pin("lib", `${host.url}/acme/lib`, old));
  const head = await host.shop.commit(
    `git checkout -qb topic; ${pin("lib", elsewhere.url, bumped)}; ${pin("added", elsewhere.url, inner)}`,
  );
  const proof = { base, testFiles: [], command: "cat lib/file lib/in/file; grep -q new lib/file" };
  const { outputs } = await host.run({ ...verifying(head, "cat added/file"), proof });

  expect(outputs).toEqual([
    expect.stringMatching(/^\[The submodule "added" is empty, because the base branch's .gitmodules/),
    "old\ndeep",
    "new\ndeep",
  ]);
  const { result } = await host.run(building(head), {}, scripted("true"));
  expect(result.calls[0].report.prompt).toMatch(/Missing from the workspace\n\n {4}The submodule "added"/);
  expect(elsewhere.seen).toEqual([]);
});

test("a .gitmodules with a BOM and CRLF is read, and a repository with none still runs", async () => {
  const host = await startHost();
  const pinned = await (await host.repository("lib")).commit("echo read > file");
  const stray = await host.shop.commit(`${pin("lib", "../lib", pinned)}; rm .gitmodules`);
  expect((await host.run(verifying(stray, "ls -A lib"))).outputs).toEqual([""]);

  const head = await host.shop.commit(
    String.raw`printf '\357\273\277[submodule "a.b"]\r\n path = lib\r\n url = ../lib\r\n' > .gitmodules`,
  );
  expect((await host.run(verifying(head, "cat lib/file"))).outputs).toEqual(["read"]);
});

test("another host gets no token", async () => {
  const [host, elsewhere] = [await startHost(), await startElsewhere()];
  const head = await host.shop.commit(pin("lib", elsewhere.url, "a".repeat(40)));
  const { result } = await host.run(verifying(head), { SLICEWISE_SUBMODULE_TOKEN: host.token });

  expect(result).toMatchObject({ needsPerson: true, reason: expect.stringContaining("must be public") });
  expect(elsewhere.seen).toEqual([undefined]);
});

test("a commit that was never pushed needs a person, and the change that mends it is checked out", async () => {
  const host = await startHost();
  const pushed = await (await host.repository("lib")).commit("echo mended > file");
  const broken = await host.shop.commit(pin("lib", "../lib", "a".repeat(40)));
  const mended = await host.shop.commit(`git checkout -qb topic; ${pin("lib", "../lib", pushed)}`);

  expect((await host.run(verifying(broken))).result).toMatchObject({
    needsPerson: true,
    reason: expect.stringMatching(/"lib" at a{40}.*Check that it was pushed/),
  });
  expect((await host.run(verifying(mended, "cat lib/file"))).outputs).toEqual(["mended"]);
});

test("what an agent does inside a submodule is left out, and the rest is its change", async () => {
  const host = await startHost();
  const lib = await host.repository("lib");
  const pinned = await lib.commit("echo '*.o' > .gitignore; touch edited.log removed same");
  const head = await host.shop.commit(
    `echo '*.log' > .gitignore; ${pin("lib", "../lib", pinned)}; ${pin("moved", "../lib", pinned)}`,
  );
  const script = `touch own lib/added lib/made.o; echo x > lib/edited.log; rm lib/removed; git status
    git -C moved -c user.name=agent -c user.email=agent@example.invalid commit --allow-empty -qm Work`;
  const { result } = await host.run(building(head), {}, scripted(script));

  expect(result.changes).toMatchObject([{ path: "own" }]);
  expect(result.leftOut).toHaveLength(5);
  expect(result.leftOut).toEqual(
    expect.arrayContaining([
      ...["lib/added", "lib/edited.log", "lib/removed", "moved/"].map((path) => ({ path, why: "submodule" })),
      { path: "lib/made.o", why: "ignored", rule: "lib/.gitignore:1:*.o" },
    ]),
  );
});

const job = {
  serverUrl: "https://github.com",
  repository: "acme/shop",
  token: "job",
  env: { SLICEWISE_SUBMODULE_TOKEN: "secret" },
} as unknown as Job;
const resolve = (written: string) => submoduleRemote(job, ownRemote(job), "lib", written);

test.each([
  ["../lib.git", "https://github.com/acme/lib.git", "secret"],
  ["../../other/lib/", "https://github.com/other/lib", "secret"],
  ["git@github.com:other/lib.git", "https://github.com/other/lib.git", "secret"],
  ["org-1@GitHub.com:/other/lib.git", "https://github.com/other/lib.git", "secret"],
  ["ssh://git@github.com:22/other/lib", "https://github.com/other/lib", "secret"],
  ["git://github.com/other/lib", "https://github.com/other/lib", "secret"],
  ["http://someone@github.com/other/lib", "https://github.com/other/lib", "secret"],
  ["./", "https://github.com/acme/shop.git", "job"],
  ["../../../../example.invalid/lib", "https://github.com/example.invalid/lib", "secret"],
  ["https://github.com.example.invalid/lib", "https://github.com.example.invalid/lib", undefined],
  ["https://github.com@example.invalid/lib", "https://github.com@example.invalid/lib", undefined],
  ["https://github.com:8443/lib", "https://github.com:8443/lib", undefined],
])("%s is fetched from %s with the token %s", (written, url, token) => {
  const remote = resolve(written);
  expect([remote.url, remote.token]).toEqual([url, token]);
});

test.each(["file:///srv/lib", "/srv/lib", "ext::true", "--upload-pack=true", "git@example.invalid:lib.git"])(
  "%s is refused with the fix",
  (written) => expect(() => resolve(written)).toThrow(/cannot fetch.*give it an https URL/),
);
