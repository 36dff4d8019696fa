import { appendFileSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { cleanOutput } from "../../ticket/output.ts";
import { type CallResult, TRANSCRIPTS_ARTIFACT } from "../../ticket/result.ts";
import type { AgentCall } from "../../ticket/ticket.ts";
import { secretsOf } from "../isolation/environment.ts";
import { type Job, messageOf } from "../support/job.ts";
import { mapTexts, mask } from "../support/mask.ts";
import type { Work } from "../work.ts";

const MAX_TARGET_CHARACTERS = 160;
const MAX_TRANSCRIPT_CHARACTERS = 20_000_000;

export interface ToolCall {
  readonly tool: string;
  /** The command, path or pattern that the tool was given. */
  readonly target: string;
}

/** Tells what one call does as it happens: in the job's log, and in a transcript if the ticket asks for one. */
export class CallRecord {
  readonly #job: Job;
  readonly #name: string;
  #file: string | null;
  #room = MAX_TRANSCRIPT_CHARACTERS;

  constructor({ job, ticket }: Pick<Work, "job" | "ticket">, { name }: AgentCall) {
    this.#job = job;
    this.#name = name;
    const isWanted = ticket.kind === "agent" && ticket.transcripts;
    const file = `${name.replace(/[^\w-]/g, "_")}.jsonl`;
    this.#file = isWanted ? join(job.tempDir, TRANSCRIPTS_ARTIFACT, file) : null;
  }

  begin(prompt: string): void {
    this.#write({ prompt });
  }

  log(text: string): void {
    this.#job.log(`[${this.#name}] ${text}`);
    this.#writeIfRoom({ log: text });
  }

  /** Takes one event of the agent's CLI, and the tools that it starts. */
  event(event: unknown, toolCalls: readonly ToolCall[]): void {
    for (const { tool, target } of toolCalls) {
      // On one line that starts with the call's name, an agent's text cannot pass for the runner's.
      const line = this.#readable(`${tool} ${target}`)
        .replace(/[\s\p{C}]+/gu, " ")
        .trim();
      const shown = line.length > MAX_TARGET_CHARACTERS ? `${line.slice(0, MAX_TARGET_CHARACTERS)}…` : line;
      this.#job.log(`[${this.#name}] Tool call: ${shown}`);
    }
    this.#writeIfRoom({ event });
  }

  end(result: CallResult): void {
    this.#write({ result });
  }

  #writeIfRoom(entry: object): void {
    if (this.#room <= 0) return;
    this.#write(entry);
    if (this.#room <= 0) this.#write({ log: "The transcript is full. Only the call's result will follow." });
  }

  /** Each entry goes to disk at once, so that a job that is killed still leaves what came before. */
  #write(entry: object): void {
    if (!this.#file) return;
    try {
      const line = JSON.stringify(
        mapTexts({ at: new Date().toISOString(), ...entry }, (text) => this.#readable(text)),
      );
      this.#room -= line.length;
      mkdirSync(dirname(this.#file), { recursive: true });
      appendFileSync(this.#file, `${line}\n`);
    } catch (error) {
      this.#file = null;
      this.log(`The transcript ends here, since it could not be written: ${messageOf(error)}`);
    }
  }

  #readable(text: string): string {
    return mask(cleanOutput(text), secretsOf(this.#job));
  }
}
