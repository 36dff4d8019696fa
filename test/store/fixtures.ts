import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import type { LedgerEvent } from "../../src/core/ledger/events.ts";
import type { Verdict } from "../../src/core/model/verdict.ts";
import { openStore } from "../../src/store/store.ts";

export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), "slicewise-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function temporaryFile() {
  return join(temporaryFolder(), "slicewise.db");
}

export async function temporaryStore(url = temporaryFile()) {
  const store = await openStore(url);
  onTestFinished(() => store.close());
  return store;
}

export function note(headline: string): LedgerEvent {
  return { type: "status.changed", headline };
}

export function issued(id: string, capUsd: number): LedgerEvent {
  return {
    type: "ticket.issued",
    id,
    job: "build",
    activity: "Building",
    head: "a",
    tier: "medium",
    capUsd,
    findings: [],
  };
}

export function settled(id: string, usd: number): LedgerEvent {
  const cost = { inputTokens: 0, outputTokens: 0, usd, isComplete: true, minutes: 1 };
  return { type: "ticket.settled", id, outcome: "done", reason: "", url: null, cost };
}

export function verdict(
  pull: number,
  head: string,
  title = "Clear",
  queueHead: string | null = null,
): Verdict {
  return {
    pull,
    head,
    queueHead,
    checks: [{ name: "slicewise / gate", state: "success", title, summary: "" }],
  };
}
