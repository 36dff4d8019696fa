export const REFRESH_SECONDS = 5;

/**
 * The only script, which a page has only while auto-refresh is on. A reload would close the open folds and lose the
 * focus, so it replaces the content in place. The content security policy allows it alone, by its hash.
 */
export const REFRESH_SCRIPT = `
let shown = document.querySelector("main").innerHTML;

// An element is known by its section, its kind, its address, and its place among those that share all three.
function named(selector) {
  const counts = new Map();
  return new Map([...document.querySelectorAll(selector)].map((element) => {
    const name = [element.closest("section")?.id, element.tagName, element.getAttribute("href")].join(" ");
    counts.set(name, (counts.get(name) ?? 0) + 1);
    return [name + counts.get(name), element];
  }));
}

function show(page) {
  const main = page.querySelector("main");
  document.title = page.title;
  if (main.innerHTML === shown || !getSelection().isCollapsed) return;
  shown = main.innerHTML;
  const parts = "main :is(a, details, summary, .graph)";
  const before = [...named(parts)].map(([name, element]) =>
    [name, element.open, element.scrollLeft, element === document.activeElement]);
  const { scrollX, scrollY } = window;
  document.querySelector("main").replaceWith(main);
  const after = named(parts);
  for (const [name, isOpen, scrollLeft, hasFocus] of before) {
    const element = after.get(name);
    if (isOpen) element?.setAttribute("open", "");
    if (scrollLeft) element?.scrollTo(scrollLeft, 0);
    if (hasFocus) element?.focus({ preventScroll: true });
  }
  scrollTo(scrollX, scrollY);
}

async function refresh() {
  const reply = await fetch(location.href).catch(() => null);
  if (reply?.status === 401) return location.reload();
  const text = reply?.ok ? await reply.text().catch(() => null) : null;
  document.querySelector("#stale").hidden = text !== null;
  if (text !== null) show(new DOMParser().parseFromString(text, "text/html"));
  setTimeout(refresh, ${REFRESH_SECONDS} * 1000);
}
setTimeout(refresh, ${REFRESH_SECONDS} * 1000);
`;
