import { z } from "zod";
import { fit } from "../markdown/write/defuse.ts";
import { MAX_BODY_BYTES } from "../model/effects.ts";
import { newFinding } from "./events.ts";
import { askedCheck } from "./events/pull-checks.ts";
import { severity } from "./shapes.ts";

/**
 * What a gate's summary holds in hiding, so that GitHub keeps the essentials of a ledger that may be lost. Only
 * this App can write its checks. Records outlive releases as ledgers do, so they gain only optional fields.
 */
const gateRecord = z.object({
  pull: z.int(),
  /** When the newest of the ledger's findings and tickets was recorded. */
  at: z.number(),
  /** How many ids of each severity have been given out. */
  counts: z.record(severity, z.int()),
  open: z.array(newFinding.omit({ detail: true })),
  /** Whether `open` had no room for some findings that hold the merge. */
  isCut: z.boolean(),
  /** The newest ticket, and the comment of the newest command that was obeyed. */
  ticket: z.string().nullable(),
  command: z.string().nullable(),
  isReviewing: z.boolean(),
  /** The head that a review was last asked for, and the fingerprint that the last round read. */
  reviewed: z.array(z.string()),
  /** The newest of an agent's commits that waits for a writer's approval, and who asked for it. */
  unseen: z.object({ commit: z.string(), by: z.string() }).optional(),
  /** The checks that writers have asked for, if any. */
  required: z.array(askedCheck).optional(),
});

export type GateRecord = z.infer<typeof gateRecord>;

/** A commit's gate has a record for each pull request on that commit, up to this many. */
export const MAX_RECORDS = 3;
/** The room for a record's findings as JSON, which leaves most of the summary to its text. */
export const MAX_FINDINGS_BYTES = 10_000;

const MARK_START = "\n\n<!-- slicewise:record ";
const LAST_MARK = /^\n\n<!-- slicewise:record ([\w -]+) -->\s*$/;

export function withRecords(summary: string, records: readonly GateRecord[]): string {
  if (records.length === 0) return summary;
  const mark = `${MARK_START}${records.map(encodeRecord).join(" ")} -->`;
  return fit(summary, MAX_BODY_BYTES - mark.length) + mark;
}

export function recordsIn(summary: string): GateRecord[] {
  const encoded = LAST_MARK.exec(summary.slice(summary.lastIndexOf(MARK_START)))?.[1];
  return (encoded?.split(" ") ?? []).flatMap((text) => decodeRecord(text) ?? []);
}

/** Equal records give equal text, since the schema puts their fields in order. */
export function encodeRecord(record: GateRecord): string {
  return Buffer.from(JSON.stringify(gateRecord.parse(record))).toString("base64url");
}

function decodeRecord(text: string): GateRecord | undefined {
  try {
    return gateRecord.parse(JSON.parse(Buffer.from(text, "base64url").toString()));
  } catch {
    return undefined;
  }
}
