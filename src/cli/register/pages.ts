/** The pages of registration. They have no script, and `html` escapes every value. */

import { html, raw } from "hono/html";
import type { NewApp } from "./conversion.ts";
import type { AppFile } from "./manifest.ts";

type Markup = ReturnType<typeof html>;

const STYLE = `
:root { color-scheme: light dark; --text: #1f2328; --quiet: #59636e; --page: #fff; --line: #818b98; --link: #0550ae; --bad: #b3202c }
@media (prefers-color-scheme: dark) {
  :root { --text: #e6edf3; --quiet: #a3adb8; --page: #0d1117; --line: #6e7681; --link: #6cb6ff; --bad: #ff8e86 }
}
* { box-sizing: border-box }
body { margin: 0; background: var(--page); color: var(--text); font: 1rem/1.5 system-ui, sans-serif }
main { max-width: 38rem; margin: 0 auto; padding: 2.5rem 1.25rem; overflow-wrap: anywhere }
h1 { margin: 0 0 1rem; font-size: 1.6rem; line-height: 1.25 }
a { color: var(--link) }
code { font: 0.9em ui-monospace, monospace }
label, dt { display: block; margin-top: 1.25rem; font-weight: 600 }
dd { margin: 0 }
li { margin-bottom: 0.75rem }
.quiet, .problem { margin: 0.15rem 0 0.4rem; color: var(--quiet) }
.problem { color: var(--bad); font-weight: 600 }
form a { display: inline-block; padding-block: 0.65rem }
input, button { min-height: 2.75rem; padding: 0.55rem 0.75rem; border: 1px solid var(--line); border-radius: 6px; font: inherit }
input { width: 100%; background: none; color: inherit }
input[aria-invalid="true"] { border-color: var(--bad) }
button { margin: 1.75rem 1rem 0 0; padding-inline: 1.25rem; border-color: #1a7f37; background: #1a7f37; color: #fff; font-weight: 600; cursor: pointer }
:focus-visible { outline: 3px solid var(--link); outline-offset: 2px }
`;

function page(step: number | null, title: string, content: Markup): Markup {
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title} · Slicewise</title>
<style>${raw(STYLE)}</style>
</head>
<body><main>
<p class="quiet">Slicewise${step && ` · step ${step} of 3`}</p>
<h1>${title}</h1>
${content}
</main></body>
</html>`;
}

export interface Answer {
  readonly value: string;
  readonly problem?: string | undefined;
}

function field(name: string, label: string, hint: string, { value, problem }: Answer): Markup {
  return html`<label for="${name}">${label}</label>
<div id="${name}-hint">
<p class="quiet">${hint}</p>
${problem && html`<p class="problem" role="alert">${problem}</p>`}
</div>
<input id="${name}" name="${name}" value="${value}" aria-describedby="${name}-hint" aria-invalid="${String(problem !== undefined)}" autocapitalize="none" spellcheck="false">`;
}

/** `publicUrl` is null for a server that polls. */
export function questionsPage(token: string, organization: Answer, publicUrl: Answer | null): Markup {
  const ownerHint =
    "The one that owns your repositories. Leave it empty if they are in your personal account.";
  const urlHint =
    "Where GitHub can reach this server, such as https://slicewise.example.com. If it cannot, as on a laptop, start the server with --poll instead.";
  return page(
    1,
    "Register your GitHub App",
    html`<p>Slicewise works through a private GitHub App of your own. GitHub creates it, and its key stays on this server.</p>
<form action="proposal">
<input type="hidden" name="token" value="${token}">
${field("organization", "Organization", ownerHint, organization)}
${publicUrl && field("publicUrl", "Public URL", urlHint, publicUrl)}
<button>Continue</button>
</form>`,
  );
}

interface Proposal {
  readonly token: string;
  readonly organization: string | null;
  readonly webhookUrl: string | null;
  readonly permissions: AppFile["default_permissions"];
  readonly action: string;
  readonly manifest: object;
}

export function proposalPage(proposal: Proposal): Markup {
  const { token, organization, webhookUrl, permissions, action, manifest } = proposal;
  const scopes = (level: string): string =>
    Object.keys(permissions)
      .filter((scope) => permissions[scope] === level)
      .join(", ")
      .replaceAll("_", " ");
  return page(
    2,
    "Create it on GitHub",
    html`<p>GitHub lets you change the App's name, and then sends you back here.</p>
<dl>
<dt>Owner</dt><dd>${organization ?? "Your personal account"}</dd>
<dt>Webhook</dt><dd>${webhookUrl ? html`<code>${webhookUrl}</code>` : "None. This server asks GitHub what has changed."}</dd>
<dt>It may read and write</dt><dd>${scopes("write")}</dd>
<dt>It may only read</dt><dd>${scopes("read")}</dd>
</dl>
<form method="post" action="${action}">
<input type="hidden" name="manifest" value="${JSON.stringify(manifest)}">
<button>Continue on GitHub</button>
<a href="register?token=${token}">Change the answers</a>
</form>`,
  );
}

export function registeredPage(
  { id, name, installUrl }: NewApp,
  file: string,
  { isPolling, hasDashboard }: { readonly isPolling: boolean; readonly hasDashboard?: boolean },
): Markup {
  const dashboard = hasDashboard
    ? html`<a href="dashboard">The dashboard</a> shows the tasks, and the pull requests that are held.`
    : html`For a dashboard, set <code>SLICEWISE_DASHBOARD_TOKEN</code> and restart the server.
${isPolling && "Until then it opens no port, so this page cannot be reloaded. Its log has the link to install the App."}`;
  return page(
    3,
    `${name} is registered`,
    html`<p>Its App ID is ${id}. The credentials are in <code>${file}</code>, and the server is starting with them.</p>
<ol>
<li><a href="${installUrl}" target="_blank">Install it on your repositories</a>, in a new tab. Their pull requests then get the gates.</li>
<li>Run <code>slicewise doctor</code> where the server runs. It says what is missing, and how to require the gate.</li>
<li>To have issues built, run <code>slicewise init --app-id ${id}</code> in a repository.</li>
</ol>
<p>${dashboard}</p>`,
  );
}

export function problemPage(title: string, explanation: string): Markup {
  return page(null, title, html`<p>${explanation}</p>`);
}
