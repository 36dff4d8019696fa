import { chmod, readFile, stat, writeFile } from "node:fs/promises";
import { REGISTRY_TOKEN } from "../isolation/environment.ts";
import { type Job, messageOf, NeedsPerson, RunnerError } from "../support/job.ts";
import { runProcess } from "../support/process.ts";
import { MIN_MASKED_LENGTH, spellingsOf } from "../support/spellings.ts";
import { excerpt } from "../support/text.ts";
import type { Work } from "../work.ts";
import type { Workspace } from "./workspace.ts";

const MAX_LISTING_BYTES = 16 * 1024 * 1024;
const SEARCH_TIMEOUT_MS = 10 * 60_000;
const OWNER_WRITE = 0o200;

export function registryTokenOf(job: Job): string | undefined {
  const token = job.env[REGISTRY_TOKEN]?.trim() || undefined;
  if (token === undefined || (token.length >= MIN_MASKED_LENGTH && !token.includes("\n"))) return token;
  throw new NeedsPerson(
    `The secret ${REGISTRY_TOKEN} must be one line of ${MIN_MASKED_LENGTH} characters or more, so that it can be erased after \`setup\`. Set it to the token alone.`,
  );
}

/** Overwrites the token wherever `setup` wrote it. The rest of each file stays, as do its length and its mode. */
export async function eraseRegistryToken(work: Work, workspace: Workspace, token: string): Promise<void> {
  const spellings = spellingsOf(token).all;
  const search = await runProcess("grep", ["-rlF", "--null", "-D", "skip", "-f", "-", workspace.root], {
    cwd: "/",
    env: { PATH: work.job.env.PATH, LC_ALL: "C" },
    signal: AbortSignal.timeout(SEARCH_TIMEOUT_MS),
    input: spellings.join("\n"),
    maxStdout: MAX_LISTING_BYTES,
  });
  try {
    if (search.exitCode !== 0 && search.exitCode !== 1) throw new Error(excerpt(search.output));
    for (const name of search.stdout.toString("latin1").split("\0").slice(0, -1)) {
      await overwrite(Buffer.from(name, "latin1"), spellings);
    }
  } catch (error) {
    throw new RunnerError(
      `Nothing ran after \`setup\`, because the registry token could not be erased from its files. Make \`setup\` leave only files that it can read.\n${messageOf(error)}`,
    );
  }
}

async function overwrite(file: Buffer, spellings: readonly string[]): Promise<void> {
  const content = await readFile(file);
  for (const spelling of spellings) {
    const length = Buffer.byteLength(spelling);
    for (let at = content.indexOf(spelling); at >= 0; at = content.indexOf(spelling, at + length)) {
      content.fill("x", at, at + length);
    }
  }
  const { mode } = await stat(file);
  await chmod(file, mode | OWNER_WRITE);
  await writeFile(file, content);
  await chmod(file, mode);
}
