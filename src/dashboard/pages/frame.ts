import { html, raw } from "hono/html";
import { DASHBOARD_PATH, SIGN_OUT_PATH } from "../paths.ts";
import type { Html } from "./parts.ts";
import { STYLE } from "./style.ts";

/** One request, by someone who has signed in. */
export interface Visit {
  readonly now: number;
  /** Whether the visitor has asked for the page to reload by itself. */
  readonly refreshes: boolean;
}

const MARK =
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 20 20" width="20" height="20" aria-hidden="true">' +
  '<path d="M8 4h9M5.5 10h9M3 16h9" stroke="#4c7fe8" stroke-width="4" stroke-linecap="round"/></svg>';

/** A link within the dashboard, which keeps auto-refresh on if it was on. */
export function within(path: string, { refreshes }: Visit): string {
  return refreshes ? `${path}?refresh=on` : path;
}

export function frame(title: string, visit: Visit | null, body: Html): Html {
  return html`<!doctype html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <title>${title} · Slicewise</title>
  <link rel="icon" href="data:image/svg+xml,${encodeURIComponent(MARK)}">
  <style>${raw(STYLE)}</style>
</head>
<body>
  <header>
    <a class="brand" href="${visit ? within(DASHBOARD_PATH, visit) : DASHBOARD_PATH}">${raw(MARK)}Slicewise</a>
    ${visit && controls(visit)}
  </header>
  <main>${body}</main>
</body>
</html>`;
}

function controls({ refreshes }: Visit): Html {
  return html`<nav aria-label="Settings">
    <a href="?refresh=${refreshes ? "off" : "on"}">${refreshes ? "Stop refreshing" : "Auto-refresh"}</a>
    <form method="post" action="${SIGN_OUT_PATH}"><button>Sign out</button></form>
  </nav>`;
}
