import type { Variables } from "../support/job.ts";

/** The proxy's port inside every sandbox. It is unusual, and above those that Linux gives out by itself. */
export const PROXY_PORT = 61_080;

const PROXY_HOST = "127.0.0.1";
/**
 * Node's `fetch` matches an IPv6 address only in brackets, and Python's httpx fails on such an entry. So the last
 * one has spaces, at which Node splits it, after a slash, which makes it a path to httpx.
 */
const DIRECT = ["localhost", ".localhost", "127.0.0.1", "::1", "0.0.0.0", "localhost/ [::1] [::]"];

/** The JVM reads no proxy variable. Gradle follows these properties, and Maven does if the last two say so. */
const JAVA_PROPERTIES = [
  ...["http", "https"].flatMap((scheme) => [
    `${scheme}.proxyHost=${PROXY_HOST}`,
    `${scheme}.proxyPort=${PROXY_PORT}`,
  ]),
  "aether.connector.http.useSystemProperties=true",
  "aether.transport.apache.useSystemProperties=true",
];

/** The job's own proxy is of no use inside a sandbox, and its address may hold a password. */
export function withoutProxies(env: Variables): Variables {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !/^(https?|all|no)_proxy$/i.test(name)));
}

/** Points every tool at the sandbox's proxy. One that ignores these variables reaches nothing. */
export function throughProxy(env: Variables): Variables {
  const url = `http://${PROXY_HOST}:${PROXY_PORT}`;
  const usual = { HTTP_PROXY: url, HTTPS_PROXY: url, ALL_PROXY: url, NO_PROXY: DIRECT.join(",") };
  const javaOptions = [env.JAVA_TOOL_OPTIONS, ...JAVA_PROPERTIES.map((property) => `-D${property}`)];
  return {
    ...withoutProxies(env),
    ...usual,
    ...Object.fromEntries(Object.entries(usual).map(([name, value]) => [name.toLowerCase(), value])),
    NODE_USE_ENV_PROXY: "1",
    // Yarn reads only these, from version 2 on.
    YARN_HTTP_PROXY: url,
    YARN_HTTPS_PROXY: url,
    JAVA_TOOL_OPTIONS: javaOptions.filter(Boolean).join(" "),
  };
}
