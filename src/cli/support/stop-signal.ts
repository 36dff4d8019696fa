import { closeSync } from "node:fs";
import { isatty } from "node:tty";

const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/**
 * Aborts when the process is asked to end, or nobody reads its output any more. Repeats are caught too:
 * npm passes on the Ctrl-C that the terminal has already sent, and that must not cut the clean-up short.
 */
export function stopSignal(): AbortSignal {
  const controller = new AbortController();
  for (const name of STOP_SIGNALS) process.on(name, () => controller.abort());
  process.stdout.on("error", () => controller.abort());
  letGoOfClosedTerminals();
  return controller.signal;
}

/** Node restores a terminal's settings as it exits, and crashes if the terminal has been closed. */
function letGoOfClosedTerminals(): void {
  const terminals = [0, 1, 2].filter((descriptor) => isatty(descriptor));
  process.once("exit", () => {
    for (const descriptor of terminals) if (!isatty(descriptor)) closeSync(descriptor);
  });
}
