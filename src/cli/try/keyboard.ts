import type { Key } from "node:readline";
import { PassThrough, type Readable, type Writable } from "node:stream";

export interface Terminal {
  readonly input: Readable & { setRawMode?(isRaw: boolean): unknown };
  readonly output: Writable;
  /** Aborts when the process is asked to end. */
  readonly signal: AbortSignal;
}

/**
 * Runs one prompt, and cancels it if the input ends. Left to itself, a prompt would then wait for ever, or
 * throw from an event handler if the terminal has gone. So it reads from a stream that cannot fail.
 */
export async function whileOpen<Answer>(
  { input, output, signal }: Terminal,
  prompt: (terminal: Terminal) => Promise<Answer>,
): Promise<Answer> {
  const controller = new AbortController();
  const cancel = (): void => controller.abort();
  const keys = Object.assign(new PassThrough(), {
    isTTY: true,
    setRawMode: (isRaw: boolean) => input.readable && input.setRawMode?.(isRaw),
  });
  // On an empty line, Ctrl-D makes readline stop reading. Elsewhere it deletes a character.
  keys.on("keypress", (_text: unknown, { ctrl, name }: Key) => {
    if (ctrl && name === "d") queueMicrotask(() => keys.isPaused() && cancel());
  });

  const endings = ["end", "close", "error"];
  for (const ending of endings) input.on(ending, cancel);
  signal.addEventListener("abort", cancel);
  if (signal.aborted || !input.readable) cancel();
  input.pipe(keys, { end: false });
  try {
    return await prompt({ input: keys, output, signal: controller.signal });
  } finally {
    input.unpipe(keys);
    signal.removeEventListener("abort", cancel);
    for (const ending of endings) input.off(ending, cancel);
  }
}
