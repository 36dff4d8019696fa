import { html, raw } from "hono/html";
import { DASHBOARD_PATH, GATES_PATH, SIGN_OUT_PATH, TRENDS_PATH } from "../paths.ts";
import { type Html, state } from "./parts.ts";
import { REFRESH_SCRIPT, REFRESH_SECONDS } from "./refresh.ts";
import { STYLE } from "./style.ts";

/** One request, by someone who has signed in. */
export interface Visit {
  readonly now: number;
  readonly path: string;
  /** The page of a list, counted from 1. */
  readonly page: number;
  /** Whether the visitor has asked for the page to keep itself up to date. */
  readonly refreshes: boolean;
}

const MARK =
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 20 20" width="20" height="20" aria-hidden="true">' +
  '<path d="M8 4h9M5.5 10h9M3 16h9" stroke="#4c7fe8" stroke-width="4" stroke-linecap="round"/></svg>';

const TABS = [
  [DASHBOARD_PATH, "Overview"],
  [GATES_PATH, "Gates"],
  [TRENDS_PATH, "Trends"],
] as const;

/** A link within the dashboard, which keeps auto-refresh on if it was on. */
export function within(path: string, { refreshes }: Pick<Visit, "refreshes">, page = 1): string {
  const query = [page > 1 && `page=${page}`, refreshes && "refresh=on"].filter(Boolean).join("&");
  return query === "" ? path : `${path}?${query}`;
}

export function pager(
  path: string,
  visit: Visit,
  last: number,
  [back, on]: readonly [string, string],
): Html | false {
  const { page } = visit;
  return (
    last > 1 &&
    html`<nav class="pager" aria-label="Pages">
      ${page > 1 && html`<a href="${within(path, visit, page - 1)}">${back}</a>`}
      <span class="quiet">Page ${page} of ${last}</span>
      ${page < last && html`<a href="${within(path, visit, page + 1)}">${on}</a>`}
    </nav>`
  );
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
  ${
    visit?.refreshes &&
    html`<script type="module">${raw(REFRESH_SCRIPT)}</script>
  <noscript><meta http-equiv="refresh" content="${REFRESH_SECONDS}"></noscript>`
  }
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

function controls(visit: Visit): Html {
  const { path, page, refreshes } = visit;
  const tabs = TABS.map(
    ([to, name]) =>
      html`<a href="${within(to, visit)}" aria-current="${to === path ? "page" : "false"}">${name}</a>`,
  );
  return html`<nav class="tabs" aria-label="Sections">${tabs}</nav>
  <nav class="settings" aria-label="Settings">
    <a href="${within(path, { refreshes: !refreshes }, page)}">${refreshes ? "Stop refreshing" : "Auto-refresh"}</a>
    <form method="post" action="${SIGN_OUT_PATH}"><button>Sign out</button></form>
  </nav>
  ${refreshes && html`<p id="stale" role="alert" hidden>${state("bad", "The last refresh failed, so this page may be out of date.")}</p>`}`;
}
