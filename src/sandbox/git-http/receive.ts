/** Takes a push. Git unpacks the objects; the refs then move under the same rules as through the API. */

import { NO_COMMIT } from "../git/objects.ts";
import { runGit } from "../git/run.ts";
import { checkRefUpdate, moveRef } from "../operations/refs.ts";
import { Refusal } from "../refusal.ts";
import { actorOf, type Caller } from "../state/access.ts";
import type { Repository } from "../state/model.ts";

interface Command {
  readonly ref: string;
  readonly before: string | undefined;
  readonly after: string | undefined;
}

const FLUSH = "0000";

export function receivePush(repo: Repository, caller: Caller, request: Buffer): Buffer<ArrayBuffer> {
  const { commands, capabilities, pack } = parsePush(request);
  // Before a large push, git probes with an empty one.
  if (commands.length === 0) return Buffer.alloc(0);
  if (pack.length > 0) runGit(repo.gitDirectory, ["unpack-objects", "-q", "--strict"], { input: pack });

  const doomed =
    capabilities.includes("atomic") && commands.some((command) => objection(repo, caller, command));
  const results = commands.map((command) => {
    const reason = objection(repo, caller, command) ?? (doomed ? "atomic push failure" : undefined);
    if (reason) return `ng ${command.ref} ${reason.replace(/\s+/g, " ")}\n`;
    moveRef(repo, actorOf(caller), command.ref, command.after);
    return `ok ${command.ref}\n`;
  });
  const report = [...["unpack ok\n", ...results].map(packet), FLUSH];
  const banded = capabilities.includes("side-band-64k");
  return Buffer.from((banded ? [...report.map((line) => packet(`\u0001${line}`)), FLUSH] : report).join(""));
}

function objection(repo: Repository, caller: Caller, { ref, before, after }: Command): string | undefined {
  if (repo.refs.get(ref) !== before) return "cannot lock ref: it has moved";
  try {
    checkRefUpdate(repo, caller, ref, after);
    return undefined;
  } catch (error) {
    if (error instanceof Refusal) return error.message;
    throw error;
  }
}

function parsePush(request: Buffer): { commands: Command[]; capabilities: string[]; pack: Buffer } {
  const commands: Command[] = [];
  const capabilities: string[] = [];
  const commit = (sha: string | undefined): string | undefined => (sha === NO_COMMIT ? undefined : sha);
  let at = 0;
  for (;;) {
    const length = Number.parseInt(request.toString("latin1", at, at + 4), 16);
    if (!(length > 4)) return { commands, capabilities, pack: request.subarray(at + 4) };
    const [line = "", offered = ""] = request
      .toString("utf8", at + 4, at + length)
      .trimEnd()
      .split("\0");
    const [before, after, ref] = line.split(" ");
    if (ref !== undefined) commands.push({ ref, before: commit(before), after: commit(after) });
    capabilities.push(...offered.split(" "));
    at += length;
  }
}

function packet(text: string): string {
  return (Buffer.byteLength(text) + 4).toString(16).padStart(4, "0") + text;
}
