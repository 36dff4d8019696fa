/** Plays a story while it writes down a journal, and copies the store at the moments that the story names. */

import { mkdir, readFile, writeFile } from "node:fs/promises";
import { homedir, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { expect } from "vitest";
import type { RunExecutor, RunningJob, RunRequest } from "../../../src/sandbox/executor.ts";
import type { Exchange } from "../../../src/sandbox/stand-in.ts";
import { inProject } from "../../runner/programs.ts";
import { slicewise } from "../../support/serve.ts";
import { REPO } from "../../support/story/person.ts";
import { PEOPLE, startStory, type Story, type StoryOptions } from "../../support/story/story.ts";
import type { Installed } from "../installed.ts";
import { type Act, isWrite, madeBy, type Step } from "../journal.ts";
import { Replay } from "../replay.ts";

interface Setting extends Pick<StoryOptions, "plan" | "script"> {
  readonly installed: Installed;
  readonly isSample: boolean;
  readonly files: Record<string, string>;
  /** By default, the story's in-process runner. */
  readonly executeRun?: RunExecutor;
}

const JOB_FOLDER = new RegExp(`(?:${tmpdir()}|/dev/shm)/slicewise-[\\w-]+`, "g");

export class Recording {
  story!: Story;
  readonly #folder: string;
  readonly #steps: Step[] = [];

  constructor(folder: string) {
    this.#folder = folder;
  }

  async start({ installed, isSample, files, executeRun, plan, script }: Setting): Promise<Story> {
    await mkdir(this.#folder);
    return startStory({
      plan,
      script,
      manifest: installed.manifest,
      onExchange: (exchange) => this.#noteRequest(exchange),
      executeRun: async (request) => {
        await (executeRun ?? this.story.jobs.execute)(this.#watchRun(request));
        this.#note({ kind: "run-ended", run: request.runId });
      },
      prepare: (story) => {
        this.story = story;
        for (const login of [...PEOPLE, "coderabbitai[bot]"]) this.#note({ kind: "account", login });
        this.#note({
          kind: "repository",
          owner: REPO.owner,
          name: REPO.repo,
          collaborators: { maintainer: "admin", developer: "write", colleague: "write", triager: "triage" },
          requiredChecks: [{ context: "slicewise / gate", appId: story.github.app.id }],
          isSample,
          files,
        });
        return new Replay(installed).play(story, this.#steps);
      },
    });
  }

  /** Stops the App, keeps its data file, a backup and the journal so far, and starts it again. */
  async keep(name: string): Promise<void> {
    const { story } = this;
    await story.stopApp();
    this.#note({ kind: "moment", name });
    await this.#save(`${name}.db.gz`, await readFile(story.dataFile));
    await this.#save(
      "journal.jsonl.gz",
      Buffer.from(this.#steps.map((step) => JSON.stringify(step)).join("\n")),
    );
    const backup = join(this.#folder, `${name}.backup.gz`);
    const { failed, stderr } = await slicewise(["backup", backup], {}, dirname(story.dataFile));
    if (failed) throw new Error(stderr);
    expectNothingLocal(gunzipSync(await readFile(backup)));
    await story.startApp();
  }

  #save(name: string, content: Buffer): Promise<void> {
    expectNothingLocal(content);
    return writeFile(join(this.#folder, name), gzipSync(content, { level: 9 }));
  }

  #note(act: Act): void {
    this.#steps.push({ at: this.story.clock.now(), ...act });
  }

  /** A story may inject only faults that lose the reply, so an injected one means that the write happened. */
  #noteRequest(exchange: Exchange): void {
    const { who, method, path, requestBody: body, responseBody, status, injected } = exchange;
    if (isWrite(exchange) && (status < 300 || injected))
      this.#note({ kind: "request", who, method, path, body, made: madeBy(responseBody) });
  }

  #watchRun(request: RunRequest): RunRequest {
    const run = request.runId;
    return {
      ...request,
      startJob: (job, permissions) => {
        this.#note({ kind: "job-started", run, job, permissions });
        return this.#watchJob(request.startJob(job, permissions), { run, job }, request.event !== undefined);
      },
      skipJob: (job) => {
        this.#note({ kind: "job-skipped", run, job });
        request.skipJob(job);
      },
    };
  }

  /** Only the logs of the repository's own CI are kept, since the App reads no others. */
  #watchJob(running: RunningJob, which: { run: number; job: string }, isCi: boolean): RunningJob {
    return {
      token: running.token,
      endStep: (name, conclusion) => running.endStep(name, conclusion),
      log: (text) => {
        if (isCi) this.#note({ kind: "job-logged", ...which, text });
        running.log(text);
      },
      uploadArtifact: async (artifact, uploaded) => {
        const texts = [...uploaded].map(([path, bytes]) => [path, withoutFolders(bytes)] as const);
        await running.uploadArtifact(
          artifact,
          new Map(texts.map(([path, text]) => [path, Buffer.from(text)])),
        );
        this.#note({ kind: "job-uploaded", ...which, artifact, files: Object.fromEntries(texts) });
      },
      finish: (conclusion) => {
        this.#note({ kind: "job-finished", ...which, conclusion });
        running.finish(conclusion);
      },
    };
  }
}

/** Stack traces in a command's output name the job's folder. */
function withoutFolders(result: Uint8Array): string {
  return Buffer.from(result).toString().replaceAll(JOB_FOLDER, "/runner");
}

export function expectNothingLocal(content: Buffer): void {
  const local = [inProject(""), `${tmpdir()}/`, "/dev/shm/", `${homedir()}/`, process.execPath];
  expect(local.filter((path) => content.includes(path))).toEqual([]);
}
