import { html } from "hono/html";
import { DASHBOARD_PATH } from "../paths.ts";
import { frame } from "./frame.ts";
import type { Html } from "./parts.ts";

/** The form posts to its own address, so that signing in leads to the page that was asked for. */
export function signInPage({ wasRefused }: { wasRefused: boolean }): Html {
  const form = html`<form class="notice" method="post" action="?">
    <h1>Sign in</h1>
    <p id="help" class="quiet">Enter the server's <code>SLICEWISE_DASHBOARD_TOKEN</code>.</p>
    <label for="token">Token</label>
    <input id="token" name="token" type="password" autocomplete="current-password" aria-describedby="help" required autofocus>
    ${wasRefused && html`<p class="state bad" role="alert">That is not the token.</p>`}
    <button>Sign in</button>
  </form>`;
  return frame("Sign in", null, form);
}

export function noticePage(title: string, text: string): Html {
  const notice = html`<div class="notice">
    <h1>${title}</h1>
    <p class="quiet">${text}</p>
    <p class="button"><a href="${DASHBOARD_PATH}">Go to the overview</a></p>
  </div>`;
  return frame(title, null, notice);
}
