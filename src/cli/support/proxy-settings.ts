import { fetchThrough } from "../../github/client/proxy.ts";
import type { Variables } from "./variables.ts";

interface Proxy {
  /** This is undefined where no proxy is set. */
  readonly fetch: typeof fetch | undefined;
  readonly problems: readonly string[];
}

/** Reads the usual proxy variables. As in curl, a lower-case name wins, and the scheme may be left out. */
export function readProxy(variables: Variables): Proxy {
  const problems: string[] = [];
  function read(upper: string): string {
    const name = variables[upper.toLowerCase()] === undefined ? upper : upper.toLowerCase();
    const value = variables[name]?.trim();
    if (!value) return "";
    const url = value.includes("://") ? value : `http://${value}`;
    // The value is not repeated, since it may hold a password.
    if (!/^https?:\/\//i.test(url) || !URL.canParse(url))
      problems.push(
        `${name} must be an http or https URL, such as http://proxy.example.com:3128. To use no proxy, set NO_PROXY=*.`,
      );
    return url;
  }
  const [httpProxy, httpsProxy] = [read("HTTP_PROXY"), read("HTTPS_PROXY")];
  // Both lists count, so that the one that `slicewise sandbox` prints is never overruled.
  const hosts = [variables.NO_PROXY, variables.no_proxy].flatMap((list) => list?.split(/[,\s]+/) ?? []);
  if ((httpProxy === "" && httpsProxy === "") || hosts.includes("*"))
    return { fetch: undefined, problems: [] };
  return { fetch: fetchThrough({ httpProxy, httpsProxy, noProxy: hosts.join() }), problems };
}
