/** Sends requests through an outbound proxy, which Node's own `fetch` ignores. */

import type * as Undici from "undici";

export interface ProxySettings {
  readonly httpProxy: string;
  readonly httpsProxy: string;
  readonly noProxy: string;
}

/** Makes a `fetch` with a dispatcher of its own, so that nothing else in the process is affected. */
export function fetchThrough(settings: ProxySettings): typeof fetch {
  let loading: Promise<{ undici: typeof Undici; dispatcher: Undici.Dispatcher }> | undefined;
  return async (url, init) => {
    // undici would send this to `httpProxy`, which may be no more than a cache for packages.
    if (settings.httpsProxy === "" && new URL(url instanceof Request ? url.url : url).protocol === "https:")
      return fetch(url, init);
    // Many proxies allow a tunnel only to port 443, so plain HTTP is forwarded without one.
    loading ??= import("undici").then((undici) => ({
      undici,
      dispatcher: new undici.EnvHttpProxyAgent({ ...settings, proxyTunnel: false }),
    }));
    const { undici, dispatcher } = await loading;
    // A dispatcher fits only the `fetch` of its own version, and each version of Node has another.
    const options = { ...(init as Undici.RequestInit), dispatcher };
    return (await undici.fetch(url as Undici.RequestInfo, options)) as unknown as Response;
  };
}
