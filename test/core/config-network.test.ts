import { expect, test } from "vitest";
import { resolveConfig } from "../../src/core/config/resolve.ts";
import { configSchema } from "../../src/core/config/schema.ts";
import { linesToAllow } from "../../src/core/messages/network.ts";

function resolve(own: string, base = "") {
  return resolveConfig({ owner: "acme", repo: "shop" }, async ({ repo, path }) =>
    path.endsWith(".yml") ? Buffer.from(repo === "shop" ? own : base) : null,
  );
}
const allowing = (entry: string) => resolve(`network:\n  allow:\n    - ${JSON.stringify(entry)}`);

test.each([
  ["Registry.EXample.org.", "registry.example.org"],
  [" https://Files.example.com/simple/?a=1#b ", "files.example.com"],
  ["http://mirror.example.com.:8081/npm", "mirror.example.com:8081"],
  ["//registry.example.com/", "registry.example.com"],
  [".example.com", "*.example.com"],
  ["https://*.example.com/*", "*.example.com"],
  ["bücher.example", "xn--bcher-kva.example"],
  ["localhost:4873", "localhost:4873"],
  ["10.1.2.3", "10.1.2.3"],
])("%j allows %s, also once it is stored and read again", async (typed, host) => {
  const resolved = await allowing(typed);
  expect(resolved).toMatchObject({ config: { network: { mode: "open", allow: [host] } } });
  expect(configSchema.parse(resolved.ok && resolved.config).network.allow).toEqual([host]);
});

test.each([
  ["*", "set network.mode to open"],
  ["*.com", "two parts or more"],
  ["a.example, b.example", "one host in each entry"],
  ["https://a.example/ b.example", "one host in each entry"],
  ["10.0.0.0/8", "a range of addresses"],
  ["https://trusted.example@other.example/", "no user or password"],
  ["example.com:99999", "a port up to"],
  ["https://", "blank|Name a host"],
  ["ex*mple.com", "Name a host"],
])("%j is refused", async (typed, advice) => {
  expect(await allowing(typed)).toEqual({
    ok: false,
    problems: [expect.stringMatching(new RegExp(`Line 3: An entry of network.allow .*(${advice})`))],
  });
});

test.each([
  ["network: { mode: restrict }", "", "Did you mean restricted?"],
  ["network: restricted", "", "a section with keys such as mode, allow"],
  ["network: { mode: Restricted }\ndocker: yes", "", "Line 2: docker: true cannot go with"],
  ["_extends: base\ndocker: true", "network: { mode: restricted }", "yml: docker: true cannot go with"],
  ["_extends: base\nnetwork: { mode: restricted }", "docker: true", "yml: docker: true cannot go with"],
])("%j over %j is refused", async (own, base, problem) => {
  expect(await resolve(own, base)).toEqual({ ok: false, problems: [expect.stringContaining(problem)] });
});

test("the lines that are offered for refused hosts allow just those, and keep the restriction", async () => {
  const allow = ["cdn.example.com", "example.com:8443", "[2001:db8::1]:8080", "null", "1.2.3.4"];
  expect(await resolve(linesToAllow(allow))).toMatchObject({
    config: { network: { mode: "restricted", allow } },
  });
});
