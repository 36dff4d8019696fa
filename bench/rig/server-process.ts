/** The App in a process of its own, so that its time and memory are not the stand-in's. */

import { type AppOptions, startApp } from "../../src/app/app.ts";
import { keepHeapSmall } from "../../src/app/support/heap.ts";
import type { Call } from "./server.ts";
import { usage } from "./usage.ts";

keepHeapSmall();
const app = await startApp({ ...(JSON.parse(process.env.BENCH_OPTIONS ?? "") as AppOptions), onError });

function onError(error: unknown, doing: string): void {
  console.error(`The server failed ${doing}:`, error);
  process.exit(1);
}

const calls = { sweep: () => app.sweep(), idle: () => app.idle(), usage };

process.on("message", ({ id, name }: Call) => {
  void Promise.resolve(calls[name]()).then((result) => process.send?.({ id, result }));
});
process.on("disconnect", () => process.exit());
process.send?.(app.webhookUrl);
