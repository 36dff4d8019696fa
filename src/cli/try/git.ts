import { devNull } from "node:os";
import { execa } from "execa";

/**
 * This environment lacks the person's git settings, so that no proxy or credential helper sees the stand-in's
 * token.
 */
export const BARE_ENVIRONMENT = {
  PATH: process.env.PATH ?? "",
  GIT_CONFIG_GLOBAL: devNull,
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_TERMINAL_PROMPT: "0",
};

/** These settings override whatever the person has configured. */
const SETTINGS = [`core.hooksPath=${devNull}`, "protocol.version=2", "protocol.file.allow=always"];

/** Where git runs. */
export interface Place {
  readonly dir: string;
  readonly env: NodeJS.ProcessEnv;
}

const IDENTITY = {
  GIT_AUTHOR_NAME: "Slicewise",
  GIT_AUTHOR_EMAIL: "slicewise@localhost",
  GIT_COMMITTER_NAME: "Slicewise",
  GIT_COMMITTER_EMAIL: "slicewise@localhost",
};

/** Keeps the person's git settings, which may mark the folder as safe, but drops GIT_DIR and the like. */
export function ownPlace(dir: string): Place {
  const kept = Object.entries(process.env).filter(([name]) => !/^GIT_(?!CONFIG)/.test(name));
  return { dir, env: { ...Object.fromEntries(kept), ...IDENTITY } };
}

export function scratchPlace(dir: string): Place {
  return { dir, env: { ...BARE_ENVIRONMENT, ...IDENTITY } };
}

export async function git(place: Place, args: readonly string[], input?: string): Promise<string> {
  return Buffer.from(await gitBytes(place, args, input))
    .toString()
    .replace(/\n$/, "");
}

export async function gitBytes(
  { dir, env }: Place,
  args: readonly string[],
  input: string | Uint8Array = "",
): Promise<Uint8Array> {
  const { failed, stdout, stderr } = await execa(
    "git",
    ["-C", dir, ...SETTINGS.flatMap((setting) => ["-c", setting]), ...args],
    {
      env,
      extendEnv: false,
      input,
      encoding: "buffer",
      stripFinalNewline: false,
      maxBuffer: Number.POSITIVE_INFINITY,
      reject: false,
    },
  );
  if (!failed) return stdout;
  const reason = Buffer.from(stderr ?? [])
    .toString()
    .trim();
  throw new Error(`git ${args[0]} failed: ${reason || "is git 2.38 or later on the PATH?"}`);
}
