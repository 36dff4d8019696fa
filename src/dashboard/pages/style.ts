/** The whole style sheet. Each page holds it, and the content security policy allows it alone, by its hash. */
export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #f7f7f8; --panel: #fff; --sunken: #fbfbfc; --line: #e4e5e9; --rule: #b4b8c2;
  --ink: #1b1d23; --quiet: #5f6572;
  --blue: #2257c9; --green: #19733c; --amber: #8d5300; --red: #b9262c;
  --blue-wash: #eff4ff; --green-wash: #eff8f2; --amber-wash: #fff7e8; --red-wash: #fef0f0;
  --amber-line: #ecd3a1;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #101114; --panel: #181a1f; --sunken: #141519; --line: #2a2d35; --rule: #565c69;
    --ink: #e7e9ee; --quiet: #9ba2b0;
    --blue: #85aeff; --green: #67cc8c; --amber: #f0b95a; --red: #ff918f;
    --blue-wash: #18223a; --green-wash: #15261d; --amber-wash: #262013; --red-wash: #321b1d;
    --amber-line: #544320;
  }
}
.idle { --tone: var(--quiet); --wash: var(--panel); }
.ready { --tone: var(--blue); --wash: var(--panel); }
.active { --tone: var(--blue); --wash: var(--blue-wash); }
.attention, .important { --tone: var(--amber); --wash: var(--amber-wash); }
.good { --tone: var(--green); --wash: var(--green-wash); }
.bad, .blocker { --tone: var(--red); --wash: var(--red-wash); }
.minor { --tone: var(--quiet); --wash: var(--page); }

* { box-sizing: border-box; margin: 0; }
body {
  background: var(--page); color: var(--ink); overflow-wrap: anywhere;
  font: 0.875rem/1.45 Inter, system-ui, -apple-system, "Segoe UI", sans-serif;
}
ol, ul { padding: 0; list-style: none; }
h1 { font-size: 1.375rem; line-height: 1.3; font-weight: 600; letter-spacing: -0.015em; }
h2 { margin-bottom: 8px; font-size: 0.875rem; font-weight: 600; }
h2 .quiet { margin-left: 4px; font-weight: 400; }
b { font-weight: 500; color: var(--ink); }
code { font: 0.92em ui-monospace, SFMono-Regular, Menlo, Consolas, monospace; }
a { color: inherit; text-decoration-color: var(--rule); text-underline-offset: 3px; }
a:hover { color: var(--blue); text-decoration-color: currentColor; }
button, input { font: inherit; color: inherit; }
button, summary { cursor: pointer; }
:focus-visible { outline: 2px solid var(--blue); outline-offset: 2px; border-radius: 4px; }
.quiet { color: var(--quiet); }
p.quiet { font-size: 0.8125rem; }
.what { font-weight: 500; }
.what > :first-child { margin-right: 4px; }
time { white-space: nowrap; }
.what .quiet { font-size: 0.8125rem; font-weight: 400; }
.what a:not(:hover) { text-decoration: none; }

header, main { padding-inline: max(16px, 50% - 560px); }
header {
  display: flex; flex-wrap: wrap; gap: 0 28px; align-items: center; min-height: 48px;
  background: var(--panel); border-bottom: 1px solid var(--line);
}
header a { text-decoration: none; }
header nav { display: flex; gap: 16px; color: var(--quiet); font-size: 0.8125rem; }
header nav a, header button { display: flex; align-items: center; min-height: 48px; padding: 0; border: 0; background: none; }
.tabs [aria-current="page"] { box-shadow: 0 -2px var(--blue) inset; color: var(--ink); font-weight: 500; }
.settings { margin-left: auto; }
#stale { flex-basis: 100%; padding-bottom: 10px; }
.cost { text-align: right; }
header button:hover { color: var(--blue); }
.brand { min-height: 48px; display: flex; gap: 8px; align-items: center; font-weight: 600; font-size: 0.9375rem; }
main, .columns > div { display: grid; grid-template-columns: minmax(0, 1fr); gap: 24px; align-content: start; }
main { padding-block: 24px 64px; }
.heading { display: flex; flex-wrap: wrap; gap: 12px 32px; justify-content: space-between; align-items: end; }
.heading > div { flex: 1 1 24rem; display: grid; gap: 4px; }
.columns { display: grid; grid-template-columns: minmax(0, 1fr) 22rem; gap: 24px; align-items: start; }
.columns > div:empty { display: none; }
.columns > div:empty + section { grid-column: 1 / -1; }
.panel { background: var(--panel); border: 1px solid var(--line); border-radius: 10px; }
.calm, .goal { padding: 12px 16px; }
.goal { white-space: pre-line; }
.pager { align-items: center; display: flex; gap: 16px; justify-content: center; margin-top: 16px; }
summary, .more { padding: 9px 16px; border-top: 1px solid var(--line); color: var(--quiet); font-size: 0.8125rem; }

.state { color: var(--tone); font-weight: 500; }
.quiet > .state { color: inherit; font-weight: inherit; }
.state::before {
  content: ""; display: inline-block; box-sizing: border-box; width: 9px; height: 9px; margin-right: 6px;
  border: 1.5px solid; border-radius: 50%; color: var(--tone);
}
.state.idle::before, g.idle .state::before { border-style: dotted; }
.state.active::before, g.active .state::before { background: linear-gradient(90deg, currentColor 50%, transparent 0); }
.state.good::before, g.good .state::before { background: currentColor; }
.state.bad::before { background: currentColor; border-radius: 1px; }
.state.attention::before, g.attention .state::before { background: currentColor; border-radius: 1px; rotate: 45deg; scale: 0.85; }
.badges { display: inline-flex; flex-wrap: wrap; gap: 4px; }
.severity {
  padding: 1px 7px; border-radius: 5px; background: var(--wash); color: var(--tone);
  font-size: 0.75rem; font-weight: 500; white-space: nowrap;
}
.share { display: grid; gap: 4px; }
.meter { display: flex; gap: 2px; height: 4px; }
.meter:has(i:nth-child(13)) { gap: 0; overflow: hidden; border-radius: 2px; }
.meter i { flex: 1; background: var(--tone); }
.meter:not(:has(i:nth-child(13))) i { border-radius: 2px; }
.meter .active, .meter .attention { opacity: 0.4; }
.meter .idle, .meter .ready { background: var(--line); }

.waits { --line: var(--amber-line); background: var(--amber-wash); }
.waits li { display: flex; gap: 8px 24px; justify-content: space-between; align-items: center; padding: 12px 16px; }
.waits li + li { border-top: 1px solid var(--line); }
.button a, .notice button {
  display: inline-block; padding: 6px 12px; border: 1px solid var(--line); border-radius: 7px;
  background: var(--panel); font-size: 0.8125rem; font-weight: 500; text-decoration: none; white-space: nowrap;
}

.more { display: block; }
.pulls > li { padding: 12px 16px; }
.pulls > li + li { border-top: 1px solid var(--line); }
.holds { display: grid; gap: 10px; margin-top: 10px; padding: 10px 12px; border-radius: 7px; background: var(--page); font-size: 0.8125rem; }
.holds li { display: grid; grid-template-columns: 2fr 3fr; gap: 2px 24px; }
.holds li > :only-child { grid-column: 1 / -1; }
.holds .severity { border: 1px solid color-mix(in srgb, var(--tone) 30%, transparent); }
.holds b { font-weight: 600; }

.chart { padding: 16px 16px 8px; font-size: 0.8125rem; }
.chart > p { font-weight: 500; }
.chart svg { display: block; width: 100%; }
.weeks { display: grid; grid-auto-flow: column; grid-auto-columns: minmax(0, 1fr); }
.weeks + p { margin-top: 16px; }
.weeks svg { height: 120px; overflow: visible; border-bottom: 1px solid var(--rule); }
.weeks text { fill: var(--ink); font-size: 0.75rem; text-anchor: middle; }
.landed rect { fill: var(--blue); }
.spent rect { fill: var(--quiet); }
.spent .unknown { fill: none; stroke: var(--quiet); stroke-dasharray: 3 3; }
.axis { padding-top: 6px; color: var(--quiet); font-size: 0.75rem; text-align: center; white-space: nowrap; }
.bots { display: grid; grid-template-columns: fit-content(30%) minmax(0, 1fr) auto; gap: 12px 16px; align-items: center; }
.bots svg { height: 18px; border-radius: 3px; background: var(--page); }
.bots .few { height: 6px; }
.bots rect { fill: var(--tone); stroke: var(--panel); stroke-width: 2; }
.acted { --tone: var(--blue); }
.dropped { --tone: var(--rule); }
.left { --tone: var(--amber); }
.legend { display: flex; flex-wrap: wrap; gap: 2px 20px; padding: 8px 16px 14px; }
.legend i { display: inline-block; width: 10px; height: 10px; margin-right: 6px; background: var(--tone); }
.legend .unknown { border: 1px dashed; }
.narrow { display: none; }

.phases { display: flex; gap: 4px; font-size: 0.75rem; color: var(--quiet); white-space: nowrap; }
.phases li { flex: 1 0 auto; min-width: 3.25rem; padding: 5px 6px 0 0; border-top: 3px solid var(--line); }
.phases .passed { border-color: var(--rule); }
.phases [aria-current] { border-color: var(--tone); color: var(--tone); font-weight: 600; }

.figures { display: grid; grid-template-columns: 1fr 1fr 1fr 1.4fr; }
.figures > div { padding: 12px 16px 14px; }
.figures > div + div { border-left: 1px solid var(--line); }
.figures dt, .figures small { color: var(--quiet); font-size: 0.75rem; font-weight: 400; }
.figures dd { display: grid; font-size: 1.25rem; font-weight: 600; }
.figures .quiet { font-size: 0.875rem; font-weight: 400; }
.figures .share { gap: 7px; }

table { width: 100%; border-collapse: collapse; }
th, td { padding: 8px 12px; text-align: left; vertical-align: baseline; white-space: nowrap; }
th { color: var(--quiet); font-size: 0.75rem; font-weight: 500; }
td { border-top: 1px solid var(--line); font-size: 0.8125rem; }
tr > :first-child { padding-left: 16px; }
tr > :last-child { padding-right: 16px; }
td.main { width: 100%; font-size: 0.875rem; white-space: normal; }
td.list { min-width: 7rem; white-space: normal; }
td.key { padding-right: 0; color: var(--quiet); font-weight: 500; }
.figure { text-align: right; font-variant-numeric: tabular-nums; }
.tasks td { padding-block: 10px; vertical-align: middle; }
.tasks td:not(.main) { min-width: 8.75rem; }

.graph { overflow-x: auto; padding: 20px 16px; border-bottom: 1px solid var(--line); border-radius: 10px 10px 0 0; background: var(--sunken); }
.graph svg { display: block; margin-inline: auto; }
.graph .cards { max-width: 100%; height: auto; }
.graph .cards + .chips { display: none; }
.arrows { fill: none; stroke: var(--rule); stroke-width: 1.25; stroke-linecap: round; stroke-linejoin: round; }
.graph rect { fill: var(--wash); stroke: var(--tone); stroke-opacity: 0.4; }
.node { padding: 8px 12px; font-size: 12px; }
.node p:first-child { display: flex; justify-content: space-between; }
.node b { color: var(--quiet); }
.node p { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.node .title { margin: 3px 0 2px; font-size: 13px; font-weight: 500; }
.node .facts { color: var(--quiet); }
.chip { font-size: 12px; line-height: 26px; text-align: center; white-space: nowrap; }

.timeline { padding: 4px 16px 12px; font-size: 0.8125rem; }
.timeline li { display: grid; grid-template-columns: auto 7px 1fr; gap: 10px; align-items: baseline; padding: 4px 0; }
.timeline li:not(.day)::before { content: ""; grid-area: 1 / 2; height: 7px; border-radius: 50%; background: var(--tone, var(--rule)); }
.timeline .day { display: block; margin-top: 4px; font-weight: 500; }
.timeline time, .timeline .day { color: var(--quiet); font-size: 0.75rem; font-variant-numeric: tabular-nums; }
.timeline a:not(:hover) { text-decoration-color: var(--line); }
.person { --tone: var(--blue); font-weight: 500; }
.success { --tone: var(--green); }
.setback { --tone: var(--red); }

.notice { display: grid; gap: 8px; width: min(100%, 24rem); margin: 14vh auto 0; }
.notice p.quiet { font-size: 0.875rem; }
.notice label { margin-top: 12px; font-weight: 500; }
.notice input { padding: 8px 10px; border: 1px solid var(--quiet); border-radius: 7px; background: var(--panel); font-size: 1rem; }
.notice button { margin-top: 4px; padding: 9px; border: 0; background: var(--ink); color: var(--panel); font-size: 0.875rem; }

@media (max-width: 64rem) {
  .columns { grid-template-columns: minmax(0, 1fr); }
}
@media (max-width: 52rem) {
  main, .columns, .columns > div { gap: 20px; }
  .tabs { order: 1; width: 100%; }
  .tabs a { flex: 1; justify-content: center; }
  header { column-gap: 12px; }
  .cost { text-align: left; }

  /* A finger needs 44 px. Padding gives a link that much without moving the text around it. */
  .button a, .notice button, .notice input, .pager a, summary, .more { min-height: 44px; padding-block: 12px; }
  .pager a { padding-inline: 12px; }
  :is(.what, .heading, td, .pulls) a { padding-block: 15px; }
  .timeline li:not(.day) { align-content: center; min-height: 44px; }
  .timeline a { padding-block: 15px; }

  .holds li, .bots { grid-template-columns: minmax(0, 1fr); }
  .holds { gap: 18px; }
  .bots { gap: 4px; }
  .bots span + bdi { margin-top: 12px; }
  .bots bdi { font-weight: 500; }
  .weeks > :nth-last-child(n + 7) { display: none; }
  .weeks text, .axis { font-size: 0.6875rem; }
  .narrow { display: inline; }
  .waits li { flex-direction: column; align-items: start; }
  .phases { width: 100%; }
  .phases li { min-width: 0; }
  .phases span { display: inline-block; width: 1px; overflow: hidden; vertical-align: top; opacity: 0; }
  .figures { grid-template-columns: 1fr 1fr; }
  .figures > div:nth-child(3) { border-left: 0; }
  .figures > div:nth-child(n + 3) { border-top: 1px solid var(--line); }
  .graph .cards { display: none; }
  .graph .cards + .chips { display: block; }

  /* A row becomes a title, and under it the other cells, each with its column's name. */
  table, tbody { display: block; }
  thead, td.blank { display: none; }
  tr { display: flex; flex-wrap: wrap; gap: 4px 14px; align-items: baseline; padding: 10px 16px; }
  tr + tr { border-top: 1px solid var(--line); }
  tr > td:nth-child(n), .tasks td:not(.main) { min-width: 0; padding: 0; border: 0; text-align: left; white-space: normal; }
  td.key { margin-right: -6px; }
  td.key + .main { flex: 1 1 calc(100% - 4rem); }
  td:not(.main, .key, :has(> .state, .severity))::before { content: attr(data-name) " "; color: var(--quiet); }
  td .share { display: inline; }
  td .meter { display: none; }
}
`;
